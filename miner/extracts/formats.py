"""Opens each file of an extract as the tables it holds."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import polars as pl

from miner.extracts import grid, limits, tables
from miner.extracts.containers import File
from miner.extracts.delimited import hides_table, open_delimited, open_lines
from miner.extracts.errors import UnreadableExtractError
from miner.extracts.mapping import Layout
from miner.extracts.tables import Table

_PARQUET = b"PAR1"
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def is_json(file: File) -> bool:
    start = b"".join(file.head(256).translate(None, b"\0\xef\xbb\xbf\xff\xfe").split())
    return start.startswith((b'{"', b'[{"'))


def open_tables(files: Sequence[File], layout: Layout | None) -> list[Table]:
    """The tables that hold any rows, each named as shortly as tells it from the others."""
    opened = [table for file in files for table in _tables_in(file, layout)]
    found = [table for table in opened if any(map(any, table.head))]
    if not found:
        fault = "has column names but no rows" if opened else "is empty"
        raise UnreadableExtractError(f"{files[0].name if len(files) == 1 else 'The extract'} {fault}.")
    short = [table.name.rpartition("/")[2] for table in found]
    repeats = Counter(short)
    return [
        replace(table, name=name) if repeats[name] == 1 else table
        for table, name in zip(found, short, strict=True)
    ]


def _tables_in(file: File, layout: Layout | None) -> Iterator[Table]:
    start = file.head(4)
    if start == _PARQUET:
        yield _parquet(file)
    elif start in _WORKBOOKS:
        yield from _sheets(file, layout)
    elif table := open_delimited(file, layout):
        yield table


def _parquet(file: File) -> Table:
    try:
        frame = pl.scan_parquet(file.on_disk(), glob=False)
        limits.check_size(
            file.name, rows=frame.select(pl.len()).collect().item(), columns=len(frame.collect_schema())
        )
        return Table.of_frame(file.name, file.stem, frame)
    except (pl.exceptions.PolarsError, OSError):
        raise UnreadableExtractError(f"{file.name} is damaged or was cut short.") from None


def _sheets(file: File, layout: Layout | None) -> Iterator[Table]:
    import fastexcel

    try:
        workbook = fastexcel.read_excel(file.on_disk().read_bytes())
        load = partial(workbook.load_sheet, header_row=None, skip_rows=0, dtypes="string")
        sheets = {name: load(name).to_polars() for name in workbook.sheet_names}
    except fastexcel.FastExcelError:
        raise UnreadableExtractError(
            f"{file.name} is damaged, has a password, or is not a workbook."
        ) from None
    sheets = {name: sheet for name, sheet in sheets.items() if sheet.height}
    for sheet_name, sheet in sheets.items():
        name, title = (
            (file.name, file.stem) if len(sheets) == 1 else (f"{file.name}#{sheet_name}", sheet_name)
        )
        rows = tables.stripped(sheet.head(grid.SAMPLE_ROWS).rows())
        if hides_table(rows) and (table := open_lines(file, sheet.to_series().fill_null(""), layout)):
            yield replace(table, name=name, title=title)
            continue
        frame = grid.find_frame(rows, name, layout)
        last_cells = (cell.strip() for cell in sheet.to_series().drop_nulls().tail(3))
        footers = [cell for cell in last_cells if grid.FOOTER.fullmatch(cell)]
        body = tables.blank_out(sheet.lazy().slice(frame.start), footers)
        yield tables.framed(name, title, rows, frame, partial(_shaped, body, frame, sheet.width))


def _shaped(cells: pl.LazyFrame, frame: grid.Frame, width: int) -> pl.LazyFrame:
    if frame.columns is None:
        return tables.as_baskets(cells.select(pl.concat_list(pl.all())), frame)
    nothing = pl.lit(None, pl.String)
    return cells.select(
        (pl.nth(place) if place < width else nothing).alias(name) for place, name in enumerate(frame.columns)
    )
