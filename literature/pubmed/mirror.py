"""Keeps a library in step with PubMed's baseline and update files."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from literature.library import LoadReport, load_literature, loaded_files
from ontology.transfer import DownloadError, Progress, download, md5_of, read_text
from ontology.vocabulary import Vocabulary

FILES_URL = "https://ftp.ncbi.nlm.nih.gov/pubmed/"
# About 600 MB on disk at a time, and minutes of work to lose if the machine stops.
FILES_PER_LOAD = 20

_UNFINISHED = "mirror-unfinished"
_FILE_NAME = re.compile(r"\bpubmed\d\dn\d{4}\.xml\.gz")
_MD5 = re.compile(r"\b[0-9a-f]{32}\b")


@dataclass(frozen=True, slots=True)
class BulkFile:
    name: str
    url: str

    @property
    def in_baseline(self) -> bool:
        return self.url.endswith(f"/baseline/{self.name}")


def is_unfinished(library: Path) -> bool:
    """Whether a baseline is part loaded. Files come in PMID order, so recent papers are then missing."""
    return (library / _UNFINISHED).exists()


def pending_files(library: Path) -> list[BulkFile]:
    """The published files from the first that the library lacks.

    A later record replaces an earlier one, so a file counts only if it was loaded after all before it.
    """
    base = (os.environ.get("MIR_PUBMED_FILES_URL") or FILES_URL).rstrip("/")
    baseline, updates = _listed(f"{base}/baseline/"), _listed(f"{base}/updatefiles/")
    if not baseline:
        raise DownloadError(f"{base}/baseline/ lists no PubMed files.")
    # While NLM turns the year over, the two folders can belong to different releases.
    release = baseline[-1].name.partition("n")[0]
    published = [file for file in (*baseline, *updates) if file.name.startswith(release)]
    done = 0
    for name in loaded_files(library):
        if done < len(published) and name == published[done].name:
            done += 1
    return published[done:]


def mirror(
    pending: Sequence[BulkFile],
    library: Path,
    downloads: Path,
    vocabulary: Vocabulary,
    *,
    limit: int | None = None,
    workers: int,
    progress: Progress,
) -> Iterator[tuple[int, LoadReport]]:
    """Loads up to `limit` files a group at a time, each group whole, and gives the files done after each."""
    files = pending[:limit]
    baseline = sum(file.in_baseline for file in pending)
    if baseline:
        library.mkdir(mode=0o700, parents=True, exist_ok=True)
        (library / _UNFINISHED).touch()
    for start in range(0, len(files), FILES_PER_LOAD):
        paths = [_fetch(file, downloads, progress) for file in files[start : start + FILES_PER_LOAD]]
        report = load_literature(paths, library, vocabulary, workers=workers)
        for path in paths:
            path.unlink()
        if start + len(paths) >= baseline:
            (library / _UNFINISHED).unlink(missing_ok=True)
        yield start + len(paths), report


def _listed(url: str) -> list[BulkFile]:
    return [BulkFile(name, url + name) for name in sorted(set(_FILE_NAME.findall(read_text(url))))]


def _fetch(file: BulkFile, folder: Path, progress: Progress) -> Path:
    checksum = _MD5.search(read_text(f"{file.url}.md5"))
    if checksum is None:
        raise DownloadError(
            f"{file.url}.md5 holds no checksum. NLM may be replacing the file; try again later."
        )
    path = folder / file.name
    if path.exists() and md5_of(path) == checksum[0]:
        return path
    return download(file.url, path, progress, md5=checksum[0])
