"""When thresholds leave nothing, finds which one to lower, and a value that was seen to work."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from decimal import ROUND_FLOOR, Context, Decimal

import polars as pl

from miner.errors import NothingFoundError, SearchTooLargeError
from miner.options import ITEM_FIELDS, MiningOptions, flag

# The column that each threshold bounds.
COLUMNS = {
    "min_confidence": "confidence",
    "min_lift": "lift",
    "min_count": "count",
    "min_support": "support",
    "min_patients": "patients",
}
RATIOS = ("min_confidence", "min_lift")
# The advice lets this many rules through where it can, since one rule alone is of little use.
USEFUL_RULES = 10

Search = Callable[[MiningOptions], pl.DataFrame]


def nothing_found(
    search: Search, options: MiningOptions, visits: int, noun: str = "rule"
) -> NothingFoundError:
    """`search` gives the rows that some options admit, with the columns that their thresholds bound."""
    if noun == "rule" and options.max_length == 1:
        return NothingFoundError("A rule has an item on each side, so --max-length 1 leaves none. Try 2.")
    given = [field for field in COLUMNS if getattr(options, field)]
    ratios = [field for field in given if field in RATIOS]
    floors = [field for field in given if field not in RATIOS]
    plans = [*([field] for field in ratios), ratios, floors, given]
    for fields in dict.fromkeys(tuple(plan) for plan in plans if plan):
        try:
            for lowered in _ever_lower(options, fields, visits):
                if len(found := search(lowered)):
                    return _advise(options, fields, found, noun)
        except SearchTooLargeError:
            continue
    if narrowed := [flag(field) for field in ITEM_FIELDS if getattr(options, field)]:
        return NothingFoundError(f"No {noun} fits {' and '.join(narrowed)}, even with lower thresholds.")
    if options.closed and options.max_length:
        return NothingFoundError(
            f"No closed {noun} is this short. Raise --max-length, or leave out --closed."
        )
    return NothingFoundError(
        "No visit holds two items that could make a rule. `mir inspect` shows how the extract was read."
    )


def _ever_lower(options: MiningOptions, fields: tuple[str, ...], visits: int) -> Iterator[MiningOptions]:
    """Goes down by steps, since the lowest thresholds may admit far too much."""
    if set(fields) <= set(RATIOS):
        for share in (0.9, 0.7, 0.4, 0):
            yield replace(options, **{field: getattr(options, field) * share for field in fields})
        return
    options = replace(options, **{field: 0 for field in fields if field in RATIOS})  # type: ignore[arg-type]
    floor = min(options.count_floor(visits), visits + 1)
    while floor > 1:
        floor = floor * 2 // 3
        patients = options.min_patients and min(options.min_patients, floor)
        yield replace(options, min_count=floor, min_support=None, min_patients=patients)


def _advise(
    options: MiningOptions, fields: tuple[str, ...], found: pl.DataFrame, noun: str
) -> NothingFoundError:
    best = found.top_k(USEFUL_RULES, by=COLUMNS[fields[0]])
    digits = Context(prec=2, rounding=ROUND_FLOOR)
    asked, advised = [], []
    for field in fields:
        value = best[COLUMNS[field]].to_numpy().min().item()
        if value < getattr(options, field):
            works = value if isinstance(value, int) else digits.plus(Decimal(repr(value))).normalize()
            asked.append(f"{flag(field)} {getattr(options, field):.10g}")
            advised.append(f"{flag(field)} {Decimal(works):f}")
    return NothingFoundError(f"No {noun} meets {' and '.join(asked)}. {' '.join(advised)} would give some.")
