"""The methods that are compared, each with the plain baseline that it claims to beat."""

from dataclasses import dataclass
from enum import StrEnum


class Features(StrEnum):
    WORDS = "words"
    PHRASES = "phrases"
    CONCEPTS = "concepts"
    LSA = "lsa"
    LSA_F1 = "lsa_f1"
    LSA_F2 = "lsa_f2"
    CLUSTERS = "clusters"
    WORDS_CLUSTERS = "words_clusters"


class Learner(StrEnum):
    SVM = "svm"
    NAIVE_BAYES = "nb"
    NEIGHBOURS = "knn"
    LOGISTIC = "logistic"


@dataclass(frozen=True, slots=True)
class Method:
    name: str
    title: str
    features: Features
    learner: Learner
    baseline: str | None = None

    @property
    def storable(self) -> bool:
        """A k-NN model is its training notes, so none is ever stored."""
        return self.learner is not Learner.NEIGHBOURS


def _word_methods(learner: Learner, title: str) -> tuple[Method, ...]:
    plain = learner.value
    return (
        Method(plain, f"Words, {title}", Features.WORDS, learner),
        Method(f"clusters_{plain}", f"Word clusters, {title}", Features.CLUSTERS, learner, plain),
        Method(
            f"words_clusters_{plain}", f"Words and clusters, {title}", Features.WORDS_CLUSTERS, learner, plain
        ),
    )


# A baseline comes before the methods that it is the baseline of.
METHODS = {
    method.name: method
    for method in (
        *_word_methods(Learner.SVM, "SVM"),
        Method("concepts", "Words and MeSH concepts, SVM", Features.CONCEPTS, Learner.SVM, "svm"),
        Method("phrases", "Telling phrases, SVM", Features.PHRASES, Learner.SVM, "svm"),
        *_word_methods(Learner.NAIVE_BAYES, "Naive Bayes"),
        *_word_methods(Learner.NEIGHBOURS, "k-NN"),
        Method("lsa", "LSA, logistic regression", Features.LSA, Learner.LOGISTIC),
        Method("lsa_f1", "Ontology-weighted LSA, F1", Features.LSA_F1, Learner.LOGISTIC, "lsa"),
        Method("lsa_f2", "Ontology-weighted LSA, F2", Features.LSA_F2, Learner.LOGISTIC, "lsa"),
    )
}
