"""The data dictionary: the words that count in an abstract, and what each one leads to."""

import string
from collections import defaultdict
from collections.abc import Mapping
from functools import cache, lru_cache
from itertools import compress

from nltk.stem.porter import PorterStemmer
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from literature.explanatory import explanatory
from ontology.vocabulary import Vocabulary

_LETTERS_ONLY = bytes(byte if chr(byte) in string.ascii_lowercase else ord(" ") for byte in range(256))
_SHORTEST_WORD = 3
# Words of code titles and of any abstract, which say nothing about one condition.
_GENERAL = """
    abnormal acute analysis assessment associated background based care case cause change chronic classified
    clinical compared complication conclusion condition control data day diagnosis disease disorder effect
    encounter evaluation factor female finding following group health high history human increased level low
    male management measure medical mention method model month new non normal objective outcome patient
    present primary problem rate related report response result review risk secondary significant site
    specified state status study subject symptom syndrome test therapy time treatment trial type unspecified
    use used using week year
    activity addition age content decreased determination development difference form formation function
    general induced mean observed period process production reduced reduction role showed suggest system value
    animal cell composition concentration containing progressive rat severe tissue total
"""
_stem = lru_cache(maxsize=1 << 18)(PorterStemmer(PorterStemmer.MARTIN_EXTENSIONS).stem)
_GENERAL_STEMS = frozenset(map(_stem, _GENERAL.split()))


class Dictionary:
    """Numbers the terms: the stems of the cohort's item names, or else of MeSH's medical headings."""

    def __init__(
        self, vocabulary: Vocabulary, labels: Mapping[str, str], *, own: bool, stemming: bool
    ) -> None:
        self._stemming = stemming
        self._numbers: dict[str, int] = {}
        self.words: list[str] = []
        """For each term, the shortest word that has its stem."""
        names = {
            concept: vocabulary.name(concept) for concept in compress(vocabulary.ids, explanatory(vocabulary))
        }
        words = {word for text in (labels if own else names).values() for word in _words(text)}
        for word in sorted(words - ENGLISH_STOP_WORDS, key=lambda word: (len(word), word)):
            general = len(word) < _SHORTEST_WORD or _stem(word) in _GENERAL_STEMS
            if not general and self._root(word) not in self._numbers:
                self._numbers[self._root(word)] = len(self.words)
                self.words.append(word)
        self._number_of = cache(self._look_up)
        self.headings = self._holders(names)
        """For each term, the descriptors whose name contains it."""
        self.items = self._holders(labels)
        """For each term, the keys of the cohort's items whose name contains it."""
        self.lengths = {concept: len(_words(name)) for concept, name in names.items()}

    def terms(self, text: str) -> set[int]:
        return {number for number in map(self._number_of, _words(text)) if number is not None}

    def _root(self, word: str) -> str:
        return str(_stem(word)) if self._stemming else word

    def _look_up(self, word: str) -> int | None:
        return None if word in ENGLISH_STOP_WORDS else self._numbers.get(self._root(word))

    def _holders(self, names: Mapping[str, str]) -> dict[int, list[str]]:
        holders = defaultdict(list)
        for key, name in names.items():
            for term in self.terms(name):
                holders[term].append(key)
        return dict(holders)


def _words(text: str) -> set[str]:
    return set(text.encode(errors="replace").lower().translate(_LETTERS_ONLY).decode().split())
