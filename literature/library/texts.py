"""Titles, abstracts and headings, in compressed blocks that are written once and never moved."""

import json
import os
import struct
import zlib
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

from literature.citations import Citation, Heading, Term
from literature.library.manifest import damaged

# Larger blocks pack better, but reading one citation unpacks its whole block.
BLOCK = 8
_LENGTH = struct.Struct("<I")


def text_path(folder: Path, number: int) -> Path:
    return folder / f"{number:014x}.text"


class TextWriter:
    def __init__(self, folder: Path) -> None:
        self.number = int.from_bytes(os.urandom(7))
        self._file = text_path(folder, self.number).open("xb")

    def write(self, citations: Sequence[Citation]) -> list[int]:
        """Appends citations and returns their places."""
        places: list[int] = []
        for start in range(0, len(citations), BLOCK):
            lines = [_encode(citation) for citation in citations[start : start + BLOCK]]
            first = self._file.tell() * BLOCK
            places.extend(range(first, first + len(lines)))
            packed = zlib.compress("\n".join(lines).encode(), 1)
            self._file.write(_LENGTH.pack(len(packed)) + packed)
        return places

    def close(self) -> None:
        with self._file:
            self._file.flush()
            os.fsync(self._file.fileno())


def read_texts(folder: Path, addresses: Iterable[tuple[int, int]]) -> Iterator[Citation]:
    """The citation at each (file number, place)."""
    for number, in_file in groupby(addresses, key=lambda address: address[0]):
        with text_path(folder, number).open("rb") as file:
            for offset, in_block in groupby(in_file, key=lambda address: address[1] // BLOCK):
                file.seek(offset)
                try:
                    (length,) = _LENGTH.unpack(file.read(_LENGTH.size))
                    lines = zlib.decompress(file.read(length)).split(b"\n")
                except (struct.error, zlib.error):
                    raise damaged(folder) from None
                for _, place in in_block:
                    yield _decode(lines[place % BLOCK])


def _encode(citation: Citation) -> str:
    headings = [heading[:3] + heading.subheadings for heading in citation.headings]
    fields = [citation.id, citation.pmid, citation.year, citation.title, citation.abstract]
    return json.dumps([*fields, headings, *citation.publication_types])


def _decode(line: bytes) -> Citation:
    citation_id, pmid, year, title, abstract, headings, *types = json.loads(line.decode())
    indexed = tuple(map(_decode_heading, headings))
    return Citation(citation_id, pmid, year, title, abstract, indexed, tuple(map(Term._make, types)))


def _decode_heading(fields: list[Any]) -> Heading:
    heading = Heading(*fields[:3])
    return heading._replace(subheadings=tuple(map(Term._make, fields[3:]))) if fields[3:] else heading
