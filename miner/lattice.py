"""Frequent itemsets as a prefix tree, in which an itemset costs twelve bytes whatever its length."""

import threading
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from miner import limits
from miner.kernels import (
    BLOCK,
    NO_ROOM,
    Ints,
    Longs,
    Span,
    even_spans,
    in_threads,
    kernel,
    running_starts,
    signed,
    spans,
)
from miner.node_search import MAX_DEPTH, Found, Goal, Projection, Stack, search_nodes, search_vectors
from miner.prefix_graph import Ranking, build_graph, shared_vectors
from miner.transactions import Transactions

# Nodes differ widely in work, so each thread takes many small shares.
SHARES_PER_THREAD = 24
FIRST_BUFFER = 1 << 19
SETS_PER_TASK = 1 << 16


class Subsets(NamedTuple):
    """For set `s` of length `k`, `sets[bases[k] + s * k + j]` is `s` less its item `j`, or else -1."""

    sets: Ints
    bases: Longs


@dataclass(frozen=True, eq=False)
class Lattice:
    """Set `s` is set `parents[s]` and the item of rank `ranks[s]`, which is commoner than the others.

    Set 0 is empty, and sets `levels[k]` to `levels[k + 1]` have `k` items, ordered by parent and rank.
    `items` turns a rank into an item.
    """

    parents: Ints
    ranks: Ints
    counts: Ints
    levels: Longs
    items: Ints
    min_count: int
    threads: int

    @property
    def longest(self) -> int:
        return len(self.levels) - 2

    def lengths(self, sets: Ints | Longs) -> Longs:
        return np.searchsorted(self.levels, sets, side="right") - 1

    def tasks(self, length: int) -> list[Span]:
        return spans(self.levels[length], self.levels[length + 1], SETS_PER_TASK)

    def spell(self, sets: Ints, width: int) -> Ints:
        """The items of each set in a row, ascending, and padded with the number of items in the data."""
        rows = np.empty((len(sets), width), np.int32)
        _spell(self.parents, self.ranks, self.items, np.ascontiguousarray(sets, np.int32), rows)
        return rows

    def cell_starts(self) -> Longs:
        """Where each level starts when all sets are spelled out, if there is room for that."""
        starts = running_starts(np.diff(self.levels) * np.arange(self.longest + 1))
        if starts[-1] > limits.MAX_CELLS:
            raise limits.too_many_itemsets(self.min_count)
        return starts

    @cached_property
    def subsets(self) -> Subsets:
        starts = self.cell_starts()
        bases = starts[:-1] - self.levels[:-1] * np.arange(self.longest + 1)
        subsets = Subsets(np.empty(starts[-1], np.int32), bases)
        children = np.empty(len(self.parents) + 1, np.int32)
        _find_children(self.parents, children)

        def link(task: tuple[int, int, int]) -> None:
            _link_subsets(self.parents, self.ranks, children, subsets, *task)

        for length in range(1, self.longest + 1):
            in_threads(link, [(length, *span) for span in self.tasks(length)], self.threads)
        return subsets


def mine_lattice(
    transactions: Transactions, min_count: int, max_length: int | None, threads: int, *, free: bool = False
) -> Lattice:
    """Every frequent itemset or, with `free`, a prefix tree that holds every minimal generator."""
    ranking = Ranking.of(transactions, min_count, threads)
    goal = Goal(min(min_count, len(transactions) + 1), min(max_length or MAX_DEPTH + 1, MAX_DEPTH + 1), free)
    shares = _Search(transactions, ranking, goal, threads).run() if len(ranking) else []
    sizes = sum((sizes for _, sizes in shares), np.zeros(MAX_DEPTH + 1, np.int64))
    sizes[0] = 1
    levels = running_starts(np.trim_zeros(sizes))
    parents, ranks, counts = (np.empty(levels[-1], np.int32) for _ in range(3))
    parents[0], ranks[0], counts[0] = 0, 0, len(transactions)
    cursors = levels.copy()
    cursors[0] = 1
    while shares:
        _sort_by_length(shares.pop()[0], cursors, parents, ranks, counts)
    return Lattice(parents, ranks, counts, levels, ranking.items, min_count, threads)


class _Search:
    """Runs the nodes on threads, each with buffers that grow until its share fits or a limit is met."""

    def __init__(self, transactions: Transactions, ranking: Ranking, goal: Goal, threads: int) -> None:
        self.ranking, self.goal, self.threads = ranking, goal, threads
        self.budget = limits.Budget(limits.MAX_ITEMSETS, limits.too_many_itemsets(goal.min_count))
        self.own = threading.local()
        self.graph = None if ranking.is_dense else build_graph(transactions, ranking, threads)
        if self.graph is None:
            self.vectors = shared_vectors(transactions, ranking, threads)[1:]
            self.loads = np.ones(len(ranking), np.int64)
        else:
            self.loads = self.graph.loads.sum(axis=0)[1:]

    def run(self) -> list[tuple[Found, Longs]]:
        """What each share found and how many sets of each length, the last share first."""
        shares = even_spans(self.loads, self.threads * SHARES_PER_THREAD)
        return in_threads(self._share, reversed(shares), self.threads)

    def _share(self, nodes: Span) -> tuple[Found, Longs]:
        own = self.own
        if not hasattr(own, "found"):
            self._allocate(FIRST_BUFFER)
        while (size := self._attempt(*nodes)) == NO_ROOM:
            self._allocate(self.budget.enlarge(len(own.found.ranks)))
        self.budget.spend(size)
        found = Found(*(column[:size].copy() for column in own.found))
        sizes = np.zeros(MAX_DEPTH + 1, np.int64)
        _count_lengths(found, sizes)
        return found, sizes

    def _attempt(self, first: int, last: int) -> int:
        own, counts = self.own, self.ranking.counts
        if self.graph is None:
            words = self.vectors.shape[1]
            own.stack.ranks[:last] = np.arange(1, last + 1)
            own.stack.counts[:last] = counts[1 : last + 1]
            own.stack.places[:last] = np.arange(last) * words
            own.stack.vectors[: last * words] = self.vectors[:last].ravel()
            return search_vectors(own.stack, first, last, words, counts[0], 1, self.goal, own.found, 0)
        return search_nodes(
            self.graph, counts, first + 1, last + 1, self.goal, own.room, own.stack, own.found
        )

    def _allocate(self, size: int) -> None:
        own, width = self.own, len(self.ranking) + 1
        own.found = Found(np.empty(size, np.int32), np.empty(size, np.int32), np.empty(size, np.uint8))
        words = 4 * (size + (self.vectors.size if self.graph is None else 0))
        candidates = width + min(size, width * min(self.goal.max_length, width))
        own.stack = Stack(
            ranks=np.empty(candidates, np.uint32),
            counts=np.empty(candidates, np.int64),
            places=np.empty(candidates, np.int64),
            vectors=np.empty(words, np.int64),
            levels=np.empty((MAX_DEPTH, 6), np.int64),
        )
        cells = self.loads.max() + BLOCK
        own.room = Projection(
            rows=np.empty(cells, np.uint32),
            header=np.empty(width, np.uint32),
            header_counts=np.empty(width, np.int64),
            prefixes=np.empty(cells, np.uint32),
            ends=np.empty(width, np.int64),
            inner_rows=np.empty(cells, np.uint32),
            tally=np.zeros(width, np.int32),
            slots=np.zeros(width, np.uint32),
            all_ranks=np.arange(width, dtype=np.uint32),
        )


@kernel
def _count_lengths(found: Found, sizes: Longs) -> None:
    for length in found.lengths:
        sizes[length] += 1


@kernel
def _sort_by_length(found: Found, cursors: Longs, parents: Ints, ranks: Ints, counts: Ints) -> None:
    for index in range(len(found.ranks)):
        length = found.lengths[index]
        place = np.uint64(cursors[length])
        cursors[length] += 1
        parents[place] = cursors[length - 1] - 1  # in preorder, the latest set that is one shorter
        ranks[place], counts[place] = found.ranks[index], found.counts[index]


@kernel
def _spell(parents: Ints, ranks: Ints, items: Ints, sets: Ints, rows: Ints) -> None:
    for index in range(len(sets)):
        row, node = rows[index], np.uint32(sets[index])
        for filled in range(len(row)):
            item, place = items[np.uint32(ranks[node])], filled
            while place and row[place - 1] > item:
                row[place] = row[place - 1]
                place -= 1
            row[place] = item
            node = np.uint32(parents[node])


@kernel
def _find_children(parents: Ints, children: Ints) -> None:
    """The children of set `s` are sets `children[s]` to `children[s + 1]`."""
    for node in range(len(children)):
        children[node] = 0
    children[0] = 1
    for parent in parents[1:]:
        children[np.uint32(parent + 1)] += 1
    for node in range(len(parents)):
        children[node + 1] += children[node]


@kernel
def _link_subsets(
    parents: Ints, ranks: Ints, children: Ints, subsets: Subsets, length: int, first: int, last: int
) -> None:
    sets, bases = subsets
    for node in range(first, last):
        parent, rank, own = parents[node], ranks[node], bases[length] + node * length
        sets[own + length - 1] = parent
        # Without item j, this set is a child of its parent without item j.
        for j in range(length - 1):
            uncle = sets[np.uint64(bases[length - 1] + parent * (length - 1) + j)]
            sets[own + j] = -1
            if uncle < 0:
                continue
            low = signed(children[uncle])
            size = min(children[uncle + 1] - low, rank)
            while size > 1:
                half = size >> 1
                low += half * (ranks[np.uint64(low + half)] <= rank)
                size -= half
            if size and ranks[low] == rank:
                sets[own + j] = low
