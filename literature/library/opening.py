"""Opens the committed state of a library, once per process and state."""

from functools import lru_cache
from pathlib import Path

from literature.library.manifest import MANIFEST, LibraryError, Manifest, read_manifest
from literature.library.parts import Part
from literature.library.source import Library
from literature.tagging import tagging_fingerprint
from ontology.vocabulary import Vocabulary

# About a minute's work. A larger library is indexed again only when its owner asks.
REINDEX_ON_OPENING = 500_000


def open_library(folder: Path, vocabulary: Vocabulary) -> Library:
    """The library as it stands now. Later loads do not change the object returned."""
    try:
        status = (folder / MANIFEST).stat()
    except FileNotFoundError:
        raise _empty() from None
    return _open(folder, vocabulary, (status.st_ino, status.st_mtime_ns))


@lru_cache(maxsize=2)
def _open(folder: Path, vocabulary: Vocabulary, _state: tuple[int, int]) -> Library:
    manifest = _indexed_with(folder, vocabulary)
    try:
        parts = [Part.open(folder / entry.file) for entry in manifest.entries]
    except LibraryError:
        # A load that ended just now has deleted the parts it merged.
        if read_manifest(folder).generation != manifest.generation:
            return open_library(folder, vocabulary)
        raise
    dead = [entry.dead for entry in manifest.entries]
    return Library.of("library", parts, dead, vocabulary, folder=folder, generation=manifest.generation)


def _indexed_with(folder: Path, vocabulary: Vocabulary) -> Manifest:
    manifest = read_manifest(folder)
    if not manifest.size:
        raise _empty()
    if manifest.vocabulary == tagging_fingerprint(vocabulary):
        return manifest
    if manifest.size > REINDEX_ON_OPENING:
        raise LibraryError(
            "The vocabulary has changed since the library was indexed. "
            "Run `mir load_literature` with no file to index it again."
        )
    from literature.library.loading import load_literature

    load_literature([], folder, vocabulary)
    return read_manifest(folder)


def _empty() -> LibraryError:
    return LibraryError("The library is empty. Add citations with `mir load_literature FILE...`.")
