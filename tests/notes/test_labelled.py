import gzip

import numpy as np
import polars as pl
import pytest

from miner.notes import LabelledNotes, labelled, read_labelled
from ontology.errors import MirError
from tests.notes.invented import as_csv, invented_notes

ROWS = [*invented_notes(12), ('Said "café",\nthen left; no pain.', "never")]
LONG = "A long note about gout. " * 10


def read(tmp_path, content, name="notes.csv", **columns):
    (tmp_path / name).write_bytes(content)
    return read_labelled(tmp_path / name, **columns)


@pytest.mark.parametrize(
    "content",
    [
        as_csv(ROWS),
        gzip.compress(as_csv(ROWS)),
        as_csv(ROWS, delimiter=";"),
        as_csv(ROWS, delimiter="\t").decode().encode("utf-16"),
        as_csv(ROWS).decode().encode("cp1252"),
        as_csv(ROWS, (" Note Text", "LABEL ")).decode().encode("utf-8-sig"),
        b"Smoking study\r\n\r\n" + as_csv([*ROWS[:3], (), ("", ""), *ROWS[3:]]),
        as_csv([(label, n, text) for n, (text, label) in enumerate(ROWS)], ("class", "id", "note")),
        as_csv([*ROWS[:3], *((text, f" {label.upper()}") for text, label in ROWS[3:])]),
    ],
    ids=["clean", "gzip", "semicolons", "utf-16", "cp1252", "headers", "title", "reordered", "case"],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(tmp_path, content):
    notes = read(tmp_path, content)
    assert list(zip(notes.texts, notes.labels, strict=True)) == ROWS and notes.left_out == {}


def test_a_workbook_with_columns_named_by_the_user(tmp_path):
    pl.DataFrame(ROWS, ["Letter", "Smoker?"], orient="row").write_excel(tmp_path / "notes.xlsx")
    notes = read_labelled(tmp_path / "notes.xlsx", text="letter", label="smoker")
    assert list(zip(notes.texts, notes.labels, strict=True)) == ROWS


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"text,label\n", "no rows"),
        (as_csv(ROWS, ("text", "smoker")), "no column “label”.* text, smoker"),
        (as_csv([(text, "") for text, _ in ROWS]), "both a text and a label"),
        (as_csv([("Seen today.", number) for number in range(300)]), "does not look like labels"),
        (b'{"text": "a", "label": "b"}', "is JSON"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_useless_file_is_refused_with_the_cause(tmp_path, content, message):
    with pytest.raises(MirError, match=message):
        read(tmp_path, content)


def test_too_many_notes_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(labelled, "MAX_NOTES", 12)
    with pytest.raises(MirError, match="limit of 12 notes"):
        read(tmp_path, as_csv(ROWS))


def test_copies_go_but_stock_phrases_and_labels_such_as_unknown_stay():
    texts = [LONG, LONG.upper(), LONG + " ", "Never smoked", "Never smoked", " ", "Seen"]
    notes = LabelledNotes.of(texts, ["a", "a", "b", "unknown", "None", "a", None])
    assert notes.labels.tolist() == ["a", "unknown", "None"]
    assert list(notes.left_out.values()) == [1, 1, 1, 1]


def test_a_test_note_that_was_trained_on_is_left_out():
    training = LabelledNotes.of([LONG, "Seen"], ["Gout", "Well"])
    test = LabelledNotes.of([LONG, "Seen"], ["gout", "WELL"]).apart_from(training)
    assert test.frame.rows() == [("Seen", "Well", None)]


def test_folds_keep_a_patient_whole_and_spread_each_label(tmp_path):
    rows = [(text, label, f"P{number % 30}") for number, (text, label) in enumerate(invented_notes(90))]
    notes = read(tmp_path, as_csv(rows, ("text", "label", "MRN")))
    folds = notes.folds()
    assert (folds == folds[notes.patients]).all() and len(set(notes.patients)) == 30
    assert all(np.bincount(folds[notes.labels == label]).tolist() == [6] * 5 for label in set(notes.labels))
