"""Terms indexed by their words, for matching a label that is not quite any of them."""

import difflib
import math
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ontology.phrases import Words, literal_words, root_words

# A misspelt word is read as a known one when they are this alike: one slip in ten letters.
_SAME_WORD = 0.88
# Short words that differ by a letter are different words: ileum, ilium.
_SHORTEST_CORRECTED = 7
# Beginnings that turn a word into its opposite or its neighbour, however alike the rest is.
_CONTRASTS = ("hyper", "hypo", "micro", "macro", "intra", "inter", "extra", "ureth", "ureter")

Concepts = tuple[str, ...]


class Match(NamedTuple):
    """`covers` is the share of the label that the term accounts for, and `fits` the reverse, by word weight."""

    concepts: Concepts
    words: Words
    covers: float
    fits: float


class Lexicon:
    """Where terms have the same words, the one given first wins."""

    def __init__(self, terms: Iterable[tuple[str, Concepts]]) -> None:
        self._terms = list(terms)

    def literal(self, text: str) -> Concepts | None:
        return self._by_literal_words.get(literal_words(text))

    def by_roots(self, words: Words) -> Concepts | None:
        return self._by_root_words.get(words)

    def corrected(self, words: Words) -> Words:
        """With each unknown word replaced by the known word that it is a misspelling of, if any."""
        return frozenset(word if word in self._postings else self._respelt(word) for word in words)

    def matches(self, words: Words, least_fit: float) -> list[Match]:
        """The terms that share words with the label, and have at least this much of their weight in it."""
        known = sorted(word for word in words if word in self._postings)
        if not known:
            return []
        postings = [self._postings[word] for word in known]
        weights = np.repeat([self.weight(word) for word in known], [len(rows) for rows in postings])
        rows, places = np.unique(np.concatenate(postings), return_inverse=True)
        shared = np.bincount(places, weights)
        fits = (shared / self._term_weights[rows]).round(6)
        total = sum(map(self.weight, sorted(words)))
        kept = fits >= least_fit
        found = zip(rows[kept].tolist(), shared[kept].tolist(), fits[kept].tolist(), strict=True)
        return [Match(self._rows[row][1], self._rows[row][0], part / total, fit) for row, part, fit in found]

    def weight(self, word: str) -> float:
        """Inverse document frequency over concepts. An unknown word weighs as a rare one does."""
        return self._weights.get(word) or math.log(1 + len(self._rows) / 8)

    def _respelt(self, word: str) -> str:
        if len(word) < _SHORTEST_CORRECTED or not word.isalpha():
            return word
        near = (known for known in self._by_initials.get(word[:2], ()) if abs(len(known) - len(word)) <= 1)
        candidates = [known for known in near if _contrast(known) == _contrast(word)]
        return next(iter(difflib.get_close_matches(word, candidates, 1, _SAME_WORD)), word)

    @cached_property
    def _by_literal_words(self) -> dict[Words, Concepts]:
        return {literal_words(term): concepts for term, concepts in reversed(self._terms)}

    @cached_property
    def _by_root_words(self) -> dict[Words, Concepts]:
        found: dict[Words, Concepts] = {}
        for term, concepts in self._terms:
            found.setdefault(root_words(term), concepts)
        found.pop(frozenset(), None)
        return found

    @cached_property
    def _rows(self) -> list[tuple[Words, Concepts]]:
        return list(self._by_root_words.items())

    @cached_property
    def _postings(self) -> dict[str, np.ndarray]:
        rows: dict[str, list[int]] = {}
        for row, (words, _) in enumerate(self._rows):
            for word in words:
                rows.setdefault(word, []).append(row)
        return {word: np.array(found, np.int32) for word, found in rows.items()}

    @cached_property
    def _weights(self) -> dict[str, float]:
        concepts = [concepts for _, concepts in self._rows]
        total = len(set(concepts))
        return {
            word: math.log(1 + total / len({concepts[row] for row in rows.tolist()}))
            for word, rows in self._postings.items()
        }

    @cached_property
    def _term_weights(self) -> np.ndarray:
        return np.array([sum(map(self._weights.__getitem__, words)) for words, _ in self._rows])

    @cached_property
    def _by_initials(self) -> dict[str, list[str]]:
        words: dict[str, list[str]] = {}
        for word in self._postings:
            words.setdefault(word[:2], []).append(word)
        return words


def _contrast(word: str) -> str | None:
    return next((start for start in _CONTRASTS if word.startswith(start)), None)
