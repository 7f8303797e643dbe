"""Grouping and expanding over millions of rows."""

from itertools import count
from typing import Any

import numpy as np
import numpy.typing as npt
import polars as pl

Indexes = npt.NDArray[np.integer[Any]]


def number_rows(keys: pl.DataFrame) -> tuple[Indexes, Indexes]:
    """A number for each row that equal rows share, in order of first appearance, and the first row of each.

    Sorting hashes is several times faster than a hash table of millions of texts. The result is checked.
    """
    if keys.is_empty():
        return np.zeros(0, np.int32), np.zeros(0, np.int32)
    for seed in count():
        hashes = np.zeros(len(keys), np.uint64)
        for place, column in enumerate(keys):
            hashes ^= column.hash(seed * keys.width + place).to_numpy()
        numbers, firsts = _number_hashes(hashes)
        if len(firsts) == len(keys) or keys.equals(keys[firsts[numbers]]):
            break
    return numbers, firsts


def _number_hashes(hashes: npt.NDArray[np.uint64]) -> tuple[Indexes, Indexes]:
    starts_run = np.append(True, hashes[1:] != hashes[:-1])
    runs = np.cumsum(starts_run, dtype=np.int32) - 1
    run_starts = np.flatnonzero(starts_run).astype(np.int32)
    hashes = hashes[starts_run]
    ordered = np.sort(hashes)
    starts_group = np.append(True, ordered[1:] != ordered[:-1])
    if starts_group.all():
        return runs, run_starts
    del ordered
    order = np.argsort(hashes).astype(np.int32)
    first_runs = np.minimum.reduceat(order, np.flatnonzero(starts_group))
    is_first = np.zeros(len(hashes), bool)
    is_first[first_runs] = True
    group_numbers = (np.cumsum(is_first, dtype=np.int32) - 1)[first_runs]
    numbers = np.empty(len(hashes), np.int32)
    numbers[order] = group_numbers[np.cumsum(starts_group, dtype=np.int32) - 1]
    return numbers[runs], run_starts[is_first]


def first_known(values: pl.Series, groups: Indexes, size: int, firsts: Indexes | None = None) -> pl.Series:
    """Each group's first value that is not null. `firsts`, if at hand, are the groups' first rows."""
    if values.null_count() == len(values):
        return values.clear(size)
    if firsts is None or values.has_nulls():
        known = values.is_not_null().arg_true().to_numpy()
        firsts = np.full(size, len(values), np.uint32)
        np.minimum.at(firsts, groups[known], known)
    return values.gather(firsts, null_on_oob=True)


def occurrences(values: Indexes, size: int) -> Indexes:
    """`np.bincount`, fed in pieces because it first widens all that it is given."""
    counts = np.zeros(size, np.int64)
    step = max(1 << 18, size)
    for start in range(0, len(values), step):
        counts += np.bincount(values[start : start + step], minlength=size)
    return counts


def extreme(values: pl.Series, groups: Indexes, size: int, pick: np.ufunc) -> pl.Series:
    """Each group's `np.fmin` or `np.fmax`, passing over nulls."""
    if values.null_count() == len(values):
        return values.clear(size)
    picked = np.full(size, np.nan)
    pick.at(picked, groups, values.cast(pl.Float64).to_numpy())
    return pl.Series(values.name, picked, nan_to_null=True).cast(values.dtype)


def expand(
    rows: Indexes, keys: Indexes, owners: Indexes, parts: Indexes, size: int
) -> tuple[Indexes, Indexes]:
    """Replace each (row, key) by a pair for each of the key's parts. `owners`, ascending, are their keys."""
    counts = np.bincount(owners, minlength=size).astype(np.int32)
    if len(owners) == size and (counts == 1).all():
        return rows, parts[keys]
    repeats = counts[keys]
    starts = (np.cumsum(counts, dtype=np.int64) - counts)[keys]
    starts -= np.cumsum(repeats, dtype=np.int64) - repeats
    places = np.repeat(starts, repeats)
    places += np.arange(len(places))
    return np.repeat(rows, repeats), parts[places]
