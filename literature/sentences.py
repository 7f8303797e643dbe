"""Small pieces of the plain sentence that goes with each verdict."""

from collections.abc import Sequence


def citations(count: int) -> str:
    return {0: "no citation", 1: "1 citation"}.get(count, f"{count:,} citations")


def listed(names: Sequence[str]) -> str:
    """Joins names in prose. Headings may hold commas, and are then set apart by semicolons."""
    if len(names) < 3:
        return " and ".join(names)
    if any("," in name for name in names):
        return f"{'; '.join(names[:-1])}; and {names[-1]}"
    return f"{', '.join(names[:-1])} and {names[-1]}"


def times(enrichment: float) -> str:
    return f"{enrichment:,.0f}" if enrichment >= 10 else f"{enrichment:.1f}"
