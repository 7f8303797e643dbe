"""Cumulative incidence (one less the estimate of Kaplan and Meier 1958), on a grid of days."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from miner.privacy import MIN_PATIENTS
from miner.risk.cox import Floats

GRID_POINTS = 24
# The curves stop where this share of all patients has left follow-up, since their tails are mostly noise.
HORIZON = 0.95
# Digits enough to draw with, and too few to work counts back from.
DIGITS = 3


class Point(NamedTuple):
    day: int
    incidence: float


def grid_of(days: Floats) -> Floats:
    """Evenly spaced days, so that no point of a curve lies on the day of somebody's event by design."""
    step = np.ceil(np.quantile(days, HORIZON) / GRID_POINTS)
    grid: Floats = step * np.arange(1, GRID_POINTS + 1, dtype=np.float64)
    return grid


def cumulative_incidence(
    days: Floats, event: NDArray[np.bool_], grid: Floats, *, guarded: bool
) -> list[Point]:
    """The curve from day 0, at each day of `grid` until nobody is left.

    A `guarded` curve gives no count from 1 to 10 away. From one of its points to the next there are
    MIN_PATIENTS events or more, and as many patients are still at risk at each. With too few, it is empty.
    """
    if not len(days):
        return []
    ends = np.sort(days)
    times, events = np.unique(days[event], return_counts=True)
    survival = np.append(1, np.cumprod(1 - events / (len(ends) - np.searchsorted(ends, times))))
    passed = np.searchsorted(times, grid, side="right")
    so_far = np.append(0, np.cumsum(events))[passed]
    remaining = len(ends) - np.searchsorted(ends, grid, side="right")

    points, shown = [Point(0, 0.0)], 0
    for day, count, at_risk, free in zip(grid, so_far, remaining, survival[passed], strict=True):
        # The total is published beside the curve, so the events after a point must not be few either.
        after = events.sum() - count
        safe = min(count - shown, at_risk) >= MIN_PATIENTS and not 0 < after < MIN_PATIENTS
        if safe or not guarded:
            points.append(Point(int(day), round(1 - float(free), DIGITS)))
            shown = count
        if not at_risk:
            break
    return points if len(points) > 1 else []
