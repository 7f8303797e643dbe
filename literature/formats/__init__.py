"""Readers of citation files: PubMed XML, MEDLINE (.nbib) and JSON Lines, plain or gzipped."""

from literature.formats.errors import CitationFileError
from literature.formats.files import read_citations

__all__ = ["CitationFileError", "read_citations"]
