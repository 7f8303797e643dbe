"""The plain features: a text's words, or the phrases that best tell the labels apart."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.feature_selection import chi2
from sklearn.utils.validation import check_is_fitted

from miner.notes.corpus import Corpus, Counts, Terms, Texts, count_pairs, count_words, required, words_in


class TextTransformer(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Takes texts. All that it learns is in plain arrays, so it is stored without a pickle."""

    gives_counts = True
    terms_: Terms

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags

    def fit_transform(self, texts: Texts, y: ArrayLike | None = None) -> Any:
        corpus = Corpus.of(texts)
        return self.fit(corpus, y).transform(corpus)

    def _corpus(self, texts: Texts) -> Corpus:
        check_is_fitted(self)
        return Corpus.of(texts)


class Words(TextTransformer):
    """Counts of words."""

    def fit(self, texts: Texts, y: ArrayLike | None = None) -> Self:
        self.terms_ = required(Corpus.of(texts).counts(count_words).common_terms())
        return self

    def transform(self, texts: Texts) -> sparse.csr_array:
        return self._corpus(texts).counts(count_words).of(self.terms_)


class Phrases(TextTransformer):
    """Which of the most telling words and pairs of words a text holds, stop words included.

    This suits a label that hangs on one remark in a long note, such as "never smoked".
    """

    def __init__(self, per_label: int = 100) -> None:
        self.per_label = per_label

    def fit(self, texts: Texts, y: ArrayLike) -> Self:
        counts = Corpus.of(texts).counts(count_phrases)
        terms = required(counts.common_terms())
        dependence, _ = chi2(counts.of(terms), y)
        best = np.argsort(-dependence, kind="stable")[: self.per_label * len(np.unique(np.asarray(y)))]
        self.terms_ = terms[np.sort(best)]
        return self

    def transform(self, texts: Texts) -> sparse.csr_array:
        return self._corpus(texts).counts(count_phrases).of(self.terms_)


def count_phrases(corpus: Corpus) -> Counts:
    words, pairs = Counts.of_lists(words_in(corpus)), corpus.counts(count_pairs)
    terms = np.append(words.terms, pairs.terms)
    order = np.argsort(terms, kind="stable")
    return Counts(terms[order], sparse.hstack([words.matrix, pairs.matrix], format="csr")[:, order].sign())
