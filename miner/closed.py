"""Closed itemsets, mined directly by prefix-preserving closure (Uno, Kiyomi and Arimura 2004).

A branch absorbs the commoner items that all its rows hold. If they all hold a rarer one, the branch ends,
since the same closed sets are found under that item.
"""

import threading
from typing import NamedTuple

import numpy as np

from miner import limits
from miner.covers import Index, Node, build_index, fill_node, gather, node_room, rows_of
from miner.itemsets import ListedItemsets, checked_floor
from miner.kernels import (
    NO_ROOM,
    Indexes,
    Ints,
    Longs,
    Span,
    even_spans,
    in_threads,
    intersect,
    kernel,
    lowest_bit,
    signed,
    store,
    thread_count,
)
from miner.lattice import FIRST_BUFFER, SHARES_PER_THREAD
from miner.node_search import Goal, Stack
from miner.prefix_graph import Ranking, shared_vectors
from miner.transactions import Transactions


class _Room(NamedTuple):
    """`path` is the set being grown. `found` takes each closed set as its count, its length and its ranks."""

    stack: Stack
    path: Indexes
    suspects: Indexes
    node: Node
    found: Ints


def closed_itemsets(
    transactions: Transactions,
    min_count: int | None = None,
    *,
    min_support: float | None = None,
    max_length: int | None = None,
    threads: int | None = None,
) -> ListedItemsets:
    """The frequent itemsets of up to `max_length` items that have no superset with the same count."""
    floor, threads = checked_floor(transactions, min_count, min_support, max_length), thread_count(threads)
    ranking = Ranking.of(transactions, floor, threads)
    width = len(ranking)
    goal = Goal(min(floor, len(transactions) + 1), min(max_length or width, width), False)
    budget = limits.Budget(limits.MAX_CELLS // 4, limits.too_many_itemsets(floor))
    dense = ranking.is_dense
    vectors = shared_vectors(transactions, ranking, threads) if dense else np.empty((0, 0), np.int64)
    index = build_index(transactions, ranking, np.arange(0 if dense else len(transactions)))
    own = threading.local()

    def allocate(size: int) -> _Room:
        words = 4 * (size + vectors.size) + len(index.rows) // 16
        ranks = np.empty(width + size // 4, np.uint32)
        counts, places = np.empty((2, len(ranks)), np.int64)
        stack = Stack(ranks, counts, places, np.empty(words, np.int64), np.empty((width + 1, 7), np.int64))
        if dense:
            ranks[:width], counts[:width] = np.arange(width, 0, -1), ranking.counts[:0:-1]
            places[:width] = np.arange(width, 0, -1) * vectors.shape[1]
            stack.vectors[: vectors.size] = vectors.ravel()
        path, suspects = np.zeros((2, width + 1), np.uint32)
        return _Room(
            stack, path, suspects, node_room(index)._replace(vectors=stack.vectors), np.empty(size, np.int32)
        )

    def attempt(first: int, last: int, room: _Room) -> int:
        if not dense:
            return _search_nodes(index, first + 1, last + 1, goal, room)
        root = (first, last, width, vectors.size, len(transactions))
        return _search(index, index.rows[:0], root, vectors.shape[1], goal, room, 0)

    def share(nodes: Span) -> tuple[Ints, Transactions]:
        if not hasattr(own, "room"):
            own.room = allocate(2 * FIRST_BUFFER)
        while (size := attempt(*nodes, own.room)) == NO_ROOM:
            own.room = allocate(budget.enlarge(len(own.room.found)))
        budget.spend(size)
        counts, rows, items = np.empty((3, size), np.int32)
        sets, cells = _unpack(own.room.found[:size], ranking.items, counts, rows, items)
        return counts[:sets].copy(), Transactions.from_pairs(
            rows[:cells], items[:cells], sets, transactions.names
        )

    loads = np.ones(width) if dense else ranking.counts[1:]
    parts = in_threads(share, even_spans(loads, threads * SHARES_PER_THREAD), threads)
    counts = np.concatenate([np.empty(0, np.int32), *(counts for counts, _ in parts)])
    sets = Transactions.joined([sets for _, sets in parts], transactions.names)
    return ListedItemsets(transactions.names, len(transactions), sets, counts)


@kernel
def _unpack(found: Ints, ranked: Ints, counts: Ints, rows: Ints, items: Ints) -> tuple[int, int]:
    place = sets = cells = 0
    while place < len(found):
        counts[sets], length = found[place], found[place + 1]
        for rank in found[place + 2 : place + 2 + length]:
            rows[cells], items[cells] = sets, ranked[rank]
            cells += 1
        place += 2 + length
        sets += 1
    return sets, cells


@kernel
def _search_nodes(index: Index, first: int, last: int, goal: Goal, room: _Room) -> int:
    stack, slots, size = room.stack, room.node.slots, signed(0)
    for node in range(first, last):
        rows = rows_of(index, node)
        width, words = signed(0), (len(rows) + 63) >> 6
        for word in range(words):
            for rank in room.node.cells[: gather(index, rows, word, room.node)]:
                slots[np.uint64(min(rank, node))] += 1  # a tally, until it is replaced below
        slots[0], slots[node] = 0, len(rows)
        for rank in range(node, 0, -1):
            count, slots[rank] = slots[rank], 0
            if count >= goal.min_count:
                stack.ranks[width], stack.counts[width] = rank, count
                stack.places[width] = (width + 1) * words
                width += 1
                slots[rank] = width
        if (width + 1) * words > len(stack.vectors):
            return NO_ROOM
        fill_node(index, rows, width, room.node)
        for rank in stack.ranks[:width]:
            slots[rank] = 0
        root = (signed(0), signed(1), width, (width + 1) * words, len(rows))
        size = _search(index, rows, root, words, goal, room, size)
        if size == NO_ROOM:
            break
    return size


@kernel
def _search(
    index: Index,
    rows: Indexes,
    root: tuple[int, int, int, int, int],
    words: int,
    goal: Goal,
    room: _Room,
    size: int,
) -> int:
    """Each level lists its frequent items, rarest first, and extends by those from `cursor` to `stop`."""
    ranks, counts, places, vectors, levels = room.stack
    cursor, stop, end, top, total = root
    start = depth = length = 0
    while cursor < stop or depth:
        if cursor == stop:
            depth -= 1
            start, cursor, stop, end, top, total, length = levels[depth]
            continue
        chosen, count = cursor, counts[cursor]
        cursor += 1
        if len(rows) and _share_a_rarer_item(index, rows, vectors[places[chosen] :][:words], ranks[0], room):
            continue
        if 2 * end - start > len(ranks) or top + (end - start) * words > len(vectors):
            return NO_ROOM
        room.path[length] = ranks[chosen]
        grown, new_cursor, new_end, new_top = length + 1, end, end, top
        for other in range(start, end):
            if other == chosen:
                new_cursor = new_end
                continue
            if count == total:
                both, place = counts[other], places[other]
            else:
                both, place = intersect(vectors, places[chosen], places[other], new_top, words), new_top
            if both == count:
                room.path[grown] = ranks[other]
                grown = grown + 1 if other > chosen else goal.max_length + 1
                if grown > goal.max_length:
                    break
            elif both >= goal.min_count:
                ranks[new_end], counts[new_end], places[new_end] = ranks[other], both, place
                new_end += 1
                new_top += words * (place == new_top)
        if grown > goal.max_length:
            continue
        size = _write(room, size, count, grown)
        if size == NO_ROOM:
            break
        if new_cursor < new_end and grown < goal.max_length:
            store(levels[depth], (start, cursor, stop, end, top, total, length))
            start, cursor, stop, end = end, new_cursor, new_end, new_end
            top, total, length, depth = new_top, count, grown, depth + 1
    return size


@kernel
def _write(room: _Room, size: int, count: int, length: int) -> int:
    if size + 2 + length > len(room.found):
        return NO_ROOM
    room.found[size], room.found[size + 1] = count, length
    for position in range(length):
        room.found[size + 2 + position] = room.path[position]
    return size + 2 + length


@kernel
def _share_a_rarer_item(index: Index, rows: Indexes, bits: Longs, node: int, room: _Room) -> bool:
    """Items rarer than a node have no vector in it. The first few rows nearly always rule them all out."""
    suspects, marks, left = room.suspects, room.node.slots, -1
    for word, rest in enumerate(bits):
        while rest:
            row = rows[(word << 6) + lowest_bit(rest)]
            rest &= rest - 1
            for rank in suspects[: max(left, 0)]:
                marks[rank] = 1
            kept = 0
            for rank in index.cells[index.offsets[row] : index.offsets[row + 1] - 1]:
                marks[rank] *= 2
                if left < 0 and rank > node:
                    suspects[kept] = rank
                    kept += 1
            for rank in suspects[: max(left, 0)]:
                suspects[kept] = rank
                kept += marks[rank] == 2
                marks[rank] = 0
            left = kept
            if left == 0:
                return False
    return True
