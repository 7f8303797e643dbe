import json

import pytest

from miner.notes import LabelledNotes, WordClusters
from miner.notes.sharing import describe_clusters
from ontology.vocabulary import bundled_vocabulary
from tests.notes.invented import invented_notes


def described(rows, patients=None):
    notes = LabelledNotes.of(*map(list, zip(*rows, strict=True)), patients)
    return describe_clusters(WordClusters().fit(notes.texts), notes, bundled_vocabulary())


@pytest.mark.parametrize(("patients", "shown"), [(10, False), (11, True)])
def test_a_word_is_shown_only_if_eleven_patients_have_it(patients, shown):
    rows = [*invented_notes(90), *[("Visited Quibbleton Manor.", "never")] * 40]
    ids = [*map(str, range(90)), *(f"P{number % patients}" for number in range(40))]
    assert ("quibbleton" in json.dumps(described(rows, ids))) is shown


def test_a_label_and_a_condition_share_the_cluster_of_their_words():
    clusters = described(invented_notes(300))
    (chest,) = (each for each in clusters if "inhaler" in each["words"])
    groups = {(group["kind"], group["name"]) for group in chest["groups"]}
    assert {("label", "current"), ("condition", "Emphysema")} <= groups and ("label", "never") not in groups
    assert {"inhaler", "oxygen"} <= set(chest["shared_words"])
    named = {group["name"] for each in clusters for group in each["groups"]}
    assert "Gout" in named and not named & {"Fever", "Diabetes Mellitus"}


def test_a_few_notes_have_nothing_to_show():
    assert described(invented_notes(9)) == []
