"""Fields that every citation format spells alike."""

import re

from literature.citations import Heading, Term
from literature.formats.errors import CitationFileError

_YEAR = re.compile(r"(?<!\d)(?:1[6-9]|2[01])\d\d(?!\d)")
_PMID = re.compile(r"[0-9]{1,9}")


def first_year(date: str) -> int | None:
    """The first year of a free-text date such as `1998 Dec-1999 Jan` or `Winter 2001`."""
    found = _YEAR.search(date)
    return int(found[0]) if found else None


def parse_pmid(text: str) -> int:
    if not _PMID.fullmatch(text.strip()):
        raise CitationFileError(f"{text[:40]!r} is not a PMID")
    return int(text)


def parse_heading(text: str) -> Heading:
    """A heading in MEDLINE's notation: `Brain Ischemia/diagnosis/*surgery`."""
    name, *subheadings = (part.strip() for part in text.split("/"))
    return Heading(
        None,
        name.strip("*"),
        "*" in name,
        tuple(Term(None, part.strip("*"), "*" in part) for part in subheadings if part),
    )
