"""Texts rewritten as clusters of words that occur together (Prasath and O'Reilly 2014)."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from miner.notes.corpus import Corpus, Terms, Texts, count_words, required
from miner.notes.partition import UNCLUSTERED, membership, partition_graph
from miner.notes.words import TextTransformer

# A small vocabulary gets fewer clusters, so that they have this many words on average.
_WORDS_PER_CLUSTER = 5


class WordClusters(TextTransformer):
    """How many of a text's words fall in each cluster and, with `keep_words`, how often it has each word.

    The `max_terms` commonest words are clustered. After `fit`, `clusters_[j]` is the cluster of the word
    `terms_[j]`, or -1.
    """

    def __init__(
        self, n_clusters: int = 300, max_terms: int = 5000, keep_words: bool = False, random_state: int = 0
    ) -> None:
        self.n_clusters = n_clusters
        self.max_terms = max_terms
        self.keep_words = keep_words
        self.random_state = random_state

    def fit(self, texts: Texts, y: ArrayLike | None = None) -> Self:
        counts = Corpus.of(texts).counts(count_words)
        self.terms_ = required(counts.common_terms())
        nodes = counts.common_terms(self.max_terms)
        count = min(self.n_clusters, max(2, len(nodes) // _WORDS_PER_CLUSTER))
        found = partition_graph(co_occurrence(counts.of(nodes)), count, seed=self.random_state).clusters
        # A word that is alone in its every text is a cluster of its own.
        alone = found == UNCLUSTERED
        found[alone] = found.max() + 1 + np.arange(alone.sum())
        self.clusters_ = np.full(len(self.terms_), UNCLUSTERED, np.int32)
        self.clusters_[np.searchsorted(self.terms_, nodes)] = found
        return self

    def transform(self, texts: Texts) -> sparse.csr_array:
        words = self._corpus(texts).counts(count_words).of(self.terms_)
        clusters = words @ membership(self.clusters_)
        return sparse.hstack([clusters, words], format="csr") if self.keep_words else clusters

    def get_feature_names_out(self, input_features: object = None) -> Terms:
        clusters = np.array([f"cluster {number}" for number in range(self.clusters_.max() + 1)])
        return np.append(clusters, self.terms_) if self.keep_words else clusters


def co_occurrence(counts: sparse.csr_array) -> sparse.csr_array:
    """The graph of terms in which an edge weighs the number of texts that hold both."""
    held = counts.sign()
    graph = held.T.tocsr() @ held
    graph.data[
        graph.indices == np.repeat(np.arange(graph.shape[0], dtype=np.int32), np.diff(graph.indptr))
    ] = 0
    graph.eliminate_zeros()
    return graph
