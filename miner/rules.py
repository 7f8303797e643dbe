"""Association rules in columns, and their measures."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

import numpy as np

from miner.kernels import Bools, Floats, Indexes, Ints, Longs
from miner.transactions import Transactions

if TYPE_CHECKING:
    import polars as pl

COUNTS = ("count", "antecedent_count", "consequent_count")
MEASURES = ("support", "confidence", "lift", "leverage", "conviction", "odds_ratio")
SIDES = ("antecedent", "consequent")


@dataclass(frozen=True, eq=False)
class Rules:
    """One rule per row. A side is a row of ascending items, padded on the right with `len(names)`.

    Each ratio is one division of exact integers, so a rule that sits on a threshold equals it.
    """

    antecedent: Ints
    consequent: Ints
    count: Longs
    antecedent_count: Longs
    consequent_count: Longs
    names: tuple[str, ...]
    visits: int

    @classmethod
    def joined(cls, parts: Sequence["Rules"], names: tuple[str, ...], visits: int) -> Self:
        parts = [part for part in parts if len(part)]
        sides = [stacked([getattr(part, side) for part in parts], len(names)) for side in SIDES]
        nothing = np.empty(0, np.int64)
        counts = [np.concatenate([nothing, *(getattr(part, name) for part in parts)]) for name in COUNTS]
        return cls(sides[0], sides[1], counts[0], counts[1], counts[2], names, visits)

    def __len__(self) -> int:
        return len(self.count)

    def __repr__(self) -> str:
        return f"<{len(self):,} rules of {self.visits:,} visits>"

    def take(self, rows: Bools | Longs) -> Self:
        return replace(self, **{name: getattr(self, name)[rows] for name in SIDES + COUNTS})

    @property
    def support(self) -> Floats:
        return self.count / self.visits

    @property
    def confidence(self) -> Floats:
        return self.count / self.antecedent_count

    @property
    def lift(self) -> Floats:
        return self.count * self.visits / (self.antecedent_count * self.consequent_count)

    @property
    def leverage(self) -> Floats:
        return (self.count * self.visits - self.antecedent_count * self.consequent_count) / self.visits**2

    @property
    def conviction(self) -> Floats:
        """Infinite at a confidence of 1."""
        expected = self.antecedent_count * (self.visits - self.consequent_count)
        failures = (self.antecedent_count - self.count) * self.visits
        return np.where(failures > 0, expected / np.maximum(failures, 1), np.inf)

    @property
    def odds_ratio(self) -> Floats:
        """Infinite when one side never occurs alone, and undefined when one side is in every visit."""
        only_antecedent = self.antecedent_count - self.count
        only_consequent = self.consequent_count - self.count
        neither = self.visits - self.antecedent_count - only_consequent
        with np.errstate(divide="ignore", invalid="ignore"):
            return self.count * neither / (only_antecedent * only_consequent)

    def to_frame(self) -> "pl.DataFrame":
        """The sides as lists of names, the counts and every measure."""
        import polars as pl

        sides = {
            side: Transactions.from_padded(getattr(self, side), self.names).to_series() for side in SIDES
        }
        return pl.DataFrame(
            sides | {name: getattr(self, name) for name in COUNTS + MEASURES}, nan_to_null=True
        )


def stacked(blocks: Sequence[Ints | Indexes], padding: int) -> Ints:
    """The rows of all blocks, padded to the widest."""
    width = max((block.shape[1] for block in blocks), default=1)
    rows = np.full((sum(map(len, blocks)), width), padding, np.int32)
    start = 0
    for block in blocks:
        rows[start : start + len(block), : block.shape[1]] = block
        start += len(block)
    return rows
