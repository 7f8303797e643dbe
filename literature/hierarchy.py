"""MeSH's trees as arrays of vocabulary indices."""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from literature.mentions import Indices
from ontology.vocabulary import Vocabulary


class Hierarchy:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self.subtree = lru_cache(maxsize=None)(self._subtree)
        self.lineage = lru_cache(maxsize=None)(self._lineage)

    def positions(self, concepts: Iterable[str]) -> Indices:
        """Each concept's index, or -1 if the vocabulary lacks it."""
        vocabulary = self._vocabulary
        return np.array([vocabulary.index(each) if each in vocabulary else -1 for each in concepts], np.int64)

    def outside_lineage(self, concept: str) -> NDArray[np.bool_]:
        """By vocabulary index, whether a heading is neither the concept nor above or below it."""
        outside = np.ones(len(self._vocabulary), np.bool_)
        outside[self.lineage(concept)] = False
        return outside

    def _subtree(self, concept: str) -> Indices:
        """A concept and its narrower headings."""
        if concept not in self._vocabulary:
            return self.positions([])
        return np.sort(self.positions([concept, *self._vocabulary.descendants(concept)]))

    def _lineage(self, concept: str) -> Indices:
        """A concept with its narrower and its broader headings."""
        return np.union1d(self.subtree(concept), self.positions(self._vocabulary.ancestors(concept)))


@lru_cache(maxsize=2)
def hierarchy_of(vocabulary: Vocabulary) -> Hierarchy:
    return Hierarchy(vocabulary)
