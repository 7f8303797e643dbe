"""Adds files to a library. A load becomes visible whole, or not at all."""

import multiprocessing
import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeVar

import numpy as np
from filelock import FileLock, Timeout

from literature.library.chunks import Chunk, live_rows, read_chunks, retag
from literature.library.manifest import Entry, LibraryError, Manifest, read_manifest, write_manifest
from literature.library.parts import Part, Rows
from literature.library.texts import text_path
from literature.tagging import tagging_fingerprint
from ontology.vocabulary import Vocabulary

# Parts are merged up to this size: few enough parts to search, and a merge fits in about 200 MB.
FULL_PART = 200_000
# Long enough for another process to finish indexing a small library again.
LOCK_WAIT_SECONDS = 120

Task = TypeVar("Task")
Result = TypeVar("Result")


@dataclass(frozen=True)
class LoadReport:
    citations: int
    """Records read, including those that replaced an earlier one and those retracted."""
    deletions: int
    retracted: int
    size: int
    """Citations in the library afterwards."""
    reindexed: bool


def load_literature(
    files: Sequence[Path],
    folder: Path,
    vocabulary: Vocabulary,
    *,
    workers: int = 1,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> LoadReport:
    """Applies `files` in order: a later record replaces an earlier one, and a deletion removes it.

    A library indexed with another vocabulary is indexed again first, even if `files` is empty.
    `progress` is told the steps done and their total. More than one worker starts new processes.
    """
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        with FileLock(folder / "library.lock", timeout=LOCK_WAIT_SECONDS):
            try:
                return _load(files, folder, vocabulary, workers, progress)
            finally:
                _sweep(folder)
    except Timeout:
        raise LibraryError("Another load into this library is running. Try again when it ends.") from None
    except BrokenProcessPool:
        raise LibraryError(
            "A reading process was killed, so nothing was loaded. Try fewer workers."
        ) from None
    except OSError as error:
        raise LibraryError(f"Cannot write the library in {folder}: {error.strerror}.") from None


def _load(
    files: Sequence[Path],
    folder: Path,
    vocabulary: Vocabulary,
    workers: int,
    progress: Callable[[int, int], None],
) -> LoadReport:
    manifest = read_manifest(folder)
    fingerprint = tagging_fingerprint(vocabulary)
    stale = list(manifest.entries) if manifest.vocabulary != fingerprint else []
    steps = len(stale) + len(files)
    progress(0, steps)
    for position, entry in enumerate(_in_order(retag, stale, folder, vocabulary, workers)):
        manifest.entries[position] = entry
        progress(position + 1, steps)
    citations = deletions = retracted = 0
    for done, chunks in enumerate(_in_order(read_chunks, files, folder, vocabulary, workers), len(stale) + 1):
        for chunk in chunks:
            _apply(chunk, manifest, folder)
            _merge(manifest, folder, len(vocabulary.ids), at_least=FULL_PART)
            citations += chunk.citations
            deletions += chunk.deletions
            retracted += len(chunk.retracted)
        progress(done, steps)
    if steps:
        _merge(manifest, folder, len(vocabulary.ids), at_least=0)
        manifest.vocabulary = fingerprint
        manifest.generation = os.urandom(8).hex()
        manifest.files.extend(path.name for path in files)
        write_manifest(folder, manifest)
    return LoadReport(citations, deletions, retracted, manifest.size, bool(stale))


def _apply(chunk: Chunk, manifest: Manifest, folder: Path) -> None:
    for entry in manifest.entries:
        entry.dead.update(Part.open(folder / entry.file).find(chunk.touched).tolist())
    manifest.retracted |= chunk.retracted
    if chunk.entry:
        retracted = np.fromiter(manifest.retracted, np.int64)
        chunk.entry.dead.update(Part.open(folder / chunk.entry.file).find(retracted).tolist())
        manifest.entries.append(chunk.entry)
    manifest.entries = [entry for entry in manifest.entries if entry.live]


def _merge(manifest: Manifest, folder: Path, width: int, *, at_least: int) -> None:
    """Joins parts that are under half full, once they hold `at_least` citations between them."""
    group: list[Entry] = []
    rows = 0
    for entry in manifest.entries:
        if entry.live < FULL_PART // 2 and rows < FULL_PART:
            group.append(entry)
            rows += entry.live
    if len(group) < 2 or rows < at_least:
        return
    joined = Rows.join([Part.open(folder / entry.file).take(live_rows(entry)) for entry in group])
    manifest.entries = [entry for entry in manifest.entries if entry not in group]
    manifest.entries.append(Entry(Part.index(joined, width).save(folder), rows))


def _sweep(folder: Path) -> None:
    """Deletes what the committed library does not use, including what a killed load left behind."""
    manifest = read_manifest(folder)
    used = {folder / entry.file for entry in manifest.entries}
    for entry in manifest.entries:
        numbers = np.unique(Part.open(folder / entry.file).text_files[live_rows(entry)])
        used.update(text_path(folder, number) for number in numbers.tolist())
    used.update(folder.glob(f"{manifest.generation}-*.memo*"))
    for path in set(folder.iterdir()) - used:
        if path.suffix in (".part", ".text", ".memo", ".draft"):
            path.unlink(missing_ok=True)


def _in_order(
    work: Callable[[Task, Path, Vocabulary], Result],
    tasks: Sequence[Task],
    folder: Path,
    vocabulary: Vocabulary,
    workers: int,
) -> Iterator[Result]:
    workers = min(workers, len(tasks))
    if workers <= 1:
        yield from (work(task, folder, vocabulary) for task in tasks)
        return
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(workers, context, _adopt, (vocabulary,)) as pool:
        try:
            yield from pool.map(partial(_run, work, folder), tasks)
        finally:
            pool.shutdown(cancel_futures=True)


_adopted: list[Vocabulary] = []


def _adopt(vocabulary: Vocabulary) -> None:
    """Keeps one vocabulary in a worker, so that its tagger is built once."""
    _adopted.append(vocabulary)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _run(work: Callable[[Task, Path, Vocabulary], Result], folder: Path, task: Task) -> Result:
    return work(task, folder, _adopted[0])
