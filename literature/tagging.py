"""A citation's concepts: those its title and abstract name, and the headings its indexers gave it."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from literature.citations import Citation
from literature.mentions import Mentions
from ontology.tagger import TAGGER_VERSION, tagger_for
from ontology.vocabulary import Vocabulary


def tag_citations(citations: Sequence[Citation], vocabulary: Vocabulary) -> Mentions:
    width = len(vocabulary)
    offsets, concepts = tagger_for(vocabulary).tag_many([citation.text for citation in citations])
    in_text = np.repeat(np.arange(len(citations)) * width, np.diff(offsets)) + concepts
    indexed = [
        row * width + index
        for row, citation in enumerate(citations)
        for heading in citation.headings
        if (index := _index_of(vocabulary, heading.id, heading.name)) is not None
    ]
    pairs = np.sort(np.concatenate([in_text, np.array(indexed, np.int64)]))
    rows, found = np.divmod(pairs[np.diff(pairs, prepend=-1) != 0], width)
    ids = [citation.id for citation in citations]
    return Mentions(ids, np.searchsorted(rows, np.arange(len(ids) + 1)), found.astype(np.int32))


def tagging_fingerprint(vocabulary: Vocabulary) -> str:
    """Changes whenever the same citation could get other concepts."""
    return f"{vocabulary.fingerprint}-{TAGGER_VERSION}"


@lru_cache(maxsize=1 << 16)
def _index_of(vocabulary: Vocabulary, descriptor: str | None, name: str) -> int | None:
    concept = descriptor if descriptor in vocabulary else vocabulary.find(name)
    return None if concept is None else vocabulary.index(concept)
