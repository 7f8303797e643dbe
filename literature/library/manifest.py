"""The one file that says what a library holds. Replacing it is what makes a load visible."""

import base64
import json
import os
from dataclasses import dataclass, field
from pathlib import Path

from pyroaring import BitMap

from ontology.errors import MirError

FORMAT = 1
MANIFEST = "library.json"


class LibraryError(MirError):
    """The library is missing, damaged, busy or made for another vocabulary."""


@dataclass
class Entry:
    """A part file, and its rows that a later record has replaced or deleted."""

    file: str
    rows: int
    dead: BitMap = field(default_factory=BitMap)

    @property
    def live(self) -> int:
        return self.rows - len(self.dead)


@dataclass
class Manifest:
    vocabulary: str = ""
    """The fingerprint of the vocabulary and tagger that indexed the parts."""
    generation: str = ""
    entries: list[Entry] = field(default_factory=list)
    retracted: set[int] = field(default_factory=set)
    """Keys that stay out even if a later file, which knows nothing of the retraction, holds them."""
    files: list[str] = field(default_factory=list)

    @property
    def size(self) -> int:
        return sum(entry.live for entry in self.entries)


def read_manifest(folder: Path) -> Manifest:
    """The library as last committed; an empty one if nothing has been loaded."""
    try:
        stored = json.loads((folder / MANIFEST).read_bytes())
        if stored["format"] != FORMAT:
            raise LibraryError(f"The library in {folder} was made by a newer MIR. Upgrade MIR to open it.")
        entries = [
            Entry(part["file"], part["rows"], BitMap.deserialize(base64.b64decode(part["dead"])))
            for part in stored["parts"]
        ]
        retracted = set(stored["retracted"])
        return Manifest(stored["vocabulary"], stored["generation"], entries, retracted, stored["files"])
    except FileNotFoundError:
        return Manifest()
    except (ValueError, KeyError, TypeError):
        raise damaged(folder) from None


def write_manifest(folder: Path, manifest: Manifest) -> None:
    stored = {
        "format": FORMAT,
        "vocabulary": manifest.vocabulary,
        "generation": manifest.generation,
        "parts": [
            {
                "file": entry.file,
                "rows": entry.rows,
                "dead": base64.b64encode(entry.dead.serialize()).decode(),
            }
            for entry in manifest.entries
        ],
        "retracted": sorted(manifest.retracted),
        "files": manifest.files,
    }
    replace_file(folder / MANIFEST, json.dumps(stored).encode())


def replace_file(path: Path, content: bytes) -> None:
    """Writes a file so that a reader, or a restart after a crash, sees the old one or the new one."""
    draft = path.with_name(f"{path.name}.{os.urandom(8).hex()}.draft")
    with draft.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)


def damaged(folder: Path) -> LibraryError:
    return LibraryError(f"The library in {folder} is damaged. Restore it, or delete it and load it again.")


def library_size(folder: Path) -> int:
    """The number of citations in a library; 0 if there is none."""
    return read_manifest(folder).size


def loaded_files(folder: Path) -> list[str]:
    """The names of the files loaded so far, oldest first."""
    return read_manifest(folder).files
