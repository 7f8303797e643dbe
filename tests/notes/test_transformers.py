import numpy as np
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

from miner.notes import ConceptFeatures, OntologyWeightedLSA, WordClusters
from miner.notes.corpus import Corpus, count_words
from ontology.hierarchy import Hierarchy
from tests.notes.invented import invented_notes

TEXTS, LABELS = map(list, zip(*invented_notes(60), strict=True))
TRANSFORMERS = [OntologyWeightedLSA(scale=1), WordClusters(keep_words=True), ConceptFeatures()]


def dense(rows):
    return rows.toarray() if hasattr(rows, "toarray") else rows


@pytest.mark.parametrize(("formula", "sign"), [("f1", -1), ("f2", 1)])
def test_the_weights_follow_the_papers_formula(formula, sign):
    terms = [["Pain"], ["Headache"], ["Migraine"], ["Colic"]]
    hierarchy = Hierarchy("test", list("ABCD"), terms, [""] * 4, np.array([[1, 0], [2, 1], [3, 0]], np.int32))
    texts = ["pain pain migraine today", "migraine today", "walked"]
    lsa = OntologyWeightedLSA(formula, 3, measure="degree", hierarchy=hierarchy).fit(texts)
    assert lsa.terms_.tolist() == ["migraine", "pain", "today", "walked"]
    d = (
        TfidfTransformer(sublinear_tf=True)
        .fit_transform([[1, 2, 1, 0], [1, 0, 1, 0], [0, 0, 0, 1]])
        .toarray()
    )
    w = np.array([0.5, 1, 0, 0])
    assert np.allclose(lsa.weigh(texts).toarray(), d + d ** (1 + sign * d) * w ** (1 + sign * w) * 3)


def test_a_text_is_rewritten_as_the_clusters_of_its_words():
    texts = ["cough wheeze inhaler", "wheeze inhaler", "cough wheeze", "gout toe", "toe swollen gout"]
    clusters = WordClusters(2).fit(texts)
    rows = clusters.transform(["Cough, cough, inhaler; gout. Unheard.", ""]).toarray()
    assert sorted(rows[0]) == [1, 3] and not rows[1].any()


def test_conditions_that_share_no_word_meet_in_their_ancestors():
    texts = ["Glaucoma.", "Cataract.", "Gout."]
    rows = ConceptFeatures().fit_transform(texts)
    likeness = (rows @ rows.T).toarray()
    assert likeness[0, 1] > likeness[0, 2] == 0


@pytest.mark.parametrize("transformer", TRANSFORMERS)
def test_what_is_learned_comes_from_the_fitted_texts_alone(transformer):
    corpus = Corpus.of([*TEXTS, "zebra gout", "zebra asthma", "", "12 34"])
    corpus.counts(count_words)
    shared = clone(transformer).fit(corpus.take(np.arange(60))).transform(corpus.take(np.arange(58, 64)))
    alone = clone(transformer).fit(TEXTS).transform([*TEXTS[58:], "zebra gout", "zebra asthma", "", "12 34"])
    assert np.allclose(dense(shared), dense(alone))


@pytest.mark.parametrize("transformer", TRANSFORMERS)
def test_misuse_is_named(transformer):
    with pytest.raises(NotFittedError):
        clone(transformer).transform(TEXTS)
    with pytest.raises(TypeError, match="list of texts"):
        clone(transformer).fit("one note")


@pytest.mark.parametrize(
    ("transformer", "grid"),
    [
        (OntologyWeightedLSA(), {"ontologyweightedlsa__scale": [0, 1]}),
        (WordClusters(), {"wordclusters__keep_words": [False, True]}),
    ],
)
def test_they_work_in_a_grid_search(transformer, grid):
    search = GridSearchCV(
        make_pipeline(transformer, LogisticRegression(C=100)), grid, cv=2, error_score="raise"
    )
    assert search.fit(TEXTS, LABELS).best_score_ > 0.9
    features = search.best_estimator_[0]
    assert len(features.get_feature_names_out()) == features.transform(TEXTS).shape[1]
