"""Finds MeSH concepts in running text: whole words, longest term first.

Text and terms are both reduced to one byte per letter or digit, with flags on the first and last byte of
each word. An Aho-Corasick automaton then matches whole words only, whatever spaces or hyphens part them.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np
from ahocorasick_rs import BytesAhoCorasick, Implementation, MatchKind
from numpy.typing import NDArray

from ontology import spelling, wording
from ontology.vocabulary import Vocabulary

# Rises whenever the same text could get other concepts, so that an index of tagged text can tell it is old.
TAGGER_VERSION = 2

# Longer terms are systematic chemical names, which authors do not write out.
_LONGEST_TERM = 70
# Texts are tagged this many at a time, which keeps the arrays in the processor's cache.
_BATCH = 128

_GAP, _PUNCTUATION, _END_OF_TEXT, _FIRST_LETTER = range(4)
_STARTS_WORD, _ENDS_WORD = 64, 128
_POSSESSIVE = re.compile(rb"'[sS]\b")


def _symbols() -> bytes:
    table = bytearray([_PUNCTUATION]) * 256
    table[0] = _END_OF_TEXT
    for gap in b" \t\r\n-'":
        table[gap] = _GAP
    for symbol, character in enumerate("abcdefghijklmnopqrstuvwxyz0123456789", _FIRST_LETTER):
        table[ord(character)] = table[ord(character.upper())] = symbol
    return bytes(table)


_SYMBOLS = _symbols()


class Mention(NamedTuple):
    """`text[start:end]` names the concept."""

    concept: str
    start: int
    end: int


class _Encoded(NamedTuple):
    ascii: NDArray[np.uint8]
    symbols: bytes
    positions: NDArray[np.intp]  # where in `ascii` each symbol came from


def _encode(texts: Iterable[str]) -> _Encoded:
    joined = "\0".join(spelling.plain(text).replace("\0", " ") for text in texts).encode("ascii")
    joined = _POSSESSIVE.sub(b"  ", joined) + b"\0"
    symbols = np.frombuffer(joined.translate(_SYMBOLS), np.uint8)
    in_word = symbols >= _FIRST_LETTER
    edges = np.diff(in_word, prepend=False)
    flagged = symbols | (edges & in_word).view(np.uint8) * np.uint8(_STARTS_WORD)
    flagged[:-1] |= (edges[1:] & in_word[:-1]).view(np.uint8) * np.uint8(_ENDS_WORD)
    positions = np.flatnonzero(symbols != _GAP)
    return _Encoded(np.frombuffer(joined, np.uint8), flagged[positions].tobytes(), positions)


class Tagger:
    """Safe to share between threads. Give `concepts` to look for those alone, which is quicker to set up."""

    def __init__(self, vocabulary: Vocabulary, concepts: Iterable[str] | None = None) -> None:
        self.vocabulary = vocabulary
        forms = text_forms(vocabulary, vocabulary.ids if concepts is None else list(concepts))
        patterns = _encode(forms).symbols.split(bytes([_END_OF_TEXT]))
        # Where two forms reduce to one pattern, the earlier has the better claim.
        meanings = dict(reversed(list(zip(patterns, forms.items(), strict=False))))
        meanings.pop(b"", None)
        self._concepts = np.array([concept for _, concept in meanings.values()], np.int32)
        self._acronyms = np.array([form.isupper() for form, _ in meanings.values()], np.bool_)
        self._automaton = BytesAhoCorasick(meanings, MatchKind.LeftmostLongest, Implementation.ContiguousNFA)

    def concepts(self, text: str) -> set[str]:
        return {mention.concept for mention in self.mentions(text)}

    def mentions(self, text: str) -> list[Mention]:
        """In order, and never overlapping."""
        ids = self.vocabulary.ids
        concepts, starts, ends = (column.tolist() for column in self._find([text]))
        return [
            Mention(ids[concept], start, end)
            for concept, start, end in zip(concepts, starts, ends, strict=True)
        ]

    def tag_many(self, texts: Sequence[str]) -> tuple[NDArray[np.int64], NDArray[np.int32]]:
        """Text `i` holds the concepts at `indexes[offsets[i]:offsets[i + 1]]`, distinct and ascending."""
        size = len(self.vocabulary)
        pairs = [np.empty(0, np.int64)]
        for first in range(0, len(texts), _BATCH):
            batch = texts[first : first + _BATCH]
            concepts, starts, _ = self._find(batch)
            rows = first + np.searchsorted(np.cumsum([len(text) + 1 for text in batch]), starts, side="right")
            found = np.sort(rows * size + concepts)
            pairs.append(found[np.diff(found, prepend=-1) != 0])
        rows, indexes = np.divmod(np.concatenate(pairs), size)
        return np.searchsorted(rows, np.arange(len(texts) + 1)).astype(np.int64), indexes.astype(np.int32)

    def _find(self, texts: Sequence[str]) -> tuple[NDArray[np.int32], NDArray[np.intp], NDArray[np.intp]]:
        """Concept indexes, with where each starts and ends in the texts laid one character apart."""
        encoded = _encode(texts)
        matches = self._automaton.find_matches_as_indexes(encoded.symbols)
        patterns, first, last = (
            np.fromiter(chain.from_iterable(matches), np.intp, 3 * len(matches)).reshape(-1, 3).T
        )
        starts, ends = encoded.positions[first], encoded.positions[last - 1] + 1
        # An acronym counts only in capitals: AIDS is a disease, and aids are not. Its second letter tells.
        capital = encoded.ascii[encoded.positions[np.minimum(first + 1, last - 1)]] < ord("a")
        concepts = self._concepts[patterns]
        keep = (concepts >= 0) & (capital | ~self._acronyms[patterns])
        return concepts[keep], starts[keep], ends[keep]


@lru_cache(maxsize=2)
def tagger_for(vocabulary: Vocabulary) -> Tagger:
    """A tagger that the whole process shares."""
    return Tagger(vocabulary)


def text_forms(vocabulary: Vocabulary, concepts: Sequence[str]) -> dict[str, int]:
    """Every way to write the concepts, with each one's index. Only acronyms are in capitals.

    Index -1 marks a phrase that only looks as if it named a concept, and hides the words inside it.
    """
    everyday = set(wording.phrases("everyday"))
    forms = dict.fromkeys(wording.phrases("misleading"), -1)
    guesses: dict[str, int] = {}
    for concept in concepts:
        index = vocabulary.index(concept)
        inflects = vocabulary.in_branch(concept, ("A", "C", "D", "E", "F03"))
        for form in _written_forms(vocabulary.terms(concept)):
            if form in everyday:
                continue
            if forms.get(form, -1) < 0:
                forms[form] = index
            if form.islower() and (inflects or " " in form):
                guesses[_other_number(form)] = index
    wanted = set(concepts)
    for phrase, (concept,) in wording.meanings("synonyms", vocabulary):
        if concept in wanted:
            forms.setdefault(phrase, vocabulary.index(concept))
            if phrase.islower():
                guesses[spelling.plural(phrase)] = vocabulary.index(concept)
    for guess, index in guesses.items():
        if len(guess) > 4 and guess not in everyday:
            forms.setdefault(guess, index)
    british = spelling.british("\n".join(forms)).split("\n")
    for form, index in zip(british, list(forms.values()), strict=True):
        forms.setdefault(form, index)
    return forms


def _other_number(form: str) -> str:
    return spelling.singular(form) if form.endswith("s") else spelling.plural(form)


def _written_forms(terms: Sequence[str]) -> Iterator[str]:
    for term in terms:
        if not 3 <= len(term) <= _LONGEST_TERM:
            continue
        if ", " not in term:
            yield term if term.isupper() and term.isalpha() else term.lower()
        elif term is terms[0] or ", Type " in term:
            # Other inverted terms are NLM's rotations of a term that is also listed the right way round.
            yield spelling.uninverted(term).lower()
            if ", Type " in term:
                yield term.lower()
                yield term.lower().replace(",", "")
