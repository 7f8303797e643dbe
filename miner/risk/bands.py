"""Turns a measurement into items, one for each band between its cut points."""

import math
from itertools import pairwise

import numpy as np
import polars as pl
from numpy.typing import NDArray

from miner.errors import InvalidOptionError
from miner.risk.options import Cut
from ontology.items import Item, Kind, System


def measured_name(measurements: pl.DataFrame, cut: Cut) -> str:
    """The measurement that the cut is for, as the extract spells it."""
    names: list[str] = measurements["name"].unique().sort().to_list()
    for name in sorted(names, key=cut.name.__ne__):
        if name.casefold() == cut.name.casefold():
            return name
    held = f"It has {', '.join(names)}." if names else "It has no numeric columns."
    raise InvalidOptionError(f"The cohort has no measurement named {cut.name!r}. {held}", "cut")


def banded(name: str, values: NDArray[np.float64], cut: Cut) -> tuple[list[Item], NDArray[np.intp]]:
    """The bands, and the band of each value. A band includes its lower point."""
    if not len(values):
        raise InvalidOptionError(f"No patient has a value of {name} on or before the baseline.", "cut")
    points = cut.points or _thirds(values)
    bands = [_band(name, low, high) for low, high in pairwise((-math.inf, *points, math.inf))]
    return bands, np.searchsorted(points, values, side="right")


def _thirds(values: NDArray[np.float64]) -> tuple[float, ...]:
    points = {float(f"{point:.3g}") for point in np.quantile(values, [1 / 3, 2 / 3])}
    # Where most values are the lowest, as in a score that is mostly 0, divide just above it.
    above_lowest = values[values > values.min()]
    fallback = above_lowest.min() if len(above_lowest) else values.min()
    return tuple(sorted(point for point in points if point > values.min())) or (float(fallback),)


def _band(name: str, low: float, high: float) -> Item:
    if low == -math.inf:
        key, label = f"{name}<{high:.10g}", f"{name} under {high:.10g}"
    elif high == math.inf:
        key, label = f"{name}>={low:.10g}", f"{name} {low:.10g} or more"
    else:
        key, label = f"{low:.10g}<={name}<{high:.10g}", f"{name} {low:.10g} to under {high:.10g}"
    return Item(key, System.LOCAL, code=name, label=label, kind=Kind.MEASUREMENT)
