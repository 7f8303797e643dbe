"""An ontology's parent-child graph: MeSH's, or one that a licensed user loaded from the UMLS."""

import io
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ontology.release import UnreadableVocabularyError, swap_in
from ontology.vocabulary import Vocabulary

STORED_NAME = "hierarchy.npz"
FORMAT_VERSION = 1


@dataclass(frozen=True, eq=False)
class Hierarchy:
    """Synonyms are one node, whose first term is its name. Each row of `edges` is a child and its parent.

    `mesh` gives each node's MeSH concept, or "" where it has none.
    """

    name: str
    ids: Sequence[str]
    terms: Sequence[Sequence[str]]
    mesh: Sequence[str]
    edges: NDArray[np.int32]

    def __len__(self) -> int:
        return len(self.ids)

    def index(self, concept: str) -> int | None:
        """The node with this id, or the one for this MeSH concept."""
        return self._positions.get(concept)

    def find(self, text: str) -> int | None:
        """The node with this id, name or synonym, in any letter case."""
        node = self.index(text.strip().upper())
        return self._by_term.get(" ".join(text.lower().split())) if node is None else node

    @cached_property
    def inverted(self) -> "Hierarchy":
        """With every edge turned round, so that importance flows from broader to narrower."""
        return replace(self, edges=self.edges[:, ::-1])

    @cached_property
    def _by_term(self) -> dict[str, int]:
        synonyms = {term.lower(): node for node, terms in enumerate(self.terms) for term in terms[1:]}
        return synonyms | {terms[0].lower(): node for node, terms in enumerate(self.terms)}

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {key: node for keys in (self.mesh, self.ids) for node, key in enumerate(keys) if key}


@lru_cache(maxsize=2)
def mesh_hierarchy(vocabulary: Vocabulary) -> Hierarchy:
    ids = vocabulary.ids
    edges = [
        (child, vocabulary.index(parent))
        for child, id_ in enumerate(ids)
        for parent in vocabulary.parents(id_)
    ]
    terms = [vocabulary.terms(concept) for concept in ids]
    return Hierarchy(vocabulary.release, ids, terms, ids, np.array(edges, np.int32).reshape(-1, 2))


def open_hierarchy(vocabulary: Vocabulary, folder: Path | None = None) -> Hierarchy:
    """The hierarchy loaded into this folder, else the vocabulary's own."""
    if folder is None or not (folder / STORED_NAME).exists():
        return mesh_hierarchy(vocabulary)
    status = (folder / STORED_NAME).stat()
    return _stored(folder / STORED_NAME, (status.st_ino, status.st_mtime_ns))


def store_hierarchy(hierarchy: Hierarchy, folder: Path) -> None:
    nodes = zip(hierarchy.ids, hierarchy.mesh, hierarchy.terms, strict=True)
    lines = [hierarchy.name, *("|".join((node, mesh, *terms)) for node, mesh, terms in nodes)]
    text = np.frombuffer("\n".join(lines).encode(), np.uint8)
    packed = io.BytesIO()
    np.savez_compressed(packed, format=FORMAT_VERSION, nodes=text, edges=hierarchy.edges)
    swap_in(folder / STORED_NAME, packed.getvalue())


@lru_cache(maxsize=1)
def _stored(path: Path, _identity: tuple[int, int]) -> Hierarchy:
    with np.load(path) as arrays:
        if arrays["format"] > FORMAT_VERSION:
            raise UnreadableVocabularyError("The stored hierarchy was written by a newer MIR. Upgrade MIR.")
        name, *lines = arrays["nodes"].tobytes().decode().split("\n")
        rows = [line.split("|") for line in lines]
        ids, mesh = [row[0] for row in rows], [row[1] for row in rows]
        return Hierarchy(name, ids, [row[2:] for row in rows], mesh, arrays["edges"])
