"""Latent semantic analysis in which a word weighs more the more central its concept is in an ontology.

The method is that of the paper "Using ontology network structure in text mining".
"""

from functools import lru_cache
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from miner.notes.corpus import Corpus, Terms, Texts, count_words, inverse_frequencies, required, tf_idf
from miner.notes.words import TextTransformer
from ontology.hierarchy import Hierarchy, open_hierarchy
from ontology.importance import Measure, term_weights
from ontology.vocabulary import bundled_vocabulary

# The sign in the exponents of each formula.
_SIGNS = {"f1": -1, "f2": 1}
# Rarer words hardly move the leading singular vectors.
_MAX_TERMS = 10_000

_term_weights = lru_cache(maxsize=4)(term_weights)


class OntologyWeightedLSA(TextTransformer):
    """Texts as `n_components` numbers. A `scale` of 0 gives plain LSA.

    With d a word's TF-IDF weight, w its importance and s the scale, `formula` is one of

        f1 = d + d^(1-d) * w^(1-w) * s
        f2 = d + d^(1+d) * w^(1+w) * s

    w is 1 for the most important concept of `hierarchy` (by default the bundled MeSH), and 0 for a word
    that is no concept's term. Edges run `downward` from parent to child, as in the paper. Upward, a few
    general words take nearly all of PageRank.
    """

    gives_counts = False

    def __init__(
        self,
        formula: str = "f1",
        scale: float = 1,
        n_components: int = 200,
        measure: str = "pagerank",
        downward: bool = True,
        hierarchy: Hierarchy | None = None,
    ) -> None:
        self.formula = formula
        self.scale = scale
        self.n_components = n_components
        self.measure = measure
        self.downward = downward
        self.hierarchy = hierarchy

    def fit(self, texts: Texts, y: ArrayLike | None = None) -> Self:
        if self.formula not in _SIGNS or self.scale < 0:
            raise ValueError("formula is 'f1' or 'f2', and scale is 0 or more.")
        corpus = Corpus.of(texts)
        counts = corpus.counts(count_words)
        self.terms_ = required(counts.common_terms(_MAX_TERMS))
        self.idf_ = inverse_frequencies(counts.of(self.terms_))
        weights = {}
        if self.scale:
            hierarchy = self.hierarchy or open_hierarchy(bundled_vocabulary())
            weights = _term_weights(hierarchy.inverted if self.downward else hierarchy, Measure(self.measure))
        self.importance_ = np.array([weights.get(term, 0.0) for term in self.terms_.tolist()])
        weighted = self.weigh(corpus).astype(np.float32)
        rank = min(self.n_components, *weighted.shape)
        self.components_ = randomized_svd(weighted, rank, n_iter=2, random_state=0)[2]
        return self

    def weigh(self, texts: Texts) -> sparse.csr_array:
        """The document-term matrix after the formula, before it is reduced."""
        matrix = tf_idf(self._corpus(texts).counts(count_words).of(self.terms_), self.idf_)
        d, w, sign = matrix.data, self.importance_, _SIGNS[self.formula]
        matrix.data = d + d ** (1 + sign * d) * (w ** (1 + sign * w))[matrix.indices] * self.scale
        return matrix

    def transform(self, texts: Texts) -> NDArray[np.float32]:
        return np.asarray(normalize(self.weigh(texts).astype(np.float32) @ self.components_.T))

    def get_feature_names_out(self, input_features: object = None) -> Terms:
        return np.array([f"lsa{number}" for number in range(len(self.components_))])
