"""Transactions: which items each visit holds, as compressed sparse rows."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise
from typing import TYPE_CHECKING, Self

import numpy as np
import numpy.typing as npt

if TYPE_CHECKING:
    import polars as pl


@dataclass(frozen=True, eq=False)
class Transactions:
    """Row `i` holds `items[offsets[i]:offsets[i + 1]]`: distinct, ascending indexes into `names`.

    The kernels rely on that without checking it, so build one with `from_baskets` or `from_pairs`.
    """

    offsets: npt.NDArray[np.int64]
    items: npt.NDArray[np.int32]
    names: tuple[str, ...]

    def __post_init__(self) -> None:
        # Numba compiles a kernel again for each other type or layout of array, read-only ones included.
        object.__setattr__(self, "offsets", np.require(self.offsets, np.int64, ["C", "W"]))
        object.__setattr__(self, "items", np.require(self.items, np.int32, ["C", "W"]))

    @classmethod
    def from_baskets(cls, baskets: Iterable[Iterable[Hashable]]) -> Self:
        """One row per basket. Items are named by their text, and an item given twice counts once."""
        rows = []
        for basket in baskets:
            if isinstance(basket, str | bytes):
                raise TypeError("A basket is a list of items, not one string. Split it first.")
            rows.append(basket if isinstance(basket, list | tuple) else list(basket))
        texts = {item: str(item) for item in set(chain.from_iterable(rows))}
        names = sorted(set(texts.values()))
        by_name = {name: index for index, name in enumerate(names)}
        by_item = {item: by_name[text] for item, text in texts.items()}
        ids = np.fromiter(map(by_item.__getitem__, chain.from_iterable(rows)), np.int32)
        lengths = np.fromiter(map(len, rows), np.int64, len(rows))
        return cls.from_pairs(np.repeat(np.arange(len(rows)), lengths), ids, len(rows), names)

    @classmethod
    def from_pairs(
        cls, rows: npt.ArrayLike, item_ids: npt.ArrayLike, n_rows: int, names: Sequence[str]
    ) -> Self:
        """Row `rows[k]` holds item `item_ids[k]`. Pairs may come in any order, and more than once."""
        rows, item_ids = np.asarray(rows), np.asarray(item_ids)
        if rows.shape != item_ids.shape:
            raise ValueError("rows and item_ids differ in length.")
        for values, bound in ((rows, n_rows), (item_ids, len(names))):
            if values.size and not 0 <= values.min() <= values.max() < bound:
                raise ValueError("A pair names a row or an item that does not exist.")
        keys = rows.astype(np.int64)
        keys <<= 32
        np.bitwise_or(keys, item_ids, out=keys, dtype=np.int64, casting="unsafe")
        if not (keys[1:] > keys[:-1]).all():
            keys.sort()
            repeats = keys[1:] == keys[:-1]
            if repeats.any():
                keys = keys[np.append(True, ~repeats)]
        items = keys.astype(np.int32)
        keys >>= 32
        offsets = np.zeros(n_rows + 1, np.int64)
        np.cumsum(np.bincount(keys, minlength=n_rows), out=offsets[1:])
        return cls(offsets, items, tuple(names))

    @classmethod
    def from_padded(cls, rows: npt.NDArray[np.int32], names: tuple[str, ...]) -> Self:
        """From a matrix whose rows ascend, and are padded with `len(names)`."""
        held = rows < len(names)
        return cls(np.append(0, np.cumsum(held.sum(axis=1))), rows[held], names)

    @classmethod
    def joined(cls, parts: Sequence["Transactions"], names: tuple[str, ...]) -> Self:
        """The rows of all `parts`, which share `names`."""
        offsets = np.cumsum(np.concatenate([[0], *(part.lengths for part in parts)]))
        return cls(offsets, np.concatenate([np.empty(0, np.int32), *(part.items for part in parts)]), names)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @property
    def lengths(self) -> npt.NDArray[np.int64]:
        """The number of items in each row."""
        return np.diff(self.offsets)

    @cached_property
    def item_counts(self) -> npt.NDArray[np.int64]:
        """The number of rows that hold each item."""
        counts = np.zeros(len(self.names), np.int64)
        step = 1 << 18  # bincount widens its input, so it is fed pieces that stay in the cache
        for start in range(0, len(self.items), step):
            counts += np.bincount(self.items[start : start + step], minlength=len(counts))
        return counts

    def pairs(self) -> tuple[npt.NDArray[np.int64], npt.NDArray[np.int32]]:
        """The rows and items that `from_pairs` would take."""
        return np.repeat(np.arange(len(self), dtype=np.int64), self.lengths), self.items

    def to_padded(self, rows: npt.NDArray[np.int64]) -> npt.NDArray[np.int32]:
        """The given rows as the matrix that `from_padded` would take."""
        starts, lengths = self.offsets[rows], self.lengths[rows]
        padded = np.full((len(rows), lengths.max(initial=1)), len(self.names), np.int32)
        for position in range(padded.shape[1]):
            held = lengths > position
            padded[held, position] = self.items[starts[held] + position]
        return padded

    def to_baskets(self) -> list[list[str]]:
        names = [self.names[item] for item in self.items.tolist()]
        return [names[start:end] for start, end in pairwise(self.offsets.tolist())]

    def to_series(self) -> "pl.Series":
        """Each row as a list of names."""
        import polars as pl

        rows, items = self.pairs()
        names = pl.Series(self.names, dtype=pl.String).gather(items)
        cells = pl.DataFrame({"row": pl.Series(rows).set_sorted(), "names": names})
        lists = cells.group_by("row", maintain_order=True).agg("names")["names"]
        filled = self.lengths > 0
        return pl.concat([pl.Series([[]], dtype=lists.dtype), lists]).gather(np.cumsum(filled) * filled)
