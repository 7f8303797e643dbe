"""The tagged MEDLINE format, which PubMed saves as "PubMed" text and as .nbib."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from literature.citations import Citation, Term
from literature.formats.errors import CitationFileError
from literature.formats.fields import first_year, parse_heading, parse_pmid

_FIELD = re.compile(r"(?=.{4}-)([A-Z]{2,4}) *-(.*)")
_IDENTIFIERS = ("PMID", "PMC")
# This format carries no ids, so the retraction type is known by its name.
_RETRACTED_TYPE = "retracted publication"

Record = dict[str, list[list[str]]]


def read_medline(lines: Iterable[str]) -> Iterator[Citation]:
    for number, record in _records(lines):
        try:
            yield _citation({tag: [" ".join(parts).strip() for parts in record[tag]] for tag in record})
        except CitationFileError as error:
            raise CitationFileError(f"the record at line {number}: {error}") from None


def _records(lines: Iterable[str]) -> Iterator[tuple[int, Record]]:
    """Each record with its first line. Joined exports may lack the blank line between records."""
    record: Record = defaultdict(list)
    parts: list[str] = []
    start, after_blank = 0, False
    for number, raw in enumerate(lines, start=1):
        line = raw.lstrip("\ufeff")
        if not line.strip():
            after_blank = True
            continue
        if field := _FIELD.match(line):
            tag = field[1]
            if record and tag in _IDENTIFIERS and (tag in record or _opens_record(tag, record, after_blank)):
                yield start, record
                record = defaultdict(list)
            if not record:
                start = number
            parts = [field[2].strip()]
            record[tag].append(parts)
        else:
            parts.append(line.strip())
        after_blank = False
    if record:
        yield start, record


def _opens_record(tag: str, record: Record, after_blank: bool) -> bool:
    """Only a record from PubMed Central puts `PMC` first, and `PMID` straight after."""
    if tag == "PMID":
        return len(record) > 1
    return after_blank and "SO" in record


def _citation(fields: dict[str, list[str]]) -> Citation:
    def first(*tags: str) -> str:
        return next((fields[tag][0] for tag in tags if tag in fields and fields[tag][0]), "")

    if not first(*_IDENTIFIERS):
        raise CitationFileError("it has no PMID")
    pmid = parse_pmid(first("PMID")) if first("PMID") else None
    types = fields.get("PT", [])
    return Citation(
        id=first("PMC") if pmid is None else str(pmid),
        pmid=pmid,
        year=first_year(first("CTDT", "DP")),
        title=first("TI", "BTI", "TT"),
        abstract=" ".join(fields.get("AB", [])).strip(),
        headings=tuple(map(parse_heading, fields.get("MH", []))),
        publication_types=tuple(Term(None, name) for name in types),
        retracted="RIN" in fields or any(name.casefold() == _RETRACTED_TYPE for name in types),
    )
