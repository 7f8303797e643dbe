"""Loading NLM's files into a vocabulary folder. All are read before anything stored changes."""

import gzip
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import IO, cast

from filelock import FileLock
from lxml import etree

from ontology import nlm_files
from ontology.nlm_files import Layout
from ontology.release import Heading, Release, UnreadableVocabularyError, pack, swap_in
from ontology.vocabulary import STORED_NAME, Vocabulary, bundled_vocabulary, open_vocabulary

_EXPECTED = (
    "MeSH descriptors (descYYYY.xml or dYYYY.bin), the Semantic Network (sn_current.tgz, SRSTRE2, or SRSTRE1 "
    "with SRDEF), or UMLS files (MRCONSO, MRSTY, MRREL)"
)
_DAMAGE = (
    OSError,
    EOFError,
    UnicodeError,
    zlib.error,
    etree.XMLSyntaxError,
    tarfile.TarError,
    zipfile.BadZipFile,
)
_UMLS = (Layout.MRCONSO, Layout.MRSTY, Layout.MRREL)
# Enough to pass an XML file's prologue.
_OPENING_BYTES = 8192


@dataclass
class _Findings:
    """What the given files held."""

    xml: dict[str, Heading] = field(default_factory=dict)
    ascii: dict[str, Heading] = field(default_factory=dict)
    years: dict[Layout, str] = field(default_factory=dict)
    network: dict[Layout, list[list[str]]] = field(default_factory=dict)
    umls: dict[Layout, Path] = field(default_factory=dict)


def load_vocabulary(
    files: Iterable[Path],
    folder: Path,
    *,
    hierarchy_source: str | None = None,
    progress: Callable[[str], object] = lambda name: None,
) -> Vocabulary:
    """Store what the files hold, and keep whatever they do not replace.

    A full MeSH release replaces the headings; a few records update theirs. MeSH ASCII gives only semantic
    types once XML is loaded, since it is the older of the two. `hierarchy_source` keeps one source's rows of
    MRREL, such as SNOMEDCT_US. `progress` is told each file's name.
    """
    found = _Findings()
    for path in _each_file(files):
        progress(path.name)
        try:
            _read(path, found)
        except (*_DAMAGE, UnreadableVocabularyError) as error:
            raise UnreadableVocabularyError(
                f"Cannot load {path.name}: {error}. Nothing was changed."
            ) from error
    if not (found.xml or found.ascii or found.network or found.umls):
        raise UnreadableVocabularyError(f"The files hold no vocabulary. Give {_EXPECTED}.")
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / ".lock"):
        release = _merge(_starting_point(folder), found)
        if found.umls:
            from ontology.umls import with_umls

            release = with_umls(release, found.umls, folder, hierarchy_source)
        swap_in(folder / STORED_NAME, pack(release))
    return open_vocabulary(folder)


def _each_file(paths: Iterable[Path]) -> Iterator[Path]:
    """A folder stands for the vocabulary files in it."""
    for path in paths:
        if path.is_dir():
            yield from (file for file in sorted(path.iterdir()) if file.is_file() and _holds_vocabulary(file))
        else:
            yield path


def _holds_vocabulary(path: Path) -> bool:
    try:
        return any(nlm_files.layout_of(member.read(_OPENING_BYTES)) for _, member in _members(path))
    except _DAMAGE:
        return True  # Reading it in earnest will report the damage.


def _members(path: Path) -> Iterator[tuple[str, IO[bytes]]]:
    """The file's content, unpacked, or that of each file in an archive."""
    with path.open("rb") as file:
        magic = file.read(2)
        file.seek(0)
        if magic == b"PK":
            with zipfile.ZipFile(file) as archive:
                yield from ((name, archive.open(name)) for name in archive.namelist())
            return
        content = cast(IO[bytes], gzip.GzipFile(fileobj=file)) if magic == b"\x1f\x8b" else file
        is_tar = content.read(262).endswith(b"ustar")
        content.seek(0)
        if not is_tar:
            yield path.name, content
            return
        with tarfile.open(fileobj=content) as tar:
            yield from (
                (entry.name, member) for entry in tar if entry.isfile() and (member := tar.extractfile(entry))
            )


def _read(path: Path, found: _Findings) -> None:
    recognised = False
    for name, member in _members(path):
        layout = nlm_files.layout_of(member.read(_OPENING_BYTES))
        member.seek(0)
        if layout is None:
            continue
        recognised = True
        if layout in _UMLS:
            if name != path.name:
                raise UnreadableVocabularyError(f"unpack it, and give {Path(name).name} itself")
            found.umls[layout] = path
        elif layout is Layout.MESH_XML:
            found.xml |= {heading.id: heading for heading in nlm_files.read_mesh_xml(member)}
        elif layout is Layout.MESH_ASCII:
            found.ascii |= {heading.id: heading for heading in nlm_files.read_mesh_ascii(member)}
        else:
            found.network[layout] = nlm_files.read_network_rows(member)
        if year := re.search(r"(?<!\d)(19|20)\d\d(?!\d)", name):
            found.years[layout] = year[0]
    # The Network's other files are harmless company for the two that are read.
    if not recognised and path.name not in {"SRSTR", "SRFIL", "SRFLD", "SU", "SemGroups.txt"}:
        raise UnreadableVocabularyError(f"it is none of {_EXPECTED}")


def _starting_point(folder: Path) -> Vocabulary:
    try:
        return open_vocabulary(folder)
    except UnreadableVocabularyError as error:
        if error.__cause__ is None:  # Whole, but from a newer MIR: not ours to overwrite.
            raise
        return bundled_vocabulary()


def _merge(current: Vocabulary, found: _Findings) -> Release:
    headings = {heading.id: heading for heading in current.packed.headings()}
    types = {concept: heading.types for concept, heading in headings.items()}
    types |= {h.id: h.types for h in (*found.xml.values(), *found.ascii.values()) if h.types}
    origin = current.packed.rows("origin")
    name = current.release
    layout, given = (Layout.MESH_XML, found.xml) if found.xml else (Layout.MESH_ASCII, found.ascii)
    if given and (layout is Layout.MESH_XML or origin != [[Layout.MESH_XML.name]]):
        if 2 * len(given) >= len(headings):
            headings, origin = given, [[layout.name]]
            name = f"MeSH {found.years.get(layout, '(undated)')}"
        else:
            headings |= given
            name = name.removesuffix(", amended") + ", amended"
    tables = {
        "origin": origin,
        "network": _triples(found.network) or current.packed.rows("network"),
        "crosswalk": current.packed.rows("crosswalk"),
    }
    return Release(name, [replace(h, types=types.get(h.id, ())) for h in headings.values()], tables)


def _triples(files: dict[Layout, list[list[str]]]) -> Sequence[Sequence[str]]:
    if Layout.NETWORK_BY_NAME in files or not files:
        return files.get(Layout.NETWORK_BY_NAME, [])
    names = {row_id: name for _, row_id, name in files.get(Layout.NETWORK_DEFINITIONS, [])}
    rows = files.get(Layout.NETWORK_BY_ID)
    if not rows or any(part not in names for row in rows for part in row):
        raise UnreadableVocabularyError("Give SRSTRE1 and SRDEF together, or SRSTRE2. Nothing was changed.")
    return [[names[part] for part in row] for row in rows]
