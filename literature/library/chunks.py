"""Turns one citation file into parts. Nothing here touches the manifest, so files are read in parallel."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from literature.citations import Citation, Deletion
from literature.formats import read_citations
from literature.library.manifest import Entry, LibraryError
from literature.library.parts import UNDATED, Part, Rows, key_of
from literature.library.texts import TextWriter, read_texts
from literature.tagging import tag_citations
from ontology.vocabulary import Vocabulary

# Records held as Python objects at once, and records between two writes to disk.
BATCH = 512
CHUNK = 50_000
# Ids are kept in a column as wide as the longest. A DOI or an address fits.
MAX_ID_BYTES = 200


@dataclass(frozen=True)
class Chunk:
    """A run of records. `touched` holds every key it adds, deletes or retracts."""

    entry: Entry | None
    touched: NDArray[np.int64]
    retracted: set[int]
    citations: int
    deletions: int


def read_chunks(path: Path, folder: Path, vocabulary: Vocabulary) -> list[Chunk]:
    records = read_citations(path)
    return [_chunk(chain([first], islice(records, CHUNK - 1)), folder, vocabulary) for first in records]


def _chunk(records: Iterator[Citation | Deletion], folder: Path, vocabulary: Vocabulary) -> Chunk:
    latest: dict[int, int | None] = {}
    retracted: set[int] = set()
    pieces: list[Rows] = []
    stored = citations = deletions = 0
    with closing(TextWriter(folder)) as texts:
        while batch := list(islice(records, BATCH)):
            kept: list[Citation] = []
            for record in batch:
                key = key_of(record.id)
                latest[key] = None
                if isinstance(record, Deletion):
                    deletions += 1
                    continue
                citations += 1
                if record.retracted:
                    retracted.add(key)
                else:
                    latest[key] = stored + len(kept)
                    kept.append(record)
            stored += len(kept)
            pieces.append(rows_of(kept, vocabulary, texts.number, texts.write(kept)))
    entry = None
    if rows := [row for row in latest.values() if row is not None]:
        part = Part.index(Rows.join(pieces).take(np.array(rows)), len(vocabulary.ids))
        entry = Entry(part.save(folder), len(part))
    return Chunk(entry, np.array(sorted(latest), np.int64), retracted, citations, deletions)


def rows_of(
    citations: Sequence[Citation], vocabulary: Vocabulary, text_file: int, places: Sequence[int]
) -> Rows:
    keys = [key_of(citation.id) for citation in citations]
    names = [
        b"" if key > 0 else c.id.encode(errors="replace") for key, c in zip(keys, citations, strict=True)
    ]
    if any(len(name) > MAX_ID_BYTES for name in names):
        raise LibraryError(f"A citation's id is longer than the limit of {MAX_ID_BYTES} characters.")
    mentions = tag_citations(citations, vocabulary)
    return Rows(
        keys=np.array(keys, np.int64),
        names=np.array(names, np.bytes_),
        years=np.array([citation.year or UNDATED for citation in citations], np.uint16),
        text_files=np.full(len(keys), text_file, np.int64),
        text_places=np.array(places, np.int64),
        offsets=mentions.offsets,
        concepts=mentions.concepts,
    )


def retag(entry: Entry, folder: Path, vocabulary: Vocabulary) -> Entry:
    """A part's live rows, indexed again from their stored text."""
    part = Part.open(folder / entry.file)
    live = live_rows(entry)
    live = live[np.lexsort((part.text_places[live], part.text_files[live]))]
    pieces = []
    for start in range(0, len(live), BATCH):
        rows = part.take(live[start : start + BATCH])
        addresses = zip(rows.text_files.tolist(), rows.text_places.tolist(), strict=True)
        mentions = tag_citations(list(read_texts(folder, addresses)), vocabulary)
        pieces.append(replace(rows, offsets=mentions.offsets, concepts=mentions.concepts))
    return Entry(Part.index(Rows.join(pieces), len(vocabulary.ids)).save(folder), len(live))


def live_rows(entry: Entry) -> NDArray[np.int64]:
    return np.asarray(entry.dead.flip(0, entry.rows).to_array(), np.int64)
