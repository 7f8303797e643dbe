"""Grouping and expanding over millions of rows."""

from typing import Any

import numpy as np
import numpy.typing as npt
import polars as pl

Indexes = npt.NDArray[np.integer[Any]]

# Pieces of this many rows stay in the cache.
_STEP = 1 << 18


def number_rows(keys: pl.DataFrame) -> tuple[Indexes, Indexes]:
    """A number that equal rows share, in order of first appearance, and each number's first row."""
    if keys.is_empty():
        return np.zeros(0, np.int32), np.zeros(0, np.int32)
    leaders = _leaders(keys, seed=0)
    firsts = np.flatnonzero(leaders == np.arange(len(keys), dtype=np.int32)).astype(np.int32)
    if len(firsts) == len(keys):
        return leaders, firsts
    numbers = np.empty(len(keys), np.int32)
    numbers[firsts] = np.arange(len(firsts), dtype=np.int32)
    return numbers[leaders], firsts


def _leaders(keys: pl.DataFrame, seed: int) -> Indexes:
    """For each row, the first row that equals it.

    One sort of hashes, with row numbers in their low bits, is several times faster than a hash table of
    millions of texts. The few rows that only share their leader's hash go round again.
    """
    size = len(keys)
    row_bits = np.uint64((1 << size.bit_length()) - 1)
    packed = keys.hash_rows(seed).to_numpy(writable=True)
    packed &= ~row_bits
    np.bitwise_or(packed, np.arange(size, dtype=np.uint32), out=packed)
    packed.sort()
    order = packed.astype(np.int32)
    order &= np.int32(row_bits)
    packed &= ~row_bits
    starts = np.flatnonzero(np.append(True, packed[1:] != packed[:-1]))
    del packed
    if len(starts) == size:
        return np.arange(size, dtype=np.int32)
    leaders = np.empty(size, np.int32)
    leaders[order] = np.repeat(order[starts], np.diff(starts, append=size))
    differs = np.zeros(size, bool)
    for column in keys:
        whole = column.rechunk()
        for start in range(0, size, _STEP):
            piece = slice(start, start + _STEP)
            differs[piece] |= whole[piece].ne_missing(whole.gather(leaders[piece])).to_numpy()
    if len(strays := np.flatnonzero(differs)):
        leaders[strays] = strays[_leaders(keys[strays], seed + 1)]
    return leaders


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
    step = max(_STEP, size)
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
