"""Terms indexed by their words, for matching a label that is not quite any of them."""

import difflib
import math
from collections.abc import Iterable
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ontology.phrases import Words, compound_parts, literal_words, root_words

# A misspelt word is read as a known one when they are this alike: one slip in seven letters.
_SAME_WORD = 0.85
# Short words that differ by a letter are different words: ileum, ilium.
_SHORTEST_CORRECTED = 6
# Beginnings that make a word another's opposite or neighbour, however alike the rest is.
_CONTRASTS = (
    "hyper",
    "hypo",
    "micro",
    "macro",
    "intra",
    "inter",
    "extra",
    "urethr",
    "ureter",
    "hemat",
    "hepat",
)
# Beginnings that deny what follows, or make it something else.
_DENIALS = ("non", "anti", "pseudo", "un", "dys", "hyper", "hypo", "para", "pre", "post", "peri", "a")

Concepts = tuple[str, ...]


class Term(NamedTuple):
    """`curated` terms were written to match inside longer titles. An `acronym` only matches as a whole label."""

    text: str
    concepts: Concepts
    curated: bool = False
    acronym: bool = False


class Match(NamedTuple):
    """`covers` is the share of the label that the term accounts for, and `fits` the reverse, by word weight."""

    term: Term
    words: Words
    covers: float
    fits: float


class Lexicon:
    """Where terms have the same words, the one given first wins."""

    def __init__(self, terms: Iterable[Term]) -> None:
        self._terms = list(terms)
        self._known_as = lru_cache(maxsize=1 << 16)(self._nearest_known)

    def literal(self, text: str) -> Term | None:
        return self._by_literal_words.get(literal_words(text))

    def by_roots(self, words: Words) -> Term | None:
        return self._by_root_words.get(words)

    def understood(self, words: Words) -> Words:
        """With each unknown word replaced, where it can be, by the known ones that it is made of or a slip for."""
        return frozenset().union(
            *([word] if word in self._postings else self._known_as(word) for word in words)
        )

    def matches(self, words: Words, least_fit: float) -> list[Match]:
        """The terms that hold all the label's words, or have at least this share of their own in it."""
        known = sorted(word for word in words if word in self._postings)
        if not known:
            return []
        postings = [self._postings[word] for word in known]
        weights = np.repeat([self._weights[word] for word in known], [len(rows) for rows in postings])
        rows, places = np.unique(np.concatenate(postings), return_inverse=True)
        shared = np.bincount(places, weights)
        fits = (shared / self._term_weights[rows]).round(6)
        covers = (shared / self.weight(words)).round(6)
        kept = (fits >= least_fit) | (covers == 1)
        found = zip(rows[kept].tolist(), covers[kept].tolist(), fits[kept].tolist(), strict=True)
        return [Match(self._rows[row][1], self._rows[row][0], cover, fit) for row, cover, fit in found]

    def weight(self, words: Words) -> float:
        """The sum of inverse document frequencies over concepts. An unknown word counts as a rare one."""
        rare = math.log(2 + len(self._rows) / 8)
        return math.fsum(self._weights.get(word, rare) for word in words)

    def _nearest_known(self, word: str) -> Iterable[str]:
        if len(word) < _SHORTEST_CORRECTED or not word.isalpha():
            return [word]
        parts = compound_parts(word)
        if parts and parts <= self._postings.keys():
            return parts
        near = (known for known in self._by_initial.get(word[0], ()) if abs(len(known) - len(word)) <= 2)
        candidates = [
            known for known in near if known[1:2] in word[1:3] and _contrast(known) == _contrast(word)
        ]
        if respelt := difflib.get_close_matches(word, candidates, 1, _SAME_WORD):
            return respelt
        # A compound is a kind of what it ends with: chorioretinopathy, of retinopathy.
        for cut in range(4, len(word) - _SHORTEST_CORRECTED + 1):
            if word[cut:] in self._postings and word[cut - 1] in "oi" and word[:cut] not in _DENIALS:
                return [word[cut:], word[:cut]]
        return [word]

    @cached_property
    def _by_literal_words(self) -> dict[Words, Term]:
        return {literal_words(term.text): term for term in reversed(self._terms)}

    @cached_property
    def _by_root_words(self) -> dict[Words, Term]:
        found: dict[Words, Term] = {}
        for term in self._terms:
            if not term.acronym:
                found.setdefault(root_words(term.text), term)
        found.pop(frozenset(), None)
        # Cystitis is also found as "bladder inflammation".
        for words, term in list(found.items()):
            if any(map(compound_parts, words)):
                found.setdefault(frozenset().union(*(compound_parts(w) or [w] for w in words)), term)
        return found

    @cached_property
    def _rows(self) -> list[tuple[Words, Term]]:
        return list(self._by_root_words.items())

    @cached_property
    def _postings(self) -> dict[str, NDArray[np.int32]]:
        rows: dict[str, list[int]] = {}
        for row, (words, _) in enumerate(self._rows):
            for word in words:
                rows.setdefault(word, []).append(row)
        return {word: np.array(found, np.int32) for word, found in rows.items()}

    @cached_property
    def _weights(self) -> dict[str, float]:
        concepts = [term.concepts for _, term in self._rows]
        total = len(set(concepts))
        return {
            word: math.log(1 + total / len({concepts[row] for row in rows.tolist()}))
            for word, rows in self._postings.items()
        }

    @cached_property
    def _term_weights(self) -> NDArray[np.float64]:
        return np.array([math.fsum(map(self._weights.__getitem__, words)) for words, _ in self._rows])

    @cached_property
    def _by_initial(self) -> dict[str, list[str]]:
        words: dict[str, list[str]] = {}
        for word in self._postings:
            words.setdefault(word[0], []).append(word)
        return words


def _contrast(word: str) -> str | None:
    return next((start for start in _CONTRASTS if word.startswith(start)), None)
