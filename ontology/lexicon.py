"""Terms indexed by their words, for matching a label that is not quite any of them."""

import difflib
import math
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property, lru_cache
from itertools import repeat
from typing import NamedTuple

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
# A term may have these though the label does not.
_EMPTY_WORDS = root_words("disease syndrome symptom system tract gland type primary human infection")
# The weight of a word that one concept in 5,000 has.
_UNKNOWN_WEIGHT = 8.5

Concepts = tuple[str, ...]


class Term(NamedTuple):
    """`curated` terms were written to match inside longer titles. An `acronym` only matches whole."""

    text: str
    concepts: Concepts
    curated: bool = False
    acronym: bool = False


class Match(NamedTuple):
    """`covers` is the share of the label that the term accounts for, and `fits` the reverse."""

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
        """With each unknown word replaced by the known ones that it is made of, or is a slip for."""
        unknown = [word for word in words if word not in self._holders]
        return words.difference(unknown).union(*map(self._known_as, unknown)) if unknown else words

    def within(self, words: Words) -> list[Match]:
        """The terms that say nothing beyond the label, unless it is an empty word such as "syndrome"."""
        allowed = words | _EMPTY_WORDS
        filed = (term for word in sorted(words) for term in self._by_rarest_word.get(word, ()))
        return self._matches([term for term in filed if term <= allowed], words)

    def around(self, words: Words) -> list[Match]:
        """The terms that hold all the label's words."""
        fewest = min((self._holders.get(word, []) for word in sorted(words)), key=len, default=[])
        return self._matches([term for term in fewest if words <= term], words)

    def weight(self, words: Words) -> float:
        """The sum of inverse document frequencies over concepts. An unknown word counts as a rare one."""
        return math.fsum(map(self._weights.get, words, repeat(_UNKNOWN_WEIGHT)))

    def _matches(self, terms: list[Words], words: Words) -> list[Match]:
        whole = self.weight(words)
        shared = ((term, self.weight(term & words)) for term in terms)
        return [
            Match(self._by_root_words[term], term, part / whole, part / self.weight(term))
            for term, part in shared
        ]

    def _nearest_known(self, word: str) -> Iterable[str]:
        if len(word) < _SHORTEST_CORRECTED or not word.isalpha():
            return [word]
        parts = compound_parts(word)
        if parts and all(part in self._holders for part in parts):
            return parts
        letters = set(word)
        near = [
            known
            for known in self._by_initials.get(word[:2], ())
            if len(letters.symmetric_difference(known)) <= 2 and _contrast(known) == _contrast(word)
        ]
        if respelt := difflib.get_close_matches(word, near, 1, _SAME_WORD):
            return respelt
        # A compound is a kind of what it ends with: chorioretinopathy, of retinopathy.
        for cut in range(4, len(word) - _SHORTEST_CORRECTED + 1):
            if word[cut:] in self._holders and word[cut - 1] in "oi" and word[:cut] not in _DENIALS:
                return [word[cut:], word[:cut]]
        return [word]

    @cached_property
    def _by_literal_words(self) -> dict[Words, Term]:
        found: dict[Words, Term] = {}
        for term in self._terms:
            found.setdefault(literal_words(term.text), term)
        return found

    @cached_property
    def _by_root_words(self) -> dict[Words, Term]:
        found: dict[Words, Term] = {}
        for term in self._by_literal_words.values():
            if not term.acronym:
                found.setdefault(root_words(term.text), term)
        found.pop(frozenset(), None)
        # Cystitis is also found as "bladder inflammation".
        for words, term in list(found.items()):
            if any(map(compound_parts, words)):
                found.setdefault(frozenset().union(*(compound_parts(w) or [w] for w in words)), term)
        return found

    @cached_property
    def _holders(self) -> dict[str, list[Words]]:
        holders = defaultdict(list)
        for words in self._by_root_words:
            for word in words:
                holders[word].append(words)
        return dict(holders)

    @cached_property
    def _by_rarest_word(self) -> dict[str, list[Words]]:
        filed = defaultdict(list)
        rarity = {word: (word in _EMPTY_WORDS, len(terms), word) for word, terms in self._holders.items()}
        for words in self._by_root_words:
            filed[min(words, key=rarity.__getitem__)].append(words)
        return dict(filed)

    @cached_property
    def _weights(self) -> dict[str, float]:
        terms = self._by_root_words
        total = len({term.concepts for term in terms.values()})
        return {
            word: math.log(1 + total / len({terms[words].concepts for words in holders}))
            for word, holders in self._holders.items()
        }

    @cached_property
    def _by_initials(self) -> dict[str, list[str]]:
        words = defaultdict(list)
        for word in sorted(self._holders):
            words[word[:2]].append(word)
        return dict(words)


def _contrast(word: str) -> str | None:
    return next((start for start in _CONTRASTS if word.startswith(start)), None)
