"""From what a user types to the items meant, and from several items to one name."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from miner.constraints import matching_items
from miner.errors import InvalidOptionError
from ontology import codes
from ontology.items import Item, System

SUGGESTIONS = 5
# Outcomes that are spelled out in a name.
LISTED = 3


def items_named(items: Sequence[Item], patterns: Sequence[str], field: str) -> list[int]:
    """Indexes of the items that any pattern names. An ICD heading names every code under it."""
    found: set[int] = set()
    for pattern in patterns:
        named = np.flatnonzero(matching_items(items, pattern) | _under_heading(items, pattern)).tolist()
        if not named:
            raise InvalidOptionError(f"No item is named {pattern!r}.{_hint(items, pattern)}", field)
        found.update(named)
    return sorted(found)


def any_of(items: Sequence[Item]) -> Item:
    """One item that stands for several: the nearest ICD heading above them all, or else their list."""
    first = items[0]
    if len(items) == 1:
        return first
    for heading in (first.code, *codes.parents(first.system, first.code)):
        below = (item.system is first.system and item.code.startswith(heading) for item in items)
        if first.system in codes.ICD_SYSTEMS and all(below):
            key = first.key.removesuffix(first.code) + heading
            return Item(key, first.system, heading, codes.title(first.system, heading) or "", first.kind)
    more = f" or {len(items) - LISTED} more" * (len(items) > LISTED)
    key = " or ".join(item.key for item in items[:LISTED]) + more
    return Item(key, System.LOCAL, key, " or ".join(item.name for item in items[:LISTED]) + more, first.kind)


def _under_heading(items: Sequence[Item], pattern: str) -> NDArray[np.bool_]:
    # `25*` is the start of a code, which `canonical` would pad to the heading 025.
    whole = "" if pattern.endswith("*") else pattern
    headings = {system: codes.canonical(system, whole) for system in codes.ICD_SYSTEMS}
    prefixes = {system: heading for system, heading in headings.items() if heading}
    return np.array([item.code.startswith(prefixes.get(item.system, ())) for item in items], dtype=bool)


def _hint(items: Sequence[Item], pattern: str) -> str:
    text = pattern.casefold().strip("*")
    close = [item for item in items if text in f"{item.key} {item.label}".casefold()]
    shown = sorted(close, key=lambda item: len(item.name))[:SUGGESTIONS] or items[:SUGGESTIONS]
    listed = "; ".join(item.key if item.name == item.key else f"{item.key} ({item.label})" for item in shown)
    return f" {'The nearest are' if close else 'Items look like these'}: {listed}." if shown else ""
