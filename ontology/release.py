"""A vocabulary release as plain values, and the one file that stores it."""

import hashlib
import io
import json
import os
import tempfile
import zipfile
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ontology.errors import MirError

FORMAT_VERSION = 1


class UnreadableVocabularyError(MirError):
    """A vocabulary file is not what it should be."""


@dataclass(frozen=True, slots=True)
class Heading:
    """A MeSH descriptor. `terms` are its other names; `types` is empty unless NLM assigned some."""

    id: str
    name: str
    tree_numbers: tuple[str, ...] = ()
    terms: tuple[str, ...] = ()
    see_also: tuple[str, ...] = ()
    types: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Release:
    """`tables` holds further rows by name, such as the Semantic Network's triples."""

    name: str
    headings: Sequence[Heading]
    tables: Mapping[str, Iterable[Sequence[str]]] = field(default_factory=dict)


def pack(release: Release) -> bytes:
    """A zip of tab-separated tables. Equal releases give equal bytes."""
    headings = sorted(release.headings, key=lambda heading: heading.id)
    tables: dict[str, Iterable[Sequence[str]]] = {
        "headings": (
            (h.id, h.name, "|".join(h.tree_numbers), "|".join(h.see_also), "|".join(h.types))
            for h in headings
        ),
        "terms": ((h.id, *h.terms) for h in headings),
        **release.tables,
    }
    texts = {f"{name}.tsv": "".join("\t".join(row) + "\n" for row in rows) for name, rows in tables.items()}
    # The fingerprint covers what tagging depends on, so loading semantic types outdates no index.
    digest = hashlib.sha256(repr([(h.id, h.name, h.tree_numbers, h.terms) for h in headings]).encode())
    about = {"format": FORMAT_VERSION, "release": release.name, "fingerprint": digest.hexdigest()[:16]}
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, text in {"about.json": json.dumps(about), **texts}.items():
            archive.writestr(zipfile.ZipInfo(name), text, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


class PackedRelease:
    """A release held in memory as `pack` made it. Tables are unpacked when asked for."""

    def __init__(self, packed: bytes) -> None:
        self._packed = packed
        try:
            about = json.loads(self._text("about.json") or "")
        except (zipfile.BadZipFile, ValueError) as error:
            message = "The stored vocabulary is damaged. Run `mir load_vocabulary` to replace it."
            raise UnreadableVocabularyError(message) from error
        if about["format"] > FORMAT_VERSION:
            raise UnreadableVocabularyError("The stored vocabulary was written by a newer MIR. Upgrade MIR.")
        self.name: str = about["release"]
        self.fingerprint: str = about["fingerprint"]

    def _text(self, member: str) -> str | None:
        with zipfile.ZipFile(io.BytesIO(self._packed)) as archive:
            return archive.read(member).decode() if member in archive.namelist() else None

    def rows(self, table: str) -> list[list[str]]:
        """No rows when the release lacks the table."""
        return [line.split("\t") for line in (self._text(f"{table}.tsv") or "").split("\n")[:-1]]

    def headings(self) -> list[Heading]:
        rows = zip(self.rows("headings"), self.rows("terms"), strict=True)
        return [
            Heading(concept, name, listed(trees), tuple(terms[1:]), listed(see_also), listed(types))
            for (concept, name, trees, see_also, types), terms in rows
        ]


def listed(cell: str) -> tuple[str, ...]:
    return tuple(cell.split("|")) if cell else ()


def swap_in(path: Path, content: bytes) -> None:
    """Replace a file in one step, so that a reader sees all of the old one or all of the new."""
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".loading-") as scratch:
        draft = Path(scratch) / path.name
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
