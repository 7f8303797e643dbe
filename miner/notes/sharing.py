"""Describes word clusters: their words, and the labels and conditions that share them.

Whatever is said here of a word is true of at least `MIN_PATIENTS` patients, and no count is given.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import xlogy

from miner.notes.clusters import WordClusters
from miner.notes.corpus import Corpus, Counts, count_words
from miner.notes.labelled import LabelledNotes
from miner.privacy import MIN_PATIENTS
from ontology.negation import affirmed_conditions
from ontology.tagger import tagger_for
from ontology.vocabulary import Vocabulary

# A word is typical of a group whose patients have it this many times as often as the others do,
_ENRICHMENT = 2
# with a log-likelihood ratio (Dunning 1993) that stands out among a million pairs of a word and a group.
_LEAST_G2 = 24
# One word may be only the group's own name.
_LEAST_TYPICAL_WORDS = 2
# As much as a card can show.
_WORDS_SHOWN, _GROUPS_SHOWN = 30, 8


def describe_clusters(
    clusters: WordClusters, notes: LabelledNotes, vocabulary: Vocabulary
) -> list[dict[str, Any]]:
    """The clusters that have words to show, most telling first."""
    patients = np.unique(notes.patients, return_inverse=True)[1]
    by_patient = sparse.csr_array((np.ones(len(notes)), (patients, np.arange(len(notes)))))
    words = (by_patient @ Corpus.of(notes.texts).counts(count_words).of(clusters.terms_)).sign()
    holders = words.sum(axis=0)
    shown = np.flatnonzero((holders >= MIN_PATIENTS) & (clusters.clusters_ >= 0))
    shown = shown[np.argsort(-holders[shown], kind="stable")]
    groups, members = _groups(notes, vocabulary)
    strengths = _typicality((by_patient @ members).sign(), words[:, shown])

    # Per patient, or the routine words of the commonest kind of note would lead.
    telling = strengths / holders[shown]

    described = []
    for cluster in np.unique(clusters.clusters_[shown]):
        inside = clusters.clusters_[shown] == cluster
        if inside.sum() > 1:
            terms = clusters.terms_[shown[inside]].tolist()
            described.append((telling[:, inside].sum(), _card(terms, groups, strengths[:, inside])))
    described.sort(key=lambda each: -each[0])
    return [{"number": number, **card} for number, (_, card) in enumerate(described, 1)]


def _groups(notes: LabelledNotes, vocabulary: Vocabulary) -> tuple[list[dict[str, str]], sparse.csr_array]:
    """The labels and the affirmed conditions, and a column for each that marks its notes."""
    tagger = tagger_for(vocabulary)
    affirmed = [list(affirmed_conditions(tagger, text)) for text in notes.texts]
    conditions = Counts.of_lists(pl.Series(affirmed, dtype=pl.List(pl.String)))
    labels = Counts.of_lists(notes.frame.select(pl.concat_list("label")).to_series())
    groups = [{"kind": "label", "name": label} for label in labels.terms.tolist()]
    groups += [{"kind": "condition", "name": vocabulary.name(each)} for each in conditions.terms.tolist()]
    members = sparse.hstack([labels.matrix, conditions.matrix], format="csr")
    # A rarer one could have no typical word.
    common = np.flatnonzero(members.sum(axis=0) >= MIN_PATIENTS)
    return [groups[each] for each in common], members[:, common]


def _typicality(members: sparse.csr_array, words: sparse.csr_array) -> NDArray[np.float64]:
    """For each group and word, G2 where the word is typical of the group, and else 0.

    Both tests allow for the length of notes: a long history holds more words and more conditions alike.
    """
    both = (members.T @ words).toarray()
    lengths, holders = words.sum(axis=1), words.sum(axis=0)
    expected = np.outer(members.T @ lengths / max(lengths.sum(), 1), holders)
    elsewhere, expected_elsewhere = holders - both, np.maximum(holders - expected, 1e-9)
    typical = (both >= MIN_PATIENTS) & (both * expected_elsewhere >= _ENRICHMENT * elsewhere * expected)
    g2 = 2 * (
        xlogy(both, both / np.maximum(expected, 1e-9)) + xlogy(elsewhere, elsewhere / expected_elsewhere)
    )
    return np.where(typical & (g2 >= _LEAST_G2), g2, 0.0)


def _card(
    words: Sequence[str], groups: list[dict[str, str]], strengths: NDArray[np.float64]
) -> dict[str, Any]:
    totals = strengths.sum(axis=1) * (np.count_nonzero(strengths, axis=1) >= _LEAST_TYPICAL_WORDS)
    sharers = [each for each in np.argsort(-totals, kind="stable")[:_GROUPS_SHOWN] if totals[each]]
    typical = strengths[sharers] > 0
    # The words typical of most groups come first, and then the commonest.
    order = np.argsort(-typical.sum(axis=0), kind="stable")[:_WORDS_SHOWN]
    return {
        "words": [words[each] for each in order],
        "more_words": len(words) - len(order),
        "shared_words": [words[each] for each in order if typical[:, each].sum() > 1],
        "groups": [
            groups[group] | {"words": [words[each] for each in _strongest(strengths[group])]}
            for group in sharers
        ],
    }


def _strongest(strengths: NDArray[np.float64]) -> NDArray[np.intp]:
    return np.argsort(-strengths, kind="stable")[: min(np.count_nonzero(strengths), _WORDS_SHOWN)]
