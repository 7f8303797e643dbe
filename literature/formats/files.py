"""Opens a citation file and picks its reader by content, whatever the file is called."""

import gzip
import io
import re
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO, cast

from lxml.etree import XMLSyntaxError

from literature.citations import Citation, Deletion
from literature.formats.errors import CitationFileError
from literature.formats.json_lines import read_json_lines
from literature.formats.medline import read_medline
from literature.formats.pubmed_xml import read_pubmed_xml

GZIP_MAGIC = b"\x1f\x8b"
HEAD_BYTES = 4096
# The longest line of a real record is an abstract of some tens of kilobytes.
MAX_LINE = 5_000_000
_MEDLINE_FIELD = re.compile(r"^(?:PMID|PMC )- ", re.MULTILINE)


def read_citations(path: Path) -> Iterator[Citation | Deletion]:
    """The records of a file, in order and in flat memory."""
    try:
        with _open(path) as stream:
            yield from _read(stream)
    except CitationFileError as error:
        raise CitationFileError(f"{path.name}: {error}.") from None
    except XMLSyntaxError as error:
        raise CitationFileError(f"{path.name}: the XML is damaged or cut short ({error.msg}).") from None
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise CitationFileError(f"{path.name} is damaged or cut short. Download it again.") from None
    except UnicodeDecodeError:
        raise CitationFileError(f"{path.name} is not UTF-8 text. Save it as UTF-8.") from None
    except OSError as error:
        raise CitationFileError(f"Cannot read {path}: {error.strerror}.") from None


def _open(path: Path) -> IO[bytes]:
    with path.open("rb") as file:
        gzipped = file.read(len(GZIP_MAGIC)) == GZIP_MAGIC
    return cast("IO[bytes]", gzip.open(path)) if gzipped else path.open("rb")


def _read(stream: IO[bytes]) -> Iterator[Citation | Deletion]:
    head = stream.read(HEAD_BYTES).decode("ascii", "ignore").replace("\0", "").lstrip()
    stream.seek(0)
    if head.startswith("<"):
        return read_pubmed_xml(stream)
    if head.startswith("{"):
        return read_json_lines(_lines(stream))
    if _MEDLINE_FIELD.search(head):
        return read_medline(_lines(stream))
    if not head:
        raise CitationFileError("the file is empty")
    raise CitationFileError("this is not PubMed XML, a PubMed-format export (.nbib) or JSON Lines")


def _lines(stream: IO[bytes]) -> Iterator[str]:
    with io.TextIOWrapper(stream, encoding="utf-8-sig") as text:
        while line := text.readline(MAX_LINE):
            if len(line) == MAX_LINE:
                raise CitationFileError(f"a line is longer than the limit of {MAX_LINE:,} characters")
            yield line
