"""Downloads one of NLM's files. A file under its final name is always whole."""

import gzip
import hashlib
import time
import zlib
from collections.abc import Callable
from http import HTTPStatus
from pathlib import Path
from typing import TypeVar

import requests

from ontology.errors import MirError

T = TypeVar("T")
Progress = Callable[[str, int, int | None], object]
"""Is told a file's name, its bytes so far, and its size if that is known."""

ATTEMPTS = 5
BACKOFF_SECONDS = 1.0
TIMEOUT_SECONDS = (10, 60)
BLOCK_BYTES = 1 << 16


class DownloadError(MirError):
    pass


class NotPublishedError(DownloadError):
    """The server has no such file."""


class _TransientError(Exception):
    pass


def read_text(url: str) -> str:
    """A small page: a folder's listing or a checksum."""

    def attempt() -> str:
        with _get(url, {}) as reply:
            return reply.text

    return _retried(url, attempt)


def download(url: str, path: Path, progress: Progress, *, md5: str | None = None) -> Path:
    """Goes on from where an earlier try stopped. A gzip file with no `md5` is checked by its own CRC."""
    partial = path.with_name(f"{path.name}.partial")
    version = path.with_name(f"{path.name}.version")

    def attempt() -> None:
        _receive(url, partial, version, lambda done, total: progress(path.name, done, total))
        if not _is_intact(partial, md5):
            partial.unlink()
            raise _TransientError("its checksum is wrong")

    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        _retried(url, attempt)
        version.unlink(missing_ok=True)
        return partial.replace(path)
    except OSError as error:
        raise DownloadError(f"Cannot write {path}: {error.strerror}.") from None


def md5_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, lambda: hashlib.md5(usedforsecurity=False)).hexdigest()


def _retried(url: str, attempt: Callable[[], T]) -> T:
    for failures in range(ATTEMPTS):
        time.sleep(BACKOFF_SECONDS * failures)
        try:
            return attempt()
        except _TransientError as error:
            cause = str(error)
        except requests.RequestException:
            cause = "the connection failed"
    raise DownloadError(f"Cannot download {url}: {cause}. Run the command again to go on from here.")


def _get(url: str, headers: dict[str, str]) -> requests.Response:
    reply = requests.get(url, headers=headers, stream=True, timeout=TIMEOUT_SECONDS)
    if reply.ok or reply.status_code == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
        return reply
    reply.close()
    if reply.status_code in (HTTPStatus.NOT_FOUND, HTTPStatus.GONE):
        raise NotPublishedError(f"There is no file at {url}.")
    raise _TransientError(f"the server answered with status {reply.status_code}")


def _receive(url: str, partial: Path, version: Path, progress: Callable[[int, int | None], object]) -> None:
    headers = {"Accept-Encoding": "identity"}
    if partial.exists() and version.exists() and (validator := version.read_text()):
        # The server sends the whole file instead if it has changed since.
        headers |= {"Range": f"bytes={partial.stat().st_size}-", "If-Range": validator}
    with _get(url, headers) as reply:
        if reply.status_code == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
            return
        if reply.headers.get("Content-Type", "").startswith("text/html"):
            raise NotPublishedError(f"There is no file at {url}, only a web page.")
        with partial.open("ab" if reply.status_code == HTTPStatus.PARTIAL_CONTENT else "wb") as file:
            version.write_text(reply.headers.get("ETag") or reply.headers.get("Last-Modified", ""))
            length = reply.headers.get("Content-Length", "")
            total = file.tell() + int(length) if length.isdecimal() else None
            for block in reply.iter_content(BLOCK_BYTES):
                file.write(block)
                progress(file.tell(), total)


def _is_intact(path: Path, md5: str | None) -> bool:
    if md5 is not None:
        return md5_of(path) == md5
    with path.open("rb") as file:
        if file.read(2) != b"\x1f\x8b":
            return file.tell() > 0
    try:
        with gzip.open(path) as content:
            while content.read(16 * BLOCK_BYTES):
                pass
    except (EOFError, zlib.error, gzip.BadGzipFile):
        return False
    return True
