"""Fits one method to labelled texts."""

import warnings
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import LinearSVC

from miner.notes.clusters import WordClusters
from miner.notes.concepts import ConceptFeatures
from miner.notes.corpus import Corpus, Terms, Texts, inverse_frequencies, tf_idf
from miner.notes.lsa import OntologyWeightedLSA
from miner.notes.methods import Features, Learner, Method
from miner.notes.words import Phrases, TextTransformer, Words
from ontology.hierarchy import Hierarchy
from ontology.vocabulary import Vocabulary

# The paper's k, where there are notes enough for a label to fill a neighbourhood.
_NEIGHBOURS = 30
# Add-one smoothing drowns a rare label's few words.
_SMOOTHING = 0.1
# Predictions stop changing long before the solvers' default tolerances are met.
_SVM_TOLERANCE, _LOGISTIC_TOLERANCE = 0.05, 1e-3
# Rows of length 1 need weaker regularisation than the default of 1.
_SVM_C, _LOGISTIC_C = 1.5, 10


@dataclass(frozen=True, eq=False)
class Linear:
    """Gives each row the label with the highest score."""

    labels: Terms
    weights: NDArray[np.float32]
    offsets: NDArray[np.float32]

    def predict(self, rows: Any) -> Terms:
        return np.asarray(self.labels[(rows @ self.weights + self.offsets).argmax(axis=1)])


@dataclass(frozen=True, eq=False)
class Model:
    """`idf` is set where the features are counts that the classifier takes as TF-IDF."""

    method: Method
    features: TextTransformer
    idf: NDArray[np.float64] | None
    classifier: Linear | KNeighborsClassifier

    def predict(self, texts: Texts) -> Terms:
        rows = self.features.transform(texts)
        return self.classifier.predict(rows if self.idf is None else tf_idf(rows, self.idf))


@dataclass(frozen=True, eq=False)
class Trainer:
    """Fits methods to one set of texts. Those that use word clusters share them."""

    corpus: Corpus
    labels: Terms
    vocabulary: Vocabulary
    hierarchy: Hierarchy

    def fit(self, method: Method, scale: float = 0) -> Model:
        features = self._features(method.features, scale)
        rows, idf = features.transform(self.corpus), None
        if features.gives_counts and method.learner is not Learner.NAIVE_BAYES:
            idf = inverse_frequencies(rows)
            rows = tf_idf(rows, idf)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)
            warnings.filterwarnings("ignore", "The number of unique classes")
            return Model(method, features, idf, _classifier(method.learner, rows, self.labels))

    @cached_property
    def clusters(self) -> WordClusters:
        return WordClusters().fit(self.corpus)

    def _features(self, kind: Features, scale: float) -> TextTransformer:
        match kind:
            case Features.WORDS:
                return Words().fit(self.corpus)
            case Features.PHRASES:
                return Phrases().fit(self.corpus, self.labels)
            case Features.CONCEPTS:
                return ConceptFeatures(self.vocabulary).fit(self.corpus)
            case Features.CLUSTERS | Features.WORDS_CLUSTERS:
                clusters = copy(self.clusters)
                clusters.keep_words = kind is Features.WORDS_CLUSTERS
                return clusters
            case Features.LSA | Features.LSA_F1 | Features.LSA_F2:
                formula = "f2" if kind is Features.LSA_F2 else "f1"
                return OntologyWeightedLSA(formula, scale, hierarchy=self.hierarchy).fit(self.corpus)


def _classifier(learner: Learner, rows: sparse.csr_array, labels: Terms) -> Linear | KNeighborsClassifier:
    match learner:
        case Learner.NEIGHBOURS:
            count = min(_NEIGHBOURS, len(labels) // len(np.unique(labels)))
            return KNeighborsClassifier(count, weights="distance", metric="cosine").fit(rows, labels)
        case Learner.NAIVE_BAYES:
            bayes = MultinomialNB(alpha=_SMOOTHING).fit(rows, labels)
            return _linear(bayes.classes_, bayes.feature_log_prob_, bayes.class_log_prior_)
        case Learner.SVM:
            fitted = LinearSVC(
                C=_SVM_C, class_weight="balanced", dual=True, tol=_SVM_TOLERANCE, random_state=0
            )
            fitted.fit(rows, labels)
        case Learner.LOGISTIC:
            fitted = LogisticRegression(C=_LOGISTIC_C, tol=_LOGISTIC_TOLERANCE).fit(rows, labels)
    return _linear(fitted.classes_, fitted.coef_, fitted.intercept_)


def _linear(labels: Terms, weights: NDArray[Any], offsets: NDArray[Any]) -> Linear:
    if len(weights) < len(labels):
        # Of two labels, only the second is scored, against 0.
        weights, offsets = np.vstack([0 * weights, weights]), np.append(0, offsets)
    return Linear(labels, np.ascontiguousarray(weights.T, np.float32), offsets.astype(np.float32))
