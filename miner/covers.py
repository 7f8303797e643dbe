"""Finds the rows that hold given itemsets (their covers), as bit vectors inside each set's rarest node.

A set is spelled here as a row of falling ranks, padded with 0, so sorting sets groups them by node.
"""

from typing import NamedTuple

import numpy as np

from miner.kernels import (
    BLOCK,
    Indexes,
    Ints,
    Longs,
    Span,
    copy_row,
    even_spans,
    inlined,
    intersect,
    kernel,
    prefetch,
    running_starts,
    signed,
)
from miner.prefix_graph import Ranking
from miner.transactions import Transactions

# Rows are fetched this far ahead, to hide the wait for memory.
LOOKAHEAD = 16
# A node that is split between shares is built for each, so shares are few.
SHARES_PER_THREAD = 6


class Index(NamedTuple):
    """Row `i` starts at `cells[offsets[i]]` and ends in 0. Rank `r` is in `rows[starts[r]:starts[r + 1]]`."""

    offsets: Indexes
    cells: Indexes
    starts: Longs
    rows: Indexes


class Node(NamedTuple):
    """Room for one node: rank `r` has vector number `slots[r]`, and vector 0 is scratch. See `gather`."""

    slots: Indexes
    vectors: Longs
    cells: Indexes


def build_index(transactions: Transactions, ranking: Ranking, order: Longs) -> Index:
    """Row `i` of the index is transaction `order[i]`."""
    starts = running_starts(np.append(0, ranking.counts[1:]))
    cells, rows = np.empty(starts[-1] + len(order) + BLOCK, np.uint32), np.empty(starts[-1], np.uint32)
    index = Index(np.zeros(len(order) + 1, np.uint32), cells, starts, rows)
    _fill_index(transactions.offsets, transactions.items, ranking.ranks, order, index, starts.copy())
    return index


def node_room(index: Index) -> Node:
    # A header item is at least as common as its node, so a node's bits never outnumber the entries.
    ranks = len(index.starts)
    vectors = np.empty(len(index.cells) // 64 + ranks + 1, np.int64)
    return Node(np.zeros(ranks, np.uint32), vectors, np.empty(64 * ranks + BLOCK, np.uint32))


def as_ranks(sets: Ints, ranking: Ranking) -> Indexes:
    """From padded rows of items."""
    return falling(np.append(ranking.ranks, np.uint32(0))[sets])


def falling(ranks: Indexes) -> Indexes:
    return np.ascontiguousarray(np.sort(ranks, axis=1)[:, ::-1])


def distinct_rows(rows: Indexes) -> tuple[Indexes, Longs]:
    """The distinct rows in order, and the place of each row among them. Far faster than `np.unique`."""
    bits = max(1, int(rows.max(initial=0)).bit_length())
    keys, used = np.zeros(len(rows), np.int64), 0
    for column in rows.T:
        if used + bits > 63:
            keys, used = np.unique(keys, return_inverse=True)[1], len(rows).bit_length()
        keys <<= bits
        keys |= column
        used += bits
    distinct, places = np.unique(keys, return_inverse=True)
    examples = np.empty(len(distinct), np.int64)
    examples[places] = np.arange(len(rows))
    return rows[examples], places


def node_shares(index: Index, sets: Indexes, threads: int) -> list[Span]:
    """Ranges of the sorted `sets` that take about equally long."""
    nodes = sets[:, 0].astype(np.int64)
    heights = np.diff(index.starts)[nodes]
    opens_node = np.diff(nodes, prepend=-1) != 0
    return even_spans(
        heights * opens_node + heights // 512 + 8, threads * SHARES_PER_THREAD if threads > 1 else 1
    )


@kernel
def _fill_index(offsets: Longs, items: Ints, ranks: Indexes, order: Longs, index: Index, ends: Longs) -> None:
    cell, last = 0, len(order) - 1
    for row in range(len(order)):
        prefetch(offsets, order[min(row + 2 * LOOKAHEAD, last)])
        prefetch(items, offsets[order[min(row + LOOKAHEAD, last)]])
        for item in items[offsets[order[row]] : offsets[order[row] + 1]]:
            rank = ranks[np.uint32(item)]
            if rank:
                index.cells[np.uint64(cell)] = rank
                index.rows[np.uint64(ends[rank])] = row
                ends[rank] += 1
                cell += 1
        index.cells[np.uint64(cell)] = 0
        cell += 1
        index.offsets[row + 1] = cell


@inlined
def rows_of(index: Index, rank: int) -> Indexes:
    return index.rows[index.starts[rank] : index.starts[rank + 1]]


@kernel
def gather(index: Index, rows: Indexes, word: int, node: Node) -> int:
    """Copies the 64 rows of one word to `node.cells`, where one flat loop reads them. Returns the cells."""
    cells, last = signed(0), len(rows) - 1
    for position in range(word << 6, min((word + 1) << 6, len(rows))):
        prefetch(index.offsets, rows[min(position + 2 * LOOKAHEAD, last)])
        prefetch(index.cells, index.offsets[rows[min(position + LOOKAHEAD, last)]])
        cells = copy_row(index.cells, signed(index.offsets[rows[position]]), node.cells, cells)
    return cells


@kernel
def fill_node(index: Index, rows: Indexes, width: int, node: Node) -> int:
    """Builds the vectors of slots 1 to `width` over `rows`, and returns their length in words."""
    words = (len(rows) + 63) >> 6
    for word in range((width + 1) * words):
        node.vectors[word] = 0
    for word in range(words):
        bit = 1
        for rank in node.cells[: gather(index, rows, word, node)]:
            node.vectors[np.uint64(node.slots[rank] * words + word)] |= bit
            bit <<= rank == 0
    return words


@kernel
def open_node(index: Index, sets: Indexes, first: int, node: Node) -> tuple[int, int]:
    """Builds the node of `sets[first]`. Returns where its run of sets ends, and its words."""
    own, end, width = sets[first, 0], first, signed(0)
    while end < len(sets) and sets[end, 0] == own:
        for rank in sets[end]:
            if rank and not node.slots[rank]:
                width += 1
                node.slots[rank] = width
        end += 1
    return end, fill_node(index, rows_of(index, own), width, node)


@kernel
def close_node(sets: Indexes, first: int, end: int, node: Node) -> None:
    for index in range(first, end):
        for rank in sets[index]:
            node.slots[rank] = 0


@inlined
def cover(ranks: Indexes, node: Node, words: int) -> Longs:
    """Bit `i` tells whether the open node's row `i` holds all of `ranks`."""
    scratch = signed(0)
    place = node.slots[ranks[0]] * words
    for index in range(1, len(ranks)):
        if ranks[index] == 0:
            break
        other = node.slots[ranks[index]] * words
        if index == 1:  # every row holds the node's own item
            place = other
        else:
            intersect(node.vectors, place, other, scratch, words)
            place = scratch
    return node.vectors[place : place + words]
