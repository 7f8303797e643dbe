"""Texts as their words and the MeSH concepts that they name, with the headings above those."""

from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import NamedTuple, Self

import numpy as np
import polars as pl
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.preprocessing import normalize

from miner.notes.corpus import (
    Corpus,
    Counts,
    Texts,
    count_pairs,
    count_words,
    inverse_frequencies,
    required,
    tf_idf,
)
from miner.notes.words import TextTransformer
from ontology.tagger import tagger_for
from ontology.vocabulary import Vocabulary, bundled_vocabulary

# The first sentence is an abstract's title, or a note's complaint or diagnosis.
_OPENING = r"(?s)^(.{0,20}.{0,280}?(?:[.?!]\s|\n|$)|.{0,300})"
# Long enough for a root such as "nephr" or "cardi".
_FRAGMENT = 5
# A word hints at a heading when this share of the conditions that have it in a term lie under that heading.
_HINTING_SHARE = 0.4


def _lists(rows: Iterable[list[str]]) -> Counts:
    return Counts.of_lists(pl.Series(list(rows), dtype=pl.List(pl.String)))


def _words(corpus: Corpus, _vocabulary: Vocabulary) -> Counts:
    return corpus.counts(count_words)


def _pairs(corpus: Corpus, _vocabulary: Vocabulary) -> Counts:
    return corpus.counts(count_pairs)


def _fragments(corpus: Corpus, _vocabulary: Vocabulary) -> Counts:
    words = corpus.counts(count_words)
    padded = (f" {word} " for word in words.terms.tolist())
    pieces = (
        [word[at : at + _FRAGMENT] for at in range(max(1, len(word) - _FRAGMENT + 1))] for word in padded
    )
    return words.rewritten(_lists(pieces))


def _count_mentions(corpus: Corpus, vocabulary: Vocabulary) -> Counts:
    tagger = tagger_for(vocabulary)
    return _lists([mention.concept for mention in tagger.mentions(text)] for text in corpus)


def _lineages(concepts: Iterable[str], vocabulary: Vocabulary, wanted: Callable[[str], bool]) -> Counts:
    return _lists([each, *vocabulary.ancestors(each)] if wanted(each) else [] for each in concepts)


def _concepts(corpus: Corpus, vocabulary: Vocabulary) -> Counts:
    named = corpus.counts(_count_mentions, vocabulary)
    return named.rewritten(_lineages(named.terms.tolist(), vocabulary, bool))


def _conditions(corpus: Corpus, vocabulary: Vocabulary) -> Counts:
    named = corpus.counts(_count_mentions, vocabulary)
    return named.rewritten(_lineages(named.terms.tolist(), vocabulary, vocabulary.is_condition))


def _hints(corpus: Corpus, vocabulary: Vocabulary) -> Counts:
    """A word such as "renal" names no condition, but it hints at Kidney Diseases."""
    words, hinted = _hinting_words(vocabulary)
    return Counts(words, corpus.counts(count_words).of(words)).rewritten(hinted)


@lru_cache(maxsize=2)
def _hinting_words(vocabulary: Vocabulary) -> tuple[np.ndarray, Counts]:
    conditions = list(filter(vocabulary.is_condition, vocabulary.ids))
    words = count_words(Corpus.of(" ".join(vocabulary.terms(each)) for each in conditions))
    headings, above = _lineages(conditions, vocabulary, bool)
    shares = normalize(words.matrix.sign().T.tocsr(), "l1") @ above
    return words.terms, Counts(headings, (shares >= _HINTING_SHARE).astype(np.float64))


class _Block(NamedTuple):
    counter: Callable[[Corpus, Vocabulary], Counts]
    weight: float
    opening_only: bool = False


# The weights were chosen by cross-validation on OHSUMED's training abstracts.
_BLOCKS = (
    _Block(_words, 1.0),
    _Block(_words, 0.4, opening_only=True),
    _Block(_pairs, 0.8),
    _Block(_fragments, 1.0),
    _Block(_fragments, 0.6, opening_only=True),
    _Block(_concepts, 0.4),
    _Block(_concepts, 0.3, opening_only=True),
    _Block(_conditions, 0.7),
    _Block(_conditions, 0.5, opening_only=True),
    _Block(_hints, 0.4),
    _Block(_hints, 0.4, opening_only=True),
)


class ConceptFeatures(TextTransformer):
    """TF-IDF of words, pairs and fragments of words, and concepts with their ancestors.

    Each kind is a block of columns with a fixed length, and most come again for the first sentence alone.
    """

    gives_counts = False

    def __init__(self, vocabulary: Vocabulary | None = None) -> None:
        self.vocabulary = vocabulary

    def fit(self, texts: Texts, y: ArrayLike | None = None) -> Self:
        blocks = self._counts(Corpus.of(texts))
        terms = [counts.common_terms() for counts in blocks]
        self.terms_ = required(np.concatenate(terms))
        self.blocks_ = np.repeat(np.arange(len(terms), dtype=np.int8), list(map(len, terms)))
        self.idf_ = np.concatenate([inverse_frequencies(a.of(b)) for a, b in zip(blocks, terms, strict=True)])
        return self

    def transform(self, texts: Texts) -> sparse.csr_array:
        length = np.linalg.norm([block.weight for block in _BLOCKS])
        parts = []
        for number, counts in enumerate(self._counts(self._corpus(texts))):
            own = self.blocks_ == number
            parts.append(
                tf_idf(counts.of(self.terms_[own]), self.idf_[own]) * (_BLOCKS[number].weight / length)
            )
        return sparse.hstack(parts, format="csr")

    def _counts(self, corpus: Corpus) -> list[Counts]:
        vocabulary = self.vocabulary or bundled_vocabulary()
        openings = corpus.edited(_openings)
        return [
            (openings if each.opening_only else corpus).counts(each.counter, vocabulary) for each in _BLOCKS
        ]


def _openings(texts: pl.Series) -> pl.Series:
    return texts.str.extract(_OPENING)
