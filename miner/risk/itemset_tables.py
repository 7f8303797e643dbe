"""Itemsets as the rows of an array, and an index that finds which of them lie inside others."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

# A row holds ascending item numbers, and is filled to the right with PAD.
Sets = NDArray[np.int32]
Indexes = NDArray[np.int64]
PAD = -1
# Rows whose subsets are listed at once, which bounds the memory.
BATCH = 20_000


def lengths_of(sets: Sets) -> Indexes:
    lengths: Indexes = (sets != PAD).sum(axis=1)
    return lengths


def stacked(tables: Sequence[Sets]) -> Sets:
    width = max(table.shape[1] for table in tables)
    return np.vstack([np.pad(t, ((0, 0), (0, width - t.shape[1])), constant_values=PAD) for t in tables])


def rows_of_length(offsets: Indexes, items: NDArray[np.int32], length: int) -> Sets:
    """Those of some compressed sparse rows that have this many items."""
    starts = offsets[:-1][np.diff(offsets) == length]
    return np.column_stack([items[starts + column] for column in range(length)])


def spans(starts: Indexes, counts: Indexes) -> Indexes:
    """`counts[i]` consecutive numbers from each `starts[i]`, end to end."""
    numbers: Indexes = np.repeat(starts - (np.cumsum(counts) - counts), counts)
    numbers += np.arange(len(numbers))
    return numbers


@dataclass(frozen=True, eq=False)
class Trie:
    """Itemsets among which is every subset of each, ordered by length and then by item.

    A set's key packs the row of the set without its last item, and that item. Keys therefore ascend.
    """

    sets: Sets
    keys: Indexes

    @classmethod
    def of(cls, by_length: Sequence[Sets]) -> Self:
        keys, tables = np.empty(0, np.int64), []
        for table in by_length:
            parent = np.full(len(table), -1)
            for column in table.T[:-1]:
                parent = np.searchsorted(keys, _key(parent, column))
            level = _key(parent, table[:, -1])
            order = np.argsort(level)
            keys = np.concatenate([keys, level[order]])
            tables.append(table[order])
        return cls(stacked(tables), keys)

    def holds(self, sets: Sets) -> NDArray[np.bool_]:
        """Whether each of some sets of one length is here."""
        row, held = np.full(len(sets), -1), np.ones(len(sets), dtype=bool)
        for column in sets.T:
            row, found = self._child(row, column)
            held &= found
        return held

    def subsets(self, sets: Sets) -> Iterator[tuple[Indexes, Indexes]]:
        """Batches of pairs: a row of `sets`, and a row of the trie that lies inside it or equals it."""
        lengths = lengths_of(sets)
        for start in range(0, len(sets), BATCH):
            owner = np.arange(start, min(start + BATCH, len(sets)))
            row, column = np.full(len(owner), -1), np.full(len(owner), -1)
            for _ in range(self.sets.shape[1]):
                later = lengths[owner] - column - 1
                owner, row, column = np.repeat(owner, later), np.repeat(row, later), spans(column + 1, later)
                row, found = self._child(row, sets[owner, column])
                owner, row, column = owner[found], row[found], column[found]
                yield owner, row

    def _child(self, parent: Indexes, item: NDArray[np.int32]) -> tuple[Indexes, NDArray[np.bool_]]:
        wanted = _key(parent, item)
        if not len(self.keys):
            return parent, np.zeros(len(parent), dtype=bool)
        row = np.minimum(np.searchsorted(self.keys, wanted), len(self.keys) - 1)
        return row, self.keys[row] == wanted


def _key(parent: Indexes, item: NDArray[np.int32]) -> Indexes:
    return ((parent + 1) << 32) | item
