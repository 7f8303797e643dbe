"""A table of text, whatever file it came from."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest
from typing import Self

import polars as pl

from miner.extracts import cells, grid, names
from miner.extracts.errors import UnreadableExtractError
from ontology.items import Kind

# The one column of a table of baskets, which holds lists.
BASKET = "basket"
# In a text file, whatever a row holds beyond the last column.
OVERFLOW = "\0overflow"


@dataclass(frozen=True, eq=False)
class Table:
    """`scan` gives a row of texts for each row of the file from `first_row` on, empty ones too.

    `head` holds the first few, stripped, so that a table can be recognised without being read.
    """

    name: str
    title: str
    columns: tuple[str, ...]
    head: grid.Rows
    scan: Callable[[], pl.LazyFrame]
    first_row: int = 2
    is_baskets: bool = False
    # What was assumed about a file that has no column names.
    guesses: tuple[str, ...] = ()
    # Finds the row at fault once a scan has failed.
    diagnose: Callable[[], str] | None = None

    @classmethod
    def of_frame(cls, name: str, title: str, frame: pl.LazyFrame, first_row: int = 1) -> Self:
        schema = frame.collect_schema()
        lists = [column for column, kind in schema.items() if kind == pl.List]
        others = [column for column, kind in schema.items() if kind.is_nested() or kind == pl.Binary]
        frame = frame.with_columns(pl.col(lists).cast(pl.List(pl.String), strict=False).list.join("|")).drop(
            set(others) - set(lists)
        )
        frame = frame.cast(pl.String).rename(lambda column: column.replace("\0", ""))
        head = frame.head(grid.SAMPLE_ROWS).collect()
        return cls(name, title, tuple(head.columns), stripped(head.rows()), lambda: frame, first_row)

    @property
    def topic(self) -> names.Topic:
        return names.topic(self.title)

    @property
    def kind(self) -> Kind:
        """The kind of item that the table's name speaks of."""
        return names.KIND_OF.get(self.topic, Kind.CONDITION)

    @cached_property
    def _cells(self) -> dict[str, Sequence[str]]:
        rows = [row for row in self.head if any(row) and not grid.FOOTER.fullmatch(row[0])]
        if self.is_baskets:
            return {BASKET: [cell for row in rows for cell in row]}
        return dict(zip(self.columns, zip_longest(*rows, fillvalue=""), strict=False))

    def sample(self, column: str) -> list[str]:
        """The column's first values, without those that are missing."""
        return [cell for cell in self._cells.get(column, ()) if cell.casefold() not in cells.MISSING]

    def pairs(self, column: str, other: str) -> list[tuple[str, str]]:
        """The first rows' cells in two columns."""
        return list(zip(self._cells.get(column, ()), self._cells.get(other, ()), strict=False))

    def is_unique(self, column: str) -> bool:
        values = self.sample(column)
        return len(set(values)) == len(values)

    def find(self, name: str) -> str | None:
        """The column of that name, in any letter case and spacing."""
        if name in self.columns:
            return name
        return next((column for column in self.columns if names.squash(column) == names.squash(name)), None)

    @contextmanager
    def reading(self) -> Iterator[pl.LazyFrame]:
        try:
            yield self.scan()
        except pl.exceptions.ComputeError:
            cause = self.diagnose() if self.diagnose else "it is damaged"
            raise UnreadableExtractError(f"{self.name} cannot be read: {cause}.") from None

    def load(self, columns: dict[str, str], *conditions: pl.Expr) -> pl.DataFrame:
        """The columns that are the values of `columns`, under the names that are its keys."""
        with self.reading() as frame:
            frame = frame.select(pl.nth(self.columns.index(old)).alias(new) for new, old in columns.items())
            return (frame.filter(*conditions) if conditions else frame).collect(engine="streaming")


def stripped(rows: Sequence[Sequence[str | None]]) -> list[list[str]]:
    return [[(cell or "").replace("\0", "").strip() for cell in row] for row in rows]


def blank_out(frame: pl.LazyFrame, first_cells: Sequence[str]) -> pl.LazyFrame:
    """Empty the rows that begin with one of `first_cells`. They stay, so that rows keep their numbers."""
    if not first_cells:
        return frame
    is_data = ~pl.first().str.strip_chars().is_in(list(first_cells)).fill_null(False)
    return frame.select(pl.when(is_data).then(pl.all()).name.keep())


def as_baskets(lists: pl.LazyFrame, frame: grid.Frame) -> pl.LazyFrame:
    items = pl.first()
    if frame.remarks is not None:
        items = items.list.head(frame.remarks).list.concat(items.list.slice(frame.remarks + 1))
    return lists.select((items.list.slice(1) if frame.has_ids else items).alias(BASKET))


def framed(
    name: str,
    title: str,
    rows: grid.Rows,
    frame: grid.Frame,
    scan: Callable[[], pl.LazyFrame],
    diagnose: Callable[[], str] | None = None,
) -> Table:
    head = [frame.items(row) for row in rows[frame.start :]]
    if frame.columns:
        return Table(name, title, frame.columns, head, scan, frame.start + 1, diagnose=diagnose)
    guesses = {
        f"The baskets of {name} were taken to begin in row {frame.start + 1}.": frame.start,
        f"The first cell of each basket in {name} was taken for its id.": frame.has_ids,
        f"Column {(frame.remarks or 0) + 1} of {name} was taken for remarks, and left out.": frame.remarks,
    }
    made = tuple(guess for guess, applies in guesses.items() if applies)
    return Table(name, title, (BASKET,), head, scan, frame.start + 1, True, made, diagnose)
