"""Finds the files inside folders, zips and gzips, within the limits on size."""

import bz2
import gzip
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import IO, Any

from miner.extracts import limits
from miner.extracts.errors import ExtractTooLargeError, UnreadableExtractError

BLOCK_BYTES = 1 << 22

_ZIP = b"PK\x03\x04"
_DECOMPRESSORS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh91AY": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
_DATA_FILE = re.compile(
    r"(\.(csv|tsv|tab|psv|txt|dat|data|baskets?|xls[xmb]?|ods|parquet|pq|json|ndjson|jsonl|zip|gz|bz2|xz))+$",
    re.IGNORECASE,
)
_PAPERWORK = re.compile(r"(readme|licen[cs]e|terms|notice|changelog|(sha\d*|md5)sums?)\b", re.IGNORECASE)
# A zip of zipped tables is real; anything deeper is not.
_MAX_ZIP_DEPTH = 2


class Scratch(ExitStack):
    """A private folder for unpacked files, which goes when the reading ends."""

    def __init__(self, parent: Path | None = None) -> None:
        super().__init__()
        self._parent = parent
        self._folder: Path | None = None
        self._files = 0

    def new_path(self) -> Path:
        self._folder = self._folder or Path(
            self.enter_context(TemporaryDirectory(prefix="mir-", dir=self._parent))
        )
        self._files += 1
        return self._folder / str(self._files)


@dataclass
class Allowance:
    """How many more bytes an extract may unpack to."""

    left: int

    def spend(self, size: int, name: str) -> None:
        self.left -= size
        if self.left < 0:
            raise ExtractTooLargeError(
                f"{name} unpacks to too much. The limits are {limits.MAX_UNPACKED_BYTES // limits.GIB} GB "
                f"and {limits.MAX_PACKING_RATIO} times the packed size."
            )


@dataclass(frozen=True)
class File:
    """One file of an extract. `path` is set when its bytes lie unpacked on disk."""

    name: str
    opener: Callable[[], AbstractContextManager[IO[bytes]]]
    path: Path | None
    scratch: Scratch
    allowance: Allowance

    @property
    def stem(self) -> str:
        return _DATA_FILE.sub("", PurePosixPath(self.name).name)

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        try:
            with self.opener() as stream:
                yield stream
        except (EOFError, zlib.error, lzma.LZMAError, gzip.BadGzipFile, zipfile.BadZipFile):
            raise UnreadableExtractError(f"{self.name} is damaged or was cut short.") from None
        except OSError as error:
            raise UnreadableExtractError(f"{self.name} cannot be read: {error.strerror or error}.") from None

    def head(self, size: int) -> bytes:
        with self.open() as stream:
            return stream.read(size)

    def on_disk(self) -> Path:
        if self.path:
            return self.path
        path = self.scratch.new_path()
        with self.open() as stream, path.open("wb") as copy:
            while block := stream.read(BLOCK_BYTES):
                self.allowance.spend(len(block), self.name)
                copy.write(block)
        return path


def find_files(paths: Sequence[Path], scratch: Scratch) -> list[File]:
    """The data files under `paths`. Nothing is unpacked until it is read."""
    found = [named for path in dict.fromkeys(map(Path, paths)) for named in _walk(path)]
    size = sum(path.stat().st_size for _, path in found)
    if size > limits.MAX_UPLOAD_BYTES:
        raise ExtractTooLargeError(f"The extract is over {limits.MAX_UPLOAD_BYTES // limits.GIB} GB.")
    harmless = max(limits.HARMLESS_UNPACKED_BYTES, size * limits.MAX_PACKING_RATIO)
    allowance = Allowance(min(harmless, limits.MAX_UNPACKED_BYTES))
    files: list[File] = []
    for name, path in found:
        if len(found) == 1 or not _PAPERWORK.match(path.name):
            files += _unwrap(File(name, partial(_plain, path), path, scratch, allowance), depth=0)
            _check_count(len(files))
    if not files:
        raise UnreadableExtractError("The extract holds no CSV, TSV, xlsx, Parquet or FHIR file.")
    return files


def _walk(path: Path) -> Iterator[tuple[str, Path]]:
    if path.is_dir():
        for inner in sorted(path.rglob("*")):
            name = inner.relative_to(path).as_posix()
            if _is_data(name) and inner.is_file():
                yield name, inner
    elif path.is_file():
        yield path.name, path
    else:
        raise UnreadableExtractError(f"{path} is not a file or a folder.")


def _is_data(name: str) -> bool:
    parts = PurePosixPath(name.replace("\\", "/")).parts
    hidden = any(part.startswith((".", "~$", "__MACOSX")) for part in parts)
    return not hidden and bool(_DATA_FILE.search(name)) and not _PAPERWORK.match(parts[-1])


def _check_count(count: int) -> None:
    if count > limits.MAX_FILES:
        raise ExtractTooLargeError(f"The extract holds over {limits.MAX_FILES:,} files.")


def _unwrap(file: File, depth: int) -> Iterator[File]:
    start = file.head(8)
    for magic, decompress in _DECOMPRESSORS.items():
        if start.startswith(magic):
            file = replace(file, opener=partial(_decompressed, file, decompress), path=None)
            start = file.head(8)
    if not start.startswith(_ZIP):
        yield file
        return
    file = replace(file, path=file.on_disk())
    with file.open():
        archive = file.scratch.enter_context(zipfile.ZipFile(file.on_disk()))
    members = archive.infolist()
    _check_count(len(members))
    # A zip gives no more of a member than the size it declares, so a bomb is refused unread.
    declared = sum(member.file_size for member in members)
    Allowance(file.allowance.left).spend(declared, file.name)
    if {"[Content_Types].xml", "mimetype"} & set(archive.namelist()):
        _check_workbook(file, archive, declared)
        yield file
        return
    if depth == _MAX_ZIP_DEPTH:
        raise ExtractTooLargeError(f"{file.name} is a zip inside two others. Unpack it first.")
    for member in sorted(members, key=lambda member: member.filename):
        if _is_data(member.filename):
            opener = partial(_member, archive, member)
            yield from _unwrap(replace(file, name=member.filename, opener=opener, path=None), depth + 1)


def _check_workbook(file: File, archive: zipfile.ZipFile, size: int) -> None:
    """A sheet takes memory for every cell up to its last, however few are filled."""
    if size > limits.MAX_WORKBOOK_BYTES:
        raise ExtractTooLargeError(f"{file.name} is too large a workbook. Save it as CSV.")
    for member in archive.infolist():
        if member.filename.startswith("xl/worksheets/"):
            sheet = replace(file, opener=partial(_member, archive, member))
            if last := re.search(rb'<dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"', sheet.head(1 << 12)):
                width = sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(last[1][::-1]))
                if width * int(last[2]) > limits.MAX_SHEET_CELLS:
                    raise ExtractTooLargeError(
                        f"A sheet of {file.name} reaches to cell {(last[1] + last[2]).decode()}, and the "
                        f"limit is {limits.MAX_SHEET_CELLS:,} cells. Delete stray cells, or save it as CSV."
                    )


def _plain(path: Path) -> IO[bytes]:
    return path.open("rb")


@contextmanager
def _decompressed(file: File, decompress: Callable[[IO[bytes]], Any]) -> Iterator[IO[bytes]]:
    with file.opener() as packed, decompress(packed) as stream:
        yield stream


def _member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> IO[bytes]:
    try:
        return archive.open(member)
    except RuntimeError:
        raise UnreadableExtractError(
            f"{member.filename} is zipped with a password or an unusual method. Unpack it first."
        ) from None
