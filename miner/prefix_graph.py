"""Builds the PrefixGraph (Fodeh 2006, section 3.2.1): one node per frequent item, by falling count.

Items are known here by rank, from 1 for the commonest. Rank 0 stands for any infrequent item, and ends a row.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from miner.errors import SearchTooLargeError
from miner.kernels import BLOCK, Indexes, Ints, Longs, Span, in_threads, kernel, running_starts, spans
from miner.limits import MAX_ENTRIES
from miner.transactions import Transactions

# With this share of the bits set, nodes gain less from bit vectors of their own than those cost to build.
DENSE = 0.2
# Fewer rows than this are not worth a thread. A multiple of 64, so that threads never share a word.
MIN_PART = 1 << 14


@dataclass(frozen=True, eq=False)
class Ranking:
    """`items` and `counts` are by rank, and `ranks` by item. `tallies` counts the ranks in each part."""

    items: Ints
    counts: Longs
    ranks: Indexes
    parts: list[Span]
    tallies: Longs

    @classmethod
    def of(cls, transactions: Transactions, min_count: int, threads: int) -> Self:
        if len(transactions.items) + len(transactions) > MAX_ENTRIES:
            raise SearchTooLargeError(f"MIR mines at most {MAX_ENTRIES:,} entries at once.")
        visits, offsets = len(transactions), transactions.offsets
        parts = spans(0, visits, MIN_PART * (visits // (threads * MIN_PART) + 1))
        tallies = np.zeros((len(parts), len(transactions.names)), np.int64)

        def count(part: int) -> None:
            first, last = parts[part]
            _tally(transactions.items[offsets[first] : offsets[last]], tallies[part])

        in_threads(count, range(len(parts)), threads)
        counts = tallies.sum(axis=0)
        frequent = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts >= min_count)]
        ranks = np.zeros(len(counts), np.uint32)
        ranks[frequent] = np.arange(1, len(frequent) + 1)
        items = np.append(len(counts), frequent).astype(np.int32)
        by_rank = np.insert(tallies[:, frequent], 0, 0, axis=1)
        return cls(items, np.append(visits, counts[frequent]), ranks, parts, by_rank)

    def __len__(self) -> int:
        return len(self.items) - 1

    @property
    def is_dense(self) -> bool:
        return bool(self.counts[1:].sum() >= DENSE * len(self) * self.counts[0])


class Graph(NamedTuple):
    """`rows` holds each transaction's ranks, falling, up to a 0.

    Node `r` owns `prefixes[starts[part, r]:ends[part, r]]` for each part: the places in `rows` just after
    its own rank, where the commoner items follow. `loads` is how many cells of `rows` that makes.
    """

    rows: Indexes
    prefixes: Indexes
    starts: Longs
    ends: Longs
    loads: Longs


def build_graph(transactions: Transactions, ranking: Ranking, threads: int) -> Graph:
    tallies = ranking.tallies
    starts = np.ascontiguousarray(running_starts(tallies.T.ravel())[:-1].reshape(tallies.T.shape).T)
    part_starts = running_starts(tallies.sum(axis=1))
    cells = part_starts[-1] + BLOCK
    graph = Graph(
        np.empty(cells, np.uint32), np.empty(cells, np.uint32), starts, starts.copy(), np.zeros_like(starts)
    )

    def fill(part: int) -> None:
        first, last = ranking.parts[part]
        offsets, row = transactions.offsets[first : last + 1], np.empty(len(ranking) + 1, np.uint32)
        _fill_graph(offsets, transactions.items, ranking.ranks, graph, part, part_starts[part], row)

    in_threads(fill, range(len(ranking.parts)), threads)
    return graph


def shared_vectors(transactions: Transactions, ranking: Ranking, threads: int) -> Longs:
    """One bit vector per rank over all the transactions, for dense data."""
    vectors = np.zeros((len(ranking) + 1, (len(transactions) + 63) // 64), np.int64)

    def fill(part: Span) -> None:
        column = np.zeros(len(transactions.names), np.int64)
        _fill_vectors(transactions.offsets, transactions.items, ranking.items, *part, column, vectors)

    in_threads(fill, ranking.parts, threads)
    return vectors


@kernel
def _tally(items: Ints, tally: Longs) -> None:
    for item in items:
        tally[np.uint32(item)] += 1


@kernel
def _fill_graph(
    offsets: Longs, items: Ints, ranks: Indexes, graph: Graph, part: int, cell: int, row: Indexes
) -> None:
    rows, prefixes, ends, loads = graph.rows, graph.prefixes, graph.ends[part], graph.loads[part]
    for visit in range(len(offsets) - 1):
        size = 0
        for item in items[offsets[visit] : offsets[visit + 1]]:
            rank = ranks[np.uint32(item)]
            row[np.uint32(size)] = rank
            size += rank != 0
        if size < 2:
            continue
        # A rank's place is the number of ranks below it. Unlike a sort, counting them never mispredicts.
        for index in range(size):
            rank = row[index]
            below = 0
            for other in range(size):
                below += row[other] < rank
            place = cell + size - 1 - below
            if below < size - 1:
                rows[np.uint64(place - 1)] = rank
            if below:
                prefixes[np.uint64(ends[rank])] = place
                ends[rank] += 1
                loads[rank] += below + 1
        cell += size
        rows[cell - 1] = 0


@kernel
def _fill_vectors(
    offsets: Longs, items: Ints, ranked: Ints, first: int, last: int, column: Longs, vectors: Longs
) -> None:
    for block in range(first, last, 64):
        for visit in range(block, min(block + 64, last)):
            bit = 1 << (visit & 63)
            for item in items[offsets[visit] : offsets[visit + 1]]:
                column[np.uint32(item)] |= bit
        for rank in range(1, len(ranked)):
            vectors[rank, block >> 6] = column[ranked[rank]]
            column[ranked[rank]] = 0
