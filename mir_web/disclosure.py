"""Small counts, which could single a patient out and which a reviewer therefore never sees."""

from miner.privacy import MIN_PATIENTS


def is_small(count: int | None) -> bool:
    return count is not None and 0 < count < MIN_PATIENTS


def has_small_cell(*, both: int, left: int, right: int, total: int) -> bool:
    """Whether a two-by-two table has a small cell, which its margins and ratios would give away."""
    return any(map(is_small, (both, left - both, right - both, total - left - right + both)))
