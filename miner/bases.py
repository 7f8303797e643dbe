"""Minimal generators, and the two A-Close bases of rules (Soualmia, Dahamna and Darmoni 2008).

A generator g gives the exact rule g -> closure(g) - g, and an approximate rule g -> f - g for each frequent
closed set f that strictly contains its closure.
"""

from typing import NamedTuple

import numpy as np

from miner import limits
from miner.closed import closed_itemsets
from miner.covers import (
    Index,
    Node,
    as_ranks,
    build_index,
    close_node,
    cover,
    distinct_rows,
    node_room,
    node_shares,
    open_node,
    rows_of,
)
from miner.itemsets import ListedItemsets, checked_floor
from miner.kernels import NO_ROOM, Indexes, Ints, Longs, Span, in_threads, kernel, lowest_bit, thread_count
from miner.lattice import mine_lattice
from miner.options import MiningOptions
from miner.prefix_graph import Ranking
from miner.rules import Rules
from miner.transactions import Transactions

FIRST_BUFFER = 1 << 18


class _Query(NamedTuple):
    """A closed superset is wanted when it is `min_confidence` as common, and longer than `lengths`."""

    sets: Indexes
    counts: Longs
    lengths: Longs
    min_confidence: float
    first_only: bool


def minimal_generators(
    transactions: Transactions,
    min_count: int | None = None,
    *,
    min_support: float | None = None,
    max_length: int | None = None,
    threads: int | None = None,
) -> ListedItemsets:
    """The frequent itemsets of up to `max_length` items that are rarer than all their non-empty subsets."""
    floor = checked_floor(transactions, min_count, min_support, max_length)
    lattice = mine_lattice(transactions, floor, max_length, thread_count(threads), free=True)
    starts, blocks, counts = lattice.cell_starts(), [], [np.empty(0, np.int32)]
    for length in range(1, lattice.longest + 1):
        sets = np.arange(*lattice.levels[length : length + 2], dtype=np.int32)
        if length > 1:
            subsets = lattice.subsets.sets[starts[length] : starts[length + 1]].reshape(-1, length)
            sets = sets[((subsets >= 0) & (lattice.counts[subsets] > lattice.counts[sets, None])).all(axis=1)]
        blocks.append(Transactions.from_padded(lattice.spell(sets, length), transactions.names))
        counts.append(lattice.counts[sets])
    listed = Transactions.joined(blocks, transactions.names)
    return ListedItemsets(transactions.names, len(transactions), listed, np.concatenate(counts))


def closed_rules(
    transactions: Transactions,
    min_count: int | None = None,
    *,
    min_support: float | None = None,
    min_confidence: float = 0.0,
    max_length: int | None = None,
    threads: int | None = None,
) -> Rules:
    """Both bases, over closed sets of up to `max_length` items. The exact rules have a confidence of 1."""
    MiningOptions(min_confidence=min_confidence)
    floor, threads = checked_floor(transactions, min_count, min_support, max_length), thread_count(threads)
    names, visits = transactions.names, len(transactions)
    closed = closed_itemsets(transactions, floor, max_length=max_length, threads=threads)
    longest = int(closed.sets.lengths.max(initial=0))
    if longest < 2:
        return Rules.joined([], names, visits)
    generators = minimal_generators(transactions, floor, max_length=longest - 1, threads=threads)
    supersets = _Supersets(closed, threads, min(limits.MAX_RULES, limits.MAX_CELLS // (2 * longest)))
    spelled = generators.sets.to_padded(np.arange(len(generators)))
    given = generators.counts.astype(np.int64)
    generator, whole = supersets.find(spelled, given, generators.sets.lengths, float(min_confidence))
    antecedents, consequents = spelled[generator], closed.sets.to_padded(whole)
    for column in antecedents.T:
        consequents[consequents == column[:, None]] = len(names)
    consequents.sort(axis=1)
    consequents = np.ascontiguousarray(consequents[:, : max(1, (consequents < len(names)).any(axis=0).sum())])
    counts = closed.counts[whole].astype(np.int64)
    return Rules(
        antecedents, consequents, counts, given[generator], supersets.count(consequents), names, visits
    )


class _Supersets:
    """Looks up the closed sets that contain given sets, as if the closed sets were transactions."""

    def __init__(self, closed: ListedItemsets, threads: int, most: int) -> None:
        self.threads, self.most = threads, most
        self.order = np.argsort(-closed.counts, kind="stable")
        self.closed_counts = closed.counts.astype(np.int64)
        self.rows = np.column_stack([self.closed_counts, closed.sets.lengths])[self.order]
        self.ranking = Ranking.of(closed.sets, 0, threads)
        self.index = build_index(closed.sets, self.ranking, self.order)

    def find(self, sets: Ints, counts: Longs, lengths: Longs, min_confidence: float) -> tuple[Longs, Longs]:
        """Each of the distinct `sets` with each closed proper superset that is common enough."""
        ranks, places = distinct_rows(as_ranks(sets, self.ranking))
        order = np.argsort(places)
        query, found = self._run(_Query(ranks, counts[order], lengths[order], min_confidence, False))
        return order[query], found

    def count(self, sets: Ints) -> Longs:
        """A set is as common as its commonest closed superset."""
        ranks, places = distinct_rows(as_ranks(sets, self.ranking))
        ones = np.ones(len(ranks), np.int64)
        return self.closed_counts[self._run(_Query(ranks, ones, ones - 1, 0.0, True))[1]][places]

    def _run(self, query: _Query) -> tuple[Longs, Longs]:
        budget = limits.Budget(self.most, limits.too_many_rules())

        def share(span: Span) -> Ints:
            found = np.empty((FIRST_BUFFER, 2), np.int32)
            while (
                size := _find(self.index, self.rows, query, *span, node_room(self.index), found)
            ) == NO_ROOM:
                found = np.empty((budget.enlarge(len(found)), 2), np.int32)
            budget.spend(size)
            return found[:size].copy()

        parts = in_threads(share, node_shares(self.index, query.sets, self.threads), self.threads)
        pairs = np.concatenate([np.empty((0, 2), np.int64), *parts])
        return pairs[:, 0], self.order[pairs[:, 1]]


@kernel
def _find(index: Index, closed: Longs, query: _Query, first: int, last: int, node: Node, found: Ints) -> int:
    """`closed` has the count and length of each row of `index`, commonest first."""
    size, sets = 0, query.sets[:last]
    while first < last:
        end, words = open_node(index, sets, first, node)
        rows = rows_of(index, sets[first, 0])
        for current in range(first, end):
            bits, word, done = cover(sets[current], node, words), 0, False
            while word < words and not done:
                rest = bits[word]
                while rest and not done:
                    row = rows[(word << 6) + lowest_bit(rest)]
                    rest &= rest - 1
                    done = closed[row, 0] / query.counts[current] < query.min_confidence
                    if not done and closed[row, 1] > query.lengths[current]:
                        if size == len(found):
                            return NO_ROOM
                        found[size, 0], found[size, 1] = current, row
                        size += 1
                        done = query.first_only
                word += 1
        close_node(sets, first, end, node)
        first = end
    return size
