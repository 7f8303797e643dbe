"""Text files: CSV and its relatives, and baskets."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import islice
from pathlib import Path

import polars as pl

from miner.extracts import grid, tables
from miner.extracts.containers import BLOCK_BYTES, File
from miner.extracts.errors import UnreadableExtractError
from miner.extracts.mapping import Layout
from miner.extracts.tables import OVERFLOW, Table
from ontology.decoding import encoding_of

_HEAD_BYTES = 1 << 20
_TAIL_BYTES = 1 << 12
# Small enough to stay in the cache while it is searched several times.
_SURVEY_BYTES = 1 << 18
_LONE_RETURN = re.compile(rb"\r[^\n]")
_SPACE = " "
# In order of preference: a comma may also be part of a name or a number.
_SEPARATORS = ("\t", ";", "|", ",")
_LONGEST_CELL = 1 << 26


@dataclass(frozen=True)
class _Dialect:
    separator: str
    quoted: bool

    def rows(self, lines: io.TextIOBase, *, strict: bool = False) -> Iterator[list[str]]:
        csv.field_size_limit(_LONGEST_CELL)
        quote = '"' if self.quoted else None
        source = (line.strip() for line in lines) if self.separator == _SPACE else lines
        return csv.reader(
            source, delimiter=self.separator, skipinitialspace=True, quotechar=quote, strict=strict
        )


def open_delimited(file: File, layout: Layout | None) -> Table | None:
    """None for a file with nothing in it."""
    head = file.head(_HEAD_BYTES)
    encoding = _encoding(head, file.name)
    text = _plain_lines(head.decode(encoding, errors="replace"))
    if len(head) == _HEAD_BYTES and "\n" in text:
        text = text[: text.rindex("\n")]
    if not text.strip():
        return None
    dialect = _dialect(text)
    rows = tables.stripped(list(islice(dialect.rows(io.StringIO(text)), grid.SAMPLE_ROWS)))
    if text.lstrip().startswith('"') and hides_table(rows):
        with file.on_disk().open(encoding=encoding, errors="replace", newline="") as lines:
            return open_lines(file, ("".join(row).lstrip("\ufeff") for row in dialect.rows(lines)), layout)
    frame = grid.find_frame(rows, file.name, layout)
    if frame.columns and frame.start == 1 and _has_row_names(text, rows):
        frame = grid.Frame(1, ("row_name", *frame.columns[: len(rows[0])]))
    path = cache(partial(_plain_copy, file, dialect, frame, rows))
    scan = cache(lambda: _scan(path(), dialect, frame))
    return tables.framed(file.name, file.stem, rows, frame, scan, lambda: _fault(path(), dialect))


def hides_table(rows: grid.Rows) -> bool:
    """A spreadsheet that expects another separator puts each whole line of a CSV file in one cell."""
    if any(any(row[1:]) for row in rows):
        return False
    lines = [row[0] for row in rows if row]
    return any(grid.named_header([line.split(mark) for line in lines])[0] > 1 for mark in _SEPARATORS)


def open_lines(file: File, lines: Iterable[str], layout: Layout | None) -> Table | None:
    """Read `lines` in place of what the file holds."""
    path = file.scratch.new_path()
    with path.open("w", encoding="utf-8") as out:
        out.writelines(f"{line}\n" for line in lines)
    return open_delimited(replace(file, opener=lambda: path.open("rb"), path=path), layout)


def _has_row_names(text: str, rows: grid.Rows) -> bool:
    """R's `write.table` begins each row with its quoted number, and gives that column no name."""
    return bool(re.match(r'".*\n"\d+"', text)) and all(
        len(row) == len(rows[0]) + 1 for row in rows[1:] if row
    )


def _encoding(sample: bytes, name: str) -> str:
    if found := encoding_of(sample):
        return found
    raise UnreadableExtractError(f"{name} is not text, xlsx or Parquet. Save it as CSV in UTF-8.")


def _dialect(text: str) -> _Dialect:
    lines = [line for line in text.split("\n", 200)[:200] if line.strip()]
    top = "\n".join(lines)
    found: dict[str, tuple[int, float]] = {}
    for separator in (*_SEPARATORS, _SPACE):
        if separator in top:
            rows = tables.stripped(list(_Dialect(separator, quoted=True).rows(io.StringIO(top))))
            if separator == _SPACE and (found or len(set(map(len, rows))) > 1):
                break
            found[separator] = grid.named_header(rows)[0], sum(len(row) > 1 for row in rows) / len(rows)
    most_names = max((named for named, _ in found.values()), default=0)
    shares = {separator: share for separator, (named, share) in found.items() if named == most_names}
    # A title may hold a comma where the baskets below it hold only spaces.
    least = max(max(shares.values(), default=0) / 2, 0 if most_names else min(0.2, 2 / len(lines)))
    separator = next((each for each, share in shares.items() if share >= least), "")
    if not separator:
        separator = "," if grid.named_header([[line.strip()] for line in lines])[0] else _SPACE
    # Tab-separated dumps seldom quote, and then a cell may begin with a quotation mark.
    stray = separator == "\t" and re.search(r'(^|\t)"[^"\t\n]*"[^"\t\n]', text, re.MULTILINE)
    return _Dialect(separator, quoted=not stray)


def _plain_copy(file: File, dialect: _Dialect, frame: grid.Frame, rows: grid.Rows) -> Path:
    """The file as polars needs it: UTF-8, with regular line ends and quoting. Most files already are."""
    path = file.on_disk()
    sample, odd_lines, has_quotes = _survey(path)
    encoding = (
        _encoding(file.head(_HEAD_BYTES) if b"\0" in sample else sample, file.name) if sample else "ascii"
    )
    if odd_lines or encoding not in ("ascii", "utf-8", "utf-8-sig"):
        copy = file.scratch.new_path()
        with path.open(encoding=encoding, errors="replace", newline="") as source, copy.open("wb") as out:
            while text := source.read(BLOCK_BYTES) + source.readline():
                out.write(_plain_lines(text).encode())
        path = copy
    if frame.columns is None:
        is_regular = not any("\n" in cell for row in rows for cell in row)
    else:
        is_regular = dialect.separator != _SPACE and not (has_quotes and _has_inner_quotes(path, dialect))
    return path if is_regular else _requoted(path, file, dialect, as_lines=frame.columns is None)


def _survey(path: Path) -> tuple[bytes, bool, bool]:
    """The first stretch that is not ASCII, and whether there are odd line ends or any quotation marks."""
    sample, before, odd_lines, has_quotes = b"", b"", False, False
    with path.open("rb") as stream:
        while block := stream.read(_SURVEY_BYTES):
            if not sample and (b"\0" in block or not block.isascii()):
                block += stream.readline(_SURVEY_BYTES)
                sample = before[before.rfind(b"\n") + 1 :] + block
            odd_lines = odd_lines or b"\0" in block or (b"\r" in block and bool(_LONE_RETURN.search(block)))
            has_quotes = has_quotes or b'"' in block
            before = block
    return sample, odd_lines, has_quotes


def _plain_lines(text: str) -> str:
    return re.sub(r"\r+\n?", "\n", text.replace("\0", "")).removeprefix("\ufeff")


def _lines(path: Path, skip: int = 0) -> pl.LazyFrame:
    return pl.scan_csv(
        path,
        has_header=False,
        separator="\0",
        quote_char=None,
        schema={"line": pl.String},
        skip_lines=skip,
        encoding="utf8-lossy",
        raise_if_empty=False,
        glob=False,
    )


def _has_inner_quotes(path: Path, dialect: _Dialect) -> bool:
    """Whether some cell has a quotation mark but does not begin with one, as 5'10" has."""
    mark = f"[{dialect.separator}]"
    plain = f'[^"{dialect.separator}]'
    inner = pl.col("line").str.contains(rf'^(?:(?:"(?:[^"]|"")*"|{plain}*){mark})*{plain}+"')
    return dialect.quoted and bool(_lines(path).select(inner.any()).collect(engine="streaming").item())


def _requoted(path: Path, file: File, dialect: _Dialect, *, as_lines: bool) -> Path:
    copy = file.scratch.new_path()
    with (
        path.open(encoding="utf-8-sig", errors="replace") as source,
        copy.open("w", encoding="utf-8", newline="") as out,
    ):
        rows = dialect.rows(source, strict=True)
        if as_lines:
            rows = ([cell.replace("\n", " ") for cell in row] for row in rows)
        try:
            csv.writer(out, delimiter=dialect.separator, lineterminator="\n").writerows(rows)
        except csv.Error:
            raise UnreadableExtractError(f"{file.name} cannot be read: {_fault(path, dialect)}.") from None
    return copy


def _scan(path: Path, dialect: _Dialect, frame: grid.Frame) -> pl.LazyFrame:
    footers = _footers(path, dialect)
    if frame.columns is None:
        return tables.as_baskets(_split(_lines(path, frame.start), dialect, footers), frame)
    cells = pl.scan_csv(
        path,
        has_header=False,
        separator=dialect.separator,
        quote_char='"' if dialect.quoted else None,
        schema=dict.fromkeys((*frame.columns, OVERFLOW), pl.String),
        skip_rows=frame.start,
        encoding="utf8-lossy",
        truncate_ragged_lines=True,
        missing_columns="insert",
        extra_columns="ignore",
        raise_if_empty=False,
        glob=False,
    )
    return tables.blank_out(cells, footers)


def _split(lines: pl.LazyFrame, dialect: _Dialect, footers: list[str]) -> pl.LazyFrame:
    line = pl.col("line")
    for footer in footers:
        lines = lines.select(pl.when(~line.str.starts_with(footer)).then(line))
    quoted = line.str.contains('"', literal=True)
    mark = dialect.separator
    quoted_cells = (
        pl.when(quoted).then(line + mark).str.extract_all(rf'(?: *"(?:[^"]|"")*" *|[^{mark}]*)[{mark}]')
    )
    quoted_cells = quoted_cells.list.eval(pl.element().str.strip_suffix(mark))
    plain_cells = line.str.split(dialect.separator)
    has_quotes = lines.select(quoted.any()).collect().item()
    return lines.select(pl.coalesce(quoted_cells, plain_cells) if has_quotes else plain_cells)


def _footers(path: Path, dialect: _Dialect) -> list[str]:
    """The first cells of rows below the data, such as a total."""
    with path.open("rb") as stream:
        stream.seek(max(0, path.stat().st_size - _TAIL_BYTES))
        lines = [line for line in stream.read().decode(errors="replace").splitlines() if line.strip()][-3:]
    firsts = (line.split(dialect.separator)[0].strip('" ') for line in lines)
    return [first for first in firsts if grid.FOOTER.fullmatch(first)]


def _fault(path: Path, dialect: _Dialect) -> str:
    number = 1
    with path.open(encoding="utf-8", errors="replace") as lines:
        try:
            for _ in dialect.rows(lines, strict=True):
                number += 1
        except csv.Error:
            return f"row {number} has a quotation mark that is not closed where the cell ends"
    return "it is damaged"
