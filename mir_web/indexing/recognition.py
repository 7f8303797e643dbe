"""Tells files of citations from extracts of medical records by their content, and reads either."""

import gzip
import re
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from miner.extracts.errors import InvalidMappingError, UnreadableExtractError
from miner.extracts.mapping import CITATION_FIELDS, Mapping
from miner.options import flag
from mir_web.home import current_vocabulary

if TYPE_CHECKING:
    from miner.extracts import Reading

# Room for the first record of JSON Lines, whose headings may follow its abstract.
HEAD_BYTES = 1 << 14
_START = re.compile(
    r"""<[^\0]*?<(?:PubmedArticle|PubmedBookArticle|BookDocument)|<Pubmed
      | (?:[^\n]*\n){0,5}?(?:PMID-\ |PMC\ -\ PMC)\d+\s*\n
      | \{[^\n]*"(?i:mesh)"\s*:""",
    re.VERBOSE,
)
_IN_FOLDERS = ("*.xml", "*.xml.gz", "*.nbib")


def read_files(paths: Sequence[Path], mapping: Mapping, *, scratch: Path | None = None) -> "Reading":
    if files := citation_files(paths, mapping):
        from mir_web.indexing.documents import read_citation_files

        return read_citation_files(files, mapping, current_vocabulary())
    from miner.extracts import read_extract

    return read_extract(paths, mapping, vocabulary=current_vocabulary, scratch=scratch)


def describe_files(paths: Sequence[Path], *, scratch: Path | None = None) -> list[dict[str, Any]]:
    """The tables and their columns. Citations have none."""
    from miner.extracts import describe_extract

    return [] if citation_files(paths) else describe_extract(paths, scratch=scratch)


def citation_files(paths: Sequence[Path], mapping: Mapping | None = None) -> list[Path]:
    """The files of citations that `paths` name, in order, or none if they are an extract."""
    kinds = {path: _citations_in(path) for path in paths}
    files = [file for found in kinds.values() for file in found]
    if files and (others := [path.name for path, found in kinds.items() if not found]):
        raise UnreadableExtractError(
            f"{files[0].name} holds citations, and {others[0]} does not. Read them apart."
        )
    for name, value in (mapping.to_dict() if mapping else {}).items():
        if value and (name in CITATION_FIELDS) != bool(files):
            kind = "medical records, and these are citations" if files else "PubMed XML or .nbib files"
            raise InvalidMappingError(f"The mapping's {name} ({flag(name)}) is for {kind}.")
    return files


def _citations_in(path: Path) -> list[Path]:
    files = sorted(file for each in _IN_FOLDERS for file in path.glob(each)) if path.is_dir() else [path]
    return [file for file in files if _START.match(_head(file))]


def _head(path: Path) -> str:
    """Empty for a file that cannot be read, about which the reader of extracts has more to say."""
    try:
        with path.open("rb") as file:
            packed = file.peek().startswith(b"\x1f\x8b")
            head = (gzip.GzipFile(fileobj=file) if packed else file).read(HEAD_BYTES)
    except (OSError, EOFError, zlib.error):
        return ""
    return head.decode("ascii", "ignore").replace("\0", "").lstrip()
