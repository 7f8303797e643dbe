"""The loop that counts patients, observed events and expected events for millions of itemsets."""

import numpy as np
from numba import njit
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy.typing import NDArray


@njit(cache=True, nogil=True)
def tally_sets(
    sets: NDArray[np.int32],
    bits: NDArray[np.uint64],
    offsets: NDArray[np.int64],
    items: NDArray[np.int32],
    event: NDArray[np.float64],
    expected: NDArray[np.float64],
    tallies: NDArray[np.float64],
) -> None:
    """Fills a row of `tallies` for each row of `sets`, which have one length and no padding.

    Neighbours that differ only in their last item are counted in one pass over the patients that the rest
    covers. `bits` has a bit vector for each item, and then one of all patients.
    """
    last = sets.shape[1] - 1
    cover = np.empty(bits.shape[1], np.uint64)
    by_item = np.zeros((len(bits), 3))
    start = 0
    while start < len(sets):
        end, lowest = start, len(bits)
        while end < len(sets) and _same_start(sets, start, end):
            lowest = min(lowest, sets[end, last])
            for column in range(3):
                by_item[sets[end, last], column] = 0
            end += 1

        for word in range(len(cover)):
            cover[word] = bits[len(bits) - 1, word]
        for column in range(last + (end - start == 1)):
            vector = bits[sets[start, column]]
            for word in range(len(cover)):
                cover[word] &= vector[word]

        for word in range(len(cover)):
            remaining = cover[word]
            while remaining:
                patient = word * 64 + np.int64(trailing_zeros(remaining))
                remaining &= remaining - np.uint64(1)
                observed, hazard, first = event[patient], expected[patient], offsets[patient]
                entry = offsets[patient + 1] - 1
                while entry >= first and items[entry] >= lowest:
                    item = items[entry]
                    by_item[item, 0] += 1
                    by_item[item, 1] += observed
                    by_item[item, 2] += hazard
                    entry -= 1

        for row in range(start, end):
            for column in range(3):
                tallies[row, column] = by_item[sets[row, last], column]
        start = end


@njit(cache=True, nogil=True, inline="always")
def _same_start(sets: NDArray[np.int32], one: int, other: int) -> bool:
    column = 0
    while column < sets.shape[1] - 1 and sets[one, column] == sets[other, column]:
        column += 1
    return column == sets.shape[1] - 1
