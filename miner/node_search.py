"""Finds the frequent itemsets of PrefixGraph nodes, depth first, by AND and popcount.

An itemset belongs to the node of its rarest item. Kernels write itemsets in preorder, each as its last rank,
its count and its length. They return how many there now are, or `NO_ROOM`.
"""

from typing import NamedTuple

import numpy as np
import numpy.typing as npt

from miner.kernels import (
    NO_ROOM,
    Indexes,
    Ints,
    Longs,
    copy_row,
    intersect,
    kernel,
    prefetch,
    signed,
    store,
    unsigned,
)
from miner.prefix_graph import Graph

# A frequent itemset this long has more subsets than any search may hold.
MAX_DEPTH = 64
# With under one bit in this many set, a node is split by its header items before it gets bit vectors.
SPARSE = 16
# Rows are fetched this far ahead, to hide the wait for memory.
LOOKAHEAD = 24


class Goal(NamedTuple):
    """With `free`, an itemset is skipped as soon as it is seen to be no commoner than a superset."""

    min_count: int
    max_length: int
    free: bool


class Found(NamedTuple):
    ranks: Ints
    counts: Ints
    lengths: npt.NDArray[np.uint8]


class Stack(NamedTuple):
    """The candidates of each open level, one level after another, with where their bit vectors start."""

    ranks: Indexes
    counts: Longs
    places: Longs
    vectors: Longs
    levels: Longs


class Projection(NamedTuple):
    """Room for one node: its rows and header, and the same for one header item at a time."""

    rows: Indexes
    header: Indexes
    header_counts: Longs
    prefixes: Indexes
    ends: Longs
    inner_rows: Indexes
    tally: Ints
    slots: Indexes
    all_ranks: Indexes


@kernel
def _write(found: Found, size: int, rank: int, count: int, length: int) -> int:
    if size == NO_ROOM or size == len(found.ranks):
        return NO_ROOM
    place = np.uint64(size)
    found.ranks[place], found.counts[place], found.lengths[place] = rank, count, length
    return size + 1


@kernel
def _repeat(found: Found, first: int, size: int, max_length: int) -> int:
    """Writes the itemsets from `first` on again, as extensions of the last one."""
    for place in range(first, size - 1):
        rank, count, length = found.ranks[place], found.counts[place], found.lengths[place]
        if length < max_length:
            size = _write(found, size, unsigned(rank), signed(count), length + 1)
    return size


@kernel
def search_vectors(
    stack: Stack,
    first: int,
    last: int,
    words: int,
    total: int,
    length: int,
    goal: Goal,
    found: Found,
    size: int,
) -> int:
    """Extends an itemset of count `total` to `length` by candidates `first` to `last`, and so on downward."""
    ranks, counts, places, vectors, levels = stack
    start, cursor, stop, top, written, depth = 0, first, last, last * words, size, 0
    while size != NO_ROOM:
        if cursor == stop:
            if depth == 0:
                break
            depth -= 1
            start, cursor, stop, top, total, written = levels[depth]
            continue
        chosen, count = cursor, counts[cursor]
        cursor += 1
        size = _write(found, size, ranks[chosen], count, length + depth)
        if length + depth == goal.max_length:
            continue
        if count == total and (depth or not first) and not goal.free:
            # Every row holds this item, so its extensions are those that its elder siblings just gave.
            size = _repeat(found, written, size, goal.max_length)
            continue
        end, new_top, needed = stop, top, chosen - start
        if end + needed > len(ranks) or top + needed * words > len(vectors) or length + depth == MAX_DEPTH:
            return NO_ROOM
        for other in range(start, chosen):
            if counts[other] == total:
                both, place = count, places[chosen]
            else:
                both, place = intersect(vectors, places[chosen], places[other], new_top, words), new_top
            if both >= goal.min_count and not (goal.free and both == min(count, counts[other])):
                ranks[end], counts[end], places[end] = ranks[other], both, place
                end += 1
                new_top += words * (place == new_top)
        if end > stop:
            store(levels[depth], (start, cursor, stop, top, total, written))
            start, cursor, stop, top, total, written = stop, stop, end, new_top, count, size
            depth += 1
    return size


@kernel
def _gather(source: Indexes, prefixes: Indexes, rows: Indexes, cells: int, tally: Ints) -> int:
    """Appends the rows that start at `prefixes` to `rows`, and counts their ranks."""
    first = cells
    for index in range(len(prefixes)):
        prefetch(source, prefixes[min(index + LOOKAHEAD, len(prefixes) - 1)])
        cells = copy_row(source, signed(prefixes[index]), rows, cells)
    for rank in rows[first:cells]:
        tally[rank] += 1
    return cells


@kernel
def _choose_header(candidates: Indexes, total: int, goal: Goal, room: Projection, stack: Stack) -> int:
    """Stacks the frequent candidates, numbers them from 1 in `room.slots`, and clears the tally."""
    width = 0
    for rank in candidates:
        count = room.tally[rank]
        room.tally[rank] = room.slots[rank] = 0
        if count >= goal.min_count and not (goal.free and count == total):
            stack.ranks[width], stack.counts[width] = rank, count
            width += 1
            room.slots[rank] = width
    room.tally[0] = 0
    return width


@kernel
def _search_rows(
    rows: Indexes, height: int, width: int, slots: Indexes, stack: Stack, total: int, length: int,
    goal: Goal, found: Found, size: int,
) -> int:  # fmt: skip
    """Turns `height` rows into one bit vector for each of `width` header items, and searches those."""
    words = (height + 63) >> 6
    if width > 1 and length < goal.max_length:
        if (width + 1) * words > len(stack.vectors):
            return NO_ROOM
        for word in range((width + 1) * words):
            stack.vectors[word] = 0
        for slot in range(width):
            stack.places[slot] = slot * words
        row = 0
        for rank in rows:
            slot = signed(slots[rank])
            vector = slot - 1 if slot else width  # ranks outside the header fall into a spare vector
            stack.vectors[np.uint64(vector * words + (row >> 6))] |= 1 << (row & 63)
            row += rank == 0
    return search_vectors(stack, signed(0), width, words, total, length, goal, found, size)


@kernel
def _split(cells: int, width: int, room: Projection, stack: Stack) -> None:
    """Drops the ranks outside the header from a node's rows, and lists the prefixes of each header item."""
    rows, ends = room.rows, room.ends
    start = 0
    for slot in range(width):
        room.header[slot], room.header_counts[slot] = stack.ranks[slot], stack.counts[slot]
        ends[slot + 1] = start
        start += stack.counts[slot]
    kept = 0
    for cell in range(cells):
        rank = rows[cell]
        rows[np.uint64(kept)] = rank
        kept += (rank == 0) | (room.slots[rank] != 0)
    ends[0] = start
    for cell in range(kept - 1):
        # Without a branch: an empty prefix is written too, but its list does not grow over it.
        slot = room.slots[rows[cell]]
        room.prefixes[np.uint64(ends[slot])] = cell + 1
        ends[slot] += (slot != 0) & (rows[cell + 1] != 0)


@kernel
def search_nodes(
    graph: Graph,
    counts: Longs,
    first: int,
    last: int,
    goal: Goal,
    room: Projection,
    stack: Stack,
    found: Found,
) -> int:
    size = signed(0)
    two, three = signed(2), signed(3)
    for node in range(first, last):
        size = _write(found, size, unsigned(node), counts[node], signed(1))
        if goal.max_length == 1 or size == NO_ROOM:
            continue
        cells = signed(0)
        for part in range(len(graph.starts)):
            prefixes = graph.prefixes[graph.starts[part, node] : graph.ends[part, node]]
            cells = _gather(graph.rows, prefixes, room.rows, cells, room.tally)
        height = signed(room.tally[0])
        width = _choose_header(room.all_ranks[1:node], counts[node], goal, room, stack)
        if goal.max_length == 2 or (cells - height) * SPARSE >= width * height:
            rows = room.rows[:cells]
            size = _search_rows(rows, height, width, room.slots, stack, counts[node], two, goal, found, size)
            continue
        _split(cells, width, room, stack)
        start = 0
        for slot in range(width):
            count = room.header_counts[slot]
            size = _write(found, size, room.header[slot], count, two)
            prefixes = room.prefixes[start : room.ends[slot + 1]]
            start += count
            if len(prefixes) >= goal.min_count:
                cells = _gather(room.rows, prefixes, room.inner_rows, signed(0), room.tally)
                inner = _choose_header(room.header[:slot], count, goal, room, stack)
                rows, height = room.inner_rows[:cells], len(prefixes)
                size = _search_rows(rows, height, inner, room.slots, stack, count, three, goal, found, size)
    return size
