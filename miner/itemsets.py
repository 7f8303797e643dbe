"""Frequent itemsets, held in columns."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from miner.errors import InvalidOptionError
from miner.kernels import Ints, Longs, running_starts, thread_count
from miner.lattice import Lattice, mine_lattice
from miner.options import MiningOptions
from miner.transactions import Transactions

if TYPE_CHECKING:
    import polars as pl


@dataclass(frozen=True, eq=False)
class Itemsets(ABC):
    """Set `i` holds `items[offsets[i]:offsets[i + 1]]`, ascending, and is in `counts[i]` of the `visits`."""

    names: tuple[str, ...]
    visits: int

    @property
    @abstractmethod
    def counts(self) -> Ints: ...

    @property
    @abstractmethod
    def sets(self) -> Transactions: ...

    @property
    def offsets(self) -> Longs:
        return self.sets.offsets

    @property
    def items(self) -> Ints:
        return self.sets.items

    def __len__(self) -> int:
        return len(self.counts)

    def __repr__(self) -> str:
        return f"<{len(self):,} itemsets of {self.visits:,} visits>"

    def to_frame(self) -> "pl.DataFrame":
        """Columns `items`, `count` and `support`."""
        counts = self.counts.astype(np.int64)
        return (
            self.sets.to_series().to_frame("items").with_columns(count=counts, support=counts / self.visits)
        )


@dataclass(frozen=True, eq=False, repr=False)
class ListedItemsets(Itemsets):
    """Some of the frequent itemsets, such as the closed ones."""

    listed: Transactions
    listed_counts: Ints

    @property
    def counts(self) -> Ints:
        return self.listed_counts

    @property
    def sets(self) -> Transactions:
        return self.listed


@dataclass(frozen=True, eq=False, repr=False)
class FrequentItemsets(Itemsets):
    """All the frequent itemsets, shortest first. They are spelled out only when asked for."""

    lattice: Lattice

    @property
    def counts(self) -> Ints:
        return self.lattice.counts[1:]

    @cached_property
    def sets(self) -> Transactions:
        lattice = self.lattice
        starts = lattice.cell_starts()
        items = np.empty(starts[-1], np.int32)
        for length in range(1, lattice.longest + 1):
            level = np.arange(*lattice.levels[length : length + 2], dtype=np.int32)
            items[starts[length] : starts[length + 1]] = lattice.spell(level, length).ravel()
        lengths = np.repeat(np.arange(1, lattice.longest + 1), np.diff(lattice.levels)[1:])
        return Transactions(running_starts(lengths), items, self.names)


def checked_floor(
    transactions: Transactions, min_count: int | None, min_support: float | None, max_length: int | None
) -> int:
    """The fewest transactions that an itemset must be in, from thresholds as a caller gave them."""
    options = MiningOptions(min_count=min_count, min_support=min_support, max_length=max_length)
    if not options.has_floor:
        raise InvalidOptionError("Give min_count or min_support.", "min_count")
    return options.count_floor(len(transactions))


def frequent_itemsets(
    transactions: Transactions,
    min_count: int | None = None,
    *,
    min_support: float | None = None,
    max_length: int | None = None,
    threads: int | None = None,
) -> FrequentItemsets:
    """Every itemset of up to `max_length` items that is in `min_count` transactions or more."""
    floor = checked_floor(transactions, min_count, min_support, max_length)
    lattice = mine_lattice(transactions, floor, max_length, thread_count(threads))
    return FrequentItemsets(transactions.names, len(transactions), lattice)
