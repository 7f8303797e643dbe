"""One citation a line: `id` or `pmid`, and any of `year`, `title`, `abstract`, `mesh` and `retracted`."""

import json
from collections.abc import Iterable, Iterator
from functools import lru_cache

from literature.citations import Citation, Heading
from literature.formats.errors import CitationFileError
from literature.formats.fields import first_year, parse_heading, parse_pmid

_heading = lru_cache(maxsize=1 << 16)(parse_heading)


def read_json_lines(lines: Iterable[str]) -> Iterator[Citation]:
    for number, line in enumerate(lines, start=1):
        if line.isspace():
            continue
        try:
            yield _citation(json.loads(line))
        except (ValueError, RecursionError):
            raise CitationFileError(f"line {number} is not one whole JSON object") from None
        except CitationFileError as error:
            raise CitationFileError(f"line {number}: {error}") from None


def _citation(record: object) -> Citation:
    if not isinstance(record, dict):
        raise CitationFileError("expected a JSON object")
    fields = {key.lower(): value for key, value in record.items() if value not in (None, "")}
    pmid = parse_pmid(_as_written(fields["pmid"])) if "pmid" in fields else None
    if pmid is None and "id" not in fields:
        raise CitationFileError("a citation needs an `id` or a `pmid`")
    if not isinstance(retracted := fields.get("retracted", False), bool):
        raise CitationFileError("`retracted` must be true or false")
    return Citation(
        id=_as_written(fields["id"] if pmid is None else pmid),
        pmid=pmid,
        year=_year(fields.get("year")),
        title=_text(fields, "title"),
        abstract=_text(fields, "abstract"),
        headings=_headings(fields.get("mesh", [])),
        retracted=retracted,
    )


def _as_written(value: object) -> str:
    """A data frame with a missing value writes its whole numbers as `1999.0`."""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _year(value: object) -> int | None:
    if value is None:
        return None
    if (year := first_year(str(value))) is None:
        raise CitationFileError(f"{str(value)[:40]!r} is not a year")
    return year


def _text(fields: dict[str, object], name: str) -> str:
    if not isinstance(value := fields.get(name, ""), str):
        raise CitationFileError(f"`{name}` must be text")
    return value


def _headings(names: object) -> tuple[Heading, ...]:
    if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
        raise CitationFileError("`mesh` must be a list of heading names")
    return tuple(map(_heading, names))
