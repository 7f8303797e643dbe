"""Reads a table of items in one pass, in far less memory than its text takes."""

from dataclasses import dataclass, replace

import numpy as np
import numpy.typing as npt
import polars as pl

from miner.extracts import cells, grid, limits
from miner.extracts.arrays import Indexes
from miner.extracts.errors import UnreadableExtractError
from miner.extracts.names import Role
from miner.extracts.plan import Form, ItemColumns, Part
from miner.extracts.tables import OVERFLOW, Table
from ontology.items import Kind

# Large enough to amortise a call into polars, small enough to stay out of the way in memory.
_BATCH_CELLS = 2_000_000
# When this share of rows start a run, finding the runs saves nothing.
_SCATTERED = 0.95
_MANY_VALUED = (Role.PATIENT, Role.VISIT, Role.LABEL)
MEASURED = "measured:"
# Stands for a flag that says neither yes nor no.
NO_ANSWER = "(neither yes nor no)"
_BLANK, _NO, _YES, _NEITHER = range(4)


@dataclass(frozen=True)
class Cells:
    """Row `rows[k]` of the table holds `texts[values[k]]` in one of the group's columns."""

    group: ItemColumns
    rows: Indexes
    values: Indexes
    texts: pl.Series
    labels: dict[int, str]


@dataclass(frozen=True)
class Scan:
    """Neighbouring rows that differ only in their items are one run. `heads` holds what each run says."""

    heads: pl.DataFrame
    first_rows: Indexes
    run_of_row: Indexes
    cells: list[Cells]


class _Collector:
    def __init__(self, number: int, group: ItemColumns, part: Part) -> None:
        self.group = group
        self.table = part.table
        self.categories = pl.Categories.random()
        self.dtype = pl.Categorical(self.categories)
        # Categories are forgotten as soon as no series holds them.
        self.holder = pl.Series([], dtype=self.dtype)
        self.names = [f"{number}:{place}" for place in range(len(group.columns))]
        is_labelled = number == 0 or (group.kind is not Kind.CONDITION and part.items[0].kind is group.kind)
        self.has_labels = Role.LABEL in part.roles and is_labelled and group.form is Form.CODES
        self.rows: list[Indexes] = [np.zeros(0, np.int32)]
        self.values: list[Indexes] = [np.zeros(0, np.int32)]
        self.labels: dict[int, str] = {}

    def expressions(self) -> list[pl.Expr]:
        expressions = []
        for name, column in zip(self.names, self.group.columns, strict=True):
            text = column_at(self.table, column)
            if self.group.form is Form.ATTRIBUTES:
                text = pl.lit(f"{column}=") + cells.tidy(text)
            expressions.append(
                text.cast(pl.List(self.dtype) if self.table.is_baskets else self.dtype).alias(name)
            )
        return expressions

    def add(self, batch: pl.DataFrame, start: int) -> None:
        for name in self.names:
            column, rows = batch[name], np.arange(start, start + len(batch), dtype=np.int32)
            if self.table.is_baskets:
                lengths = column.list.len().fill_null(0).to_numpy()
                if lengths.max(initial=0) > limits.MAX_ITEMS_PER_VISIT:
                    limits.check_visit(column[int(lengths.argmax())].n_unique())
                rows = np.repeat(rows, lengths)
                column = column.explode(empty_as_null=False, keep_nulls=False)
            if column.null_count():
                rows, column = rows[column.is_not_null().to_numpy()], column.drop_nulls()
            self.rows.append(rows)
            self.values.append(column.to_physical().to_numpy().view(np.int32))
        if self.has_labels:
            pairs = batch.select(pl.col(self.names[0]).to_physical(), Role.LABEL).drop_nulls()
            self.labels = dict(pairs.unique(self.names[0], keep="first").iter_rows()) | self.labels

    def cells(self) -> Cells:
        texts = self.categories.to_series().fill_null("")
        return Cells(self.group, np.concatenate(self.rows), np.concatenate(self.values), texts, self.labels)


class _FlagCollector(_Collector):
    """A yes stands for its column's name.

    The first column's no is kept as a missing item, which tells a visit with no conditions from an empty row.
    """

    def add(self, batch: pl.DataFrame, start: int) -> None:
        meanings = np.array([self._meaning(text or "") for text in self.categories.to_series()], np.int8)
        for place, name in enumerate(self.names):
            said = np.append(meanings, _BLANK)[batch[name].to_physical().fill_null(len(meanings)).to_numpy()]
            rows = np.flatnonzero(said > (_NO if place else _BLANK)).astype(np.int32)
            numbers = np.array([-1, len(self.names), place, len(self.names) + 1], np.int32)
            self.rows.append(rows + start)
            self.values.append(numbers[said[rows]])

    def _meaning(self, text: str) -> int:
        if (answer := cells.answer(text)) is not None:
            return _YES if answer else _NO
        if not text.strip() or text.strip() in self.group.columns:
            return _BLANK
        return _NO if cells.is_missing(text) else _NEITHER

    def cells(self) -> Cells:
        return replace(super().cells(), texts=pl.Series([*self.group.columns, "-", NO_ANSWER]))


def column_at(table: Table, column: str) -> pl.Expr:
    """By position, because polars takes some names for patterns."""
    return pl.nth(table.columns.index(column))


def described_columns(part: Part) -> dict[str, str]:
    """The columns that describe a row, under their roles."""
    roles = {str(role): column for role, column in part.roles.items() if role is not Role.LABEL}
    return roles | {MEASURED + column: column for column in part.measurements}


def scan(part: Part) -> Scan:
    table = part.table
    described = described_columns(part)
    collectors = [
        (_FlagCollector if group.form is Form.FLAGS else _Collector)(number, group, part)
        for number, group in enumerate(part.items)
    ]
    wanted = described | ({Role.LABEL: part.roles[Role.LABEL]} if Role.LABEL in part.roles else {})
    # Dates, ages and the like have few values, and as categories take a quarter of the room.
    kinds = {
        name: pl.String() if name in _MANY_VALUED else pl.Categorical(pl.Categories.random())
        for name in wanted
    }
    expressions = [column_at(table, column).cast(kinds[name]).alias(name) for name, column in wanted.items()]
    expressions += [expression for collector in collectors for expression in collector.expressions()]
    heads = [pl.DataFrame(schema={name: kinds[name] for name in described})]
    first_rows, run_of_row = [np.zeros(0, np.int32)], [np.zeros(0, np.int32)]
    row_count = run_count = 0
    with table.reading() as frame:
        if OVERFLOW in frame.collect_schema() and not _ends_in_free_text(part):
            expressions.append(pl.col(OVERFLOW))
        size = max(grid.SAMPLE_ROWS, _BATCH_CELLS // max(len(expressions), 4))
        for batch in frame.select(expressions).collect_batches(chunk_size=size):
            limits.check_size(table.name, rows=row_count + len(batch))
            _check_overflow(batch, table, row_count)
            is_start = _run_starts(batch, list(described), row_is_visit=part.row_is_visit)
            starts = np.flatnonzero(is_start).astype(np.int32)
            if described:
                said = batch.select(list(described))
                heads.append(said if len(starts) == len(batch) else said.filter(is_start))
            first_rows.append(starts + row_count)
            run_of_row.append(np.cumsum(is_start, dtype=np.int32) + (run_count - 1))
            for collector in collectors:
                collector.add(batch, row_count)
            row_count, run_count = row_count + len(batch), run_count + len(starts)
    found = [collector.cells() for collector in collectors]
    return Scan(pl.concat(heads), np.concatenate(first_rows), np.concatenate(run_of_row), found)


def _ends_in_free_text(part: Part) -> bool:
    """An unquoted comma in a last column of names shifts nothing that matters."""
    return part.table.columns[-1] == part.roles.get(Role.LABEL)


def _run_starts(batch: pl.DataFrame, described: list[str], *, row_is_visit: bool) -> npt.NDArray[np.bool_]:
    starts = np.full(len(batch), row_is_visit)
    starts[:1] = True
    for name in described:
        if starts.mean() > _SCATTERED:
            return np.ones(len(batch), bool)
        column = batch[name].to_physical()
        starts[1:] |= column[1:].ne_missing(column[:-1]).to_numpy()
    return starts


def _check_overflow(batch: pl.DataFrame, table: Table, start: int) -> None:
    if OVERFLOW in batch and batch[OVERFLOW].null_count() < len(batch):
        overflowing = (batch[OVERFLOW].str.strip_chars() != "").arg_true()
        if len(overflowing):
            raise UnreadableExtractError(
                f"Row {start + overflowing[0] + table.first_row} of {table.name} has more cells than "
                "there are columns. A cell that holds the separator must be in quotation marks."
            )
