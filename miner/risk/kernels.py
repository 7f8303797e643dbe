"""The loop that counts patients, observed events and expected events for millions of itemsets."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from miner.kernels import Floats, Ints, Longs, kernel, lowest_bit

Bits = NDArray[np.uint64]
# Patients, observed events and expected events.
FIGURES = 3


class Patients(NamedTuple):
    """`bits` has a vector for each item, and then one of everybody. The rest is by patient."""

    bits: Bits
    offsets: Longs
    items: Ints
    event: Floats
    expected: Floats


@kernel
def tally_sets(sets: Ints, patients: Patients, cover: Bits, by_item: Floats, tallies: Floats) -> None:
    """Fills a row of `tallies` for each row of `sets`, which have one length and no padding.

    Neighbours that differ only in their last item are counted in one pass over the patients that the rest
    covers. `cover` and `by_item` are room to work in.
    """
    last = sets.shape[1] - 1
    start = 0
    while start < len(sets):
        end, lowest = start, len(by_item)
        while end < len(sets) and _same_start(sets, start, end):
            lowest = min(lowest, sets[end, last])
            for figure in range(FIGURES):
                by_item[sets[end, last], figure] = 0
            end += 1
        _cover(sets[start, : last + (end - start == 1)], patients.bits, cover)
        _add_up(cover, patients, lowest, by_item)
        for row in range(start, end):
            for figure in range(FIGURES):
                tallies[row, figure] = by_item[sets[row, last], figure]
        start = end


@kernel
def _same_start(sets: Ints, one: int, other: int) -> bool:
    column = 0
    while column < sets.shape[1] - 1 and sets[one, column] == sets[other, column]:
        column += 1
    return bool(column == sets.shape[1] - 1)


@kernel
def _cover(items: Ints, bits: Bits, cover: Bits) -> None:
    everybody = bits[len(bits) - 1]
    for word in range(len(cover)):
        cover[word] = everybody[word]
    for item in items:
        vector = bits[item]
        for word in range(len(cover)):
            cover[word] &= vector[word]


@kernel
def _add_up(cover: Bits, patients: Patients, lowest: int, by_item: Floats) -> None:
    """Adds each covered patient's figures to each of their items from `lowest` up."""
    _, offsets, items, event, expected = patients
    for word in range(len(cover)):
        remaining = cover[word]
        while remaining:
            patient = np.uint64(word * 64) + lowest_bit(remaining)
            remaining &= remaining - np.uint64(1)
            observed, hazard = event[patient], expected[patient]
            for entry in range(offsets[patient + np.uint64(1)] - 1, offsets[patient] - 1, -1):
                item = np.uint32(items[np.uint64(entry)])
                if item < lowest:
                    break
                by_item[item, 0] += 1
                by_item[item, 1] += observed
                by_item[item, 2] += hazard
