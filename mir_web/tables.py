"""Writing a frame as a file in which users' text stays text."""

from typing import IO

import polars as pl

LIST_SEPARATOR = "; "
# A spreadsheet runs a cell that starts with one of these as a formula.
FORMULA_START = r"^(\s*[=+\-@]|[\t\r])"


def flatten(frame: pl.DataFrame) -> pl.DataFrame:
    """One value a cell: a list of words is joined, and anything more deeply nested becomes JSON."""

    def flat(name: str, kind: pl.DataType) -> pl.Expr:
        column = pl.col(name)
        if isinstance(kind, pl.List) and not kind.inner.is_nested():
            return column.cast(pl.List(pl.String)).list.join(LIST_SEPARATOR)
        if kind.is_nested():
            wrapped = pl.struct(column.alias("v")).struct.json_encode()
            return wrapped.str.strip_prefix('{"v":').str.strip_suffix("}").alias(name)
        return column.cast(pl.String) if kind in (pl.Categorical, pl.Enum) else column

    return frame.select(flat(name, kind) for name, kind in frame.schema.items())


def write_csv(frame: pl.DataFrame, file: IO[bytes]) -> None:
    flatten(frame).with_columns(pl.col(pl.String).str.replace(FORMULA_START, "'$1")).write_csv(file)


def write_json_lines(frame: pl.DataFrame, file: IO[bytes]) -> None:
    """JSON has no infinity, so an infinite measure is written as null."""
    frame.write_ndjson(file)
