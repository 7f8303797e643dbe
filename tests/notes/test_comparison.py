import json

import numpy as np
import pytest
from click.testing import CliRunner
from sklearn import metrics

from miner.notes import LabelledNotes, compare_methods
from miner.notes.errors import UnusableNotesError
from miner.notes.methods import METHODS
from miner.notes.scores import Scorer
from mir_web.commands.classify import command
from tests.notes.invented import as_csv, invented_notes


def notes(rows):
    return LabelledNotes.of(*map(list, zip(*rows, strict=True)))


def test_the_command_gives_every_method_beside_its_baseline_and_marks_the_best(tmp_path):
    (tmp_path / "train.csv").write_bytes(as_csv(invented_notes(60)))
    (tmp_path / "test.csv").write_bytes(as_csv(invented_notes(30, seed=1)))
    result = CliRunner().invoke(command, ["--train", tmp_path / "train.csv", "--test", tmp_path / "test.csv"])
    records = {each["method"]: each for each in map(json.loads, result.stdout.splitlines())}
    assert list(records) == list(METHODS)
    (chosen,) = (each for each in records.values() if each["chosen"])
    assert chosen["cv_accuracy"] == max(each["cv_accuracy"] for each in records.values())
    assert chosen["confusion"] == (10 * np.eye(3)).tolist() and chosen["accuracy_low"] < 0.9
    for each in records.values():
        assert np.trace(each["confusion"]) / 30 == pytest.approx(each["accuracy"])
        if each["baseline"]:
            assert each["gain"] == pytest.approx(each["accuracy"] - records[each["baseline"]]["accuracy"])


def test_the_test_notes_have_no_say_in_any_choice():
    training, rows = notes(invented_notes(30)), invented_notes(15, seed=1)
    scrambled = [(f"{text} Asthma asthma.", "never") for text, _ in rows]
    first, second = (
        compare_methods(training, notes(each), method="lsa_f1").records for each in (rows, scrambled)
    )
    assert [(each["method"], each["chosen"]) for each in first] == [("lsa", False), ("lsa_f1", True)]
    assert all(
        a[key] == b[key] for a, b in zip(first, second, strict=True) for key in ("scale", "cv_accuracy")
    )
    assert first[1]["accuracy"] > 0.9 > second[1]["accuracy"]


def test_without_test_notes_two_fifths_are_set_aside():
    comparison = compare_methods(notes(invented_notes(30)), method="knn")
    assert (len(comparison.training), len(comparison.test), comparison.model) == (18, 12, None)


def test_the_kept_model_also_learns_from_the_notes_set_aside():
    rows = [*invented_notes(20), *((f"Vapes {word}.", "vaper") for word in ("mint", "mango", "melon"))]
    assert {"mint", "mango", "melon"} <= set(compare_methods(notes(rows), method="svm").model.features.terms_)


def test_four_notes_of_two_labels_are_enough_for_every_method():
    rows = [("Bad cough.", "1"), ("Cough and wheeze.", "1"), ("Sore toe.", "0"), ("Toe swollen.", "0")]
    comparison = compare_methods(notes(rows), notes([("A cough.", "1"), ("His toe.", "0"), ("?", "2")]))
    assert comparison.model.predict(["Cough again", "The toe"]).tolist() == ["1", "0"]
    assert "count as errors: 1" in comparison.remarks[0]


@pytest.mark.parametrize(
    ("training", "test", "message"),
    [
        ([("Seen.", "a")] * 9, None, "too little"),
        ([("12", "a"), ("34", "b")] * 9, None, "no words"),
        (invented_notes(9), [("Seen.", "other")], "No test note has a label"),
        ([(text * 9, label) for text, label in invented_notes(9)],) * 2 + ("also a training note",),
    ],
)
def test_hopeless_notes_are_refused(training, test, message):
    with pytest.raises(UnusableNotesError, match=message):
        compare_methods(notes(training), test and notes(test))


@pytest.mark.parametrize("seed", range(3))
def test_scores_agree_with_scikit_learn(seed):
    random = np.random.default_rng(seed)
    truth = random.choice(list("abcd"), 400)
    predicted = np.where(random.random(400) < 0.6, truth, random.choice(list("abce"), 400))
    scorer = Scorer(truth, np.arange(400), np.array(list("ef")))
    assert scorer.macro_f1(predicted).value == pytest.approx(
        metrics.f1_score(truth, predicted, average="macro")
    )
    assert (
        scorer.confusion(predicted)
        == metrics.confusion_matrix(truth, predicted, labels=list("abcdef")).tolist()
    )
    accuracy = scorer.accuracy(predicted)
    width = 2 * 1.96 * np.sqrt(accuracy.value * (1 - accuracy.value) / 400)
    assert accuracy.high - accuracy.low == pytest.approx(width, rel=0.15)
    # Four notes from each patient say no more than one.
    repeated = Scorer(truth.repeat(4), np.arange(400).repeat(4), predicted).accuracy(predicted.repeat(4))
    assert repeated.high - repeated.low == pytest.approx(width, rel=0.15)
