"""A part: some citations in key order, indexed from citation to concepts and back."""

import hashlib
import mmap
import os
from collections.abc import Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, BinaryIO, Self

import numpy as np
from numpy.typing import NDArray

from literature.library.manifest import damaged
from literature.mentions import Indices, invert, offsets_of, take_rows

UNDATED = 0
_ALIGNMENT = 64
_PER_ROW = ("keys", "names", "years", "text_files", "text_places")


def key_of(citation_id: str) -> int:
    """A PMID is its own key. Any other id gets a negative 63-bit hash."""
    if citation_id.isascii() and citation_id.isdigit() and len(citation_id) < 19 and citation_id[0] != "0":
        return int(citation_id)
    digest = hashlib.blake2b(citation_id.encode(errors="replace"), digest_size=8).digest()
    return -1 - (int.from_bytes(digest) >> 1)


@dataclass(frozen=True, eq=False)
class Rows:
    """Citations as columns."""

    keys: NDArray[np.int64]
    names: NDArray[np.bytes_]
    """The id of a citation that has no PMID."""
    years: NDArray[np.uint16]
    text_files: NDArray[np.int64]
    text_places: NDArray[np.int64]
    offsets: Indices
    concepts: Indices

    def __len__(self) -> int:
        return len(self.keys)

    def take(self, rows: Indices) -> "Rows":
        columns = {name: getattr(self, name)[rows] for name in _PER_ROW}
        offsets, concepts = take_rows(self.offsets, self.concepts, rows)
        return Rows(**columns, offsets=offsets, concepts=concepts)

    @staticmethod
    def join(pieces: Sequence["Rows"]) -> "Rows":
        columns = {name: np.concatenate([getattr(piece, name) for piece in pieces]) for name in _PER_ROW}
        lengths = np.concatenate([np.diff(piece.offsets) for piece in pieces])
        concepts = np.concatenate([piece.concepts for piece in pieces])
        return Rows(**columns, offsets=offsets_of(lengths), concepts=concepts)


@dataclass(frozen=True, eq=False)
class Part(Rows):
    posting_offsets: Indices
    postings: Indices
    """For each concept in turn, the rows that mention it."""

    @classmethod
    def index(cls, rows: Rows, width: int) -> Self:
        """Sorts rows with distinct keys and inverts them, for a vocabulary of `width` concepts."""
        rows = rows.take(np.argsort(rows.keys))
        concepts = rows.concepts.astype(np.min_scalar_type(width))
        posting_offsets, postings = invert(rows.offsets, concepts, width)
        return cls(**vars(rows) | {"concepts": concepts}, posting_offsets=posting_offsets, postings=postings)

    @classmethod
    def open(cls, path: Path) -> Self:
        """Maps the file, which stays readable even if a later load deletes it."""
        try:
            with path.open("rb") as file:
                content = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
                return cls(*(_next_array(file, content) for _ in fields(cls)))
        except (FileNotFoundError, ValueError):
            raise damaged(path.parent) from None

    def save(self, folder: Path) -> str:
        """Writes the arrays one after another in NumPy's format, and returns the new file's name."""
        name = f"{os.urandom(8).hex()}.part"
        with (folder / name).open("wb") as file:
            for field in fields(self):
                file.write(bytes(-file.tell() % _ALIGNMENT))
                np.lib.format.write_array(file, getattr(self, field.name), version=(1, 0))
            file.flush()
            os.fsync(file.fileno())
        return name

    def find(self, keys: NDArray[np.int64]) -> Indices:
        """The rows of those keys that this part holds."""
        rows = np.minimum(np.searchsorted(self.keys, keys), len(self) - 1)
        return np.compress(self.keys[rows] == keys, rows)

    def id_of(self, row: int) -> str:
        key = self.keys.item(row)
        return str(key) if key > 0 else str(self.names.item(row).decode())


def _next_array(file: BinaryIO, content: mmap.mmap) -> NDArray[Any]:
    np.lib.format.read_magic(file)
    (length,), _, dtype = np.lib.format.read_array_header_1_0(file)
    array = np.frombuffer(content, dtype, length, file.tell())
    end = file.tell() + array.nbytes
    file.seek(end + -end % _ALIGNMENT)
    return array
