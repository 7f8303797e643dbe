"""Which concepts each of some citations mentions."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Indices = NDArray[np.integer]


@dataclass(frozen=True, eq=False)
class Mentions:
    """Citation `ids[i]` mentions `concepts[offsets[i]:offsets[i + 1]]`.

    Concepts are vocabulary indices, distinct within a citation and without their ancestors added.
    """

    ids: Sequence[str]
    offsets: Indices
    concepts: Indices

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def tally(self, width: int) -> NDArray[np.int64]:
        """By vocabulary index, the citations that mention each concept."""
        return np.bincount(self.concepts, minlength=width)

    def rows_with(self, wanted: NDArray[np.bool_]) -> Indices:
        """The citations that mention any concept set in a mask over the vocabulary."""
        hits = np.flatnonzero(wanted[self.concepts])
        return np.unique(np.searchsorted(self.offsets, hits, side="right") - 1)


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
