"""Which concepts each of some citations mentions."""

from __future__ import annotations

from array import array
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np
from numpy.typing import NDArray
from pyroaring import BitMap

Indices = NDArray[np.integer]


@dataclass(frozen=True, eq=False)
class Mentions:
    """Citation `ids[i]` mentions `concepts[offsets[i]:offsets[i + 1]]`.

    Concepts are vocabulary indices, distinct within a citation and without their ancestors added.
    """

    ids: Sequence[str]
    offsets: Indices
    concepts: Indices

    @classmethod
    def of(cls, ids: Sequence[str], rows: Sequence[Collection[int]]) -> Mentions:
        offsets = offsets_of(np.fromiter(map(len, rows), np.int64, len(rows)))
        return cls(ids, offsets, np.fromiter(chain.from_iterable(map(sorted, rows)), np.int32, offsets[-1]))

    def take(self, rows: Indices) -> Mentions:
        return Mentions(
            [self.ids[row] for row in rows.tolist()], *take_rows(self.offsets, self.concepts, rows)
        )

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def tally(self, width: int) -> NDArray[np.int64]:
        """By vocabulary index, the citations that mention each concept."""
        return np.bincount(self.concepts, minlength=width)

    def rows_with(self, concepts: Indices) -> Indices:
        """The citations that mention any of some concepts, ascending."""
        present, offsets, rows = self._inverted
        if not len(present):
            return rows
        at = np.minimum(np.searchsorted(present, concepts), len(present) - 1)
        at = at[present[at] == concepts]
        if len(at) <= 1:
            return rows[offsets[at[0]] : offsets[at[0] + 1]] if len(at) else rows[:0]
        held = np.zeros(len(self), np.bool_)
        held[take_rows(offsets, rows, at)[1]] = True
        return np.flatnonzero(held)

    @cached_property
    def _inverted(self) -> tuple[Indices, Indices, Indices]:
        offsets, rows = invert(self.offsets, self.concepts, int(self.concepts.max(initial=0)) + 1)
        present = np.flatnonzero(np.diff(offsets))
        return present, np.append(offsets[present], len(rows)), rows


def bitmap_of(rows: Indices) -> BitMap:
    return BitMap(array("I", rows.astype(np.uint32, copy=False).tobytes()))


def take_rows(offsets: Indices, values: Indices, rows: Indices) -> tuple[Indices, Indices]:
    """Some rows of a ragged array, as new offsets and values."""
    starts = offsets[rows].astype(np.int64)
    lengths = offsets[rows + 1].astype(np.int64) - starts
    taken = offsets_of(lengths)
    return taken, values[np.repeat(starts - taken[:-1], lengths) + np.arange(taken[-1])]


def offsets_of(lengths: Indices) -> NDArray[np.int64]:
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def invert(offsets: Indices, concepts: Indices, width: int) -> tuple[Indices, Indices]:
    """From the concepts of each row to the rows of each concept, ascending."""
    rows = np.repeat(np.arange(len(offsets) - 1, dtype=np.uint32), np.diff(offsets))
    order = np.argsort(concepts.astype(np.min_scalar_type(width), copy=False), kind="stable")
    return offsets_of(np.bincount(concepts, minlength=width)), rows[order]
