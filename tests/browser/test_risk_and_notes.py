"""A researcher's paths to a forest plot, and to a text model."""

import pytest

from miner.synthetic import generate_cohort, write_extract
from tests.notes.invented import as_csv, invented_notes

pytestmark = [pytest.mark.browser, pytest.mark.processes]


def test_from_an_extract_to_who_is_at_risk(researcher, tmp_path):
    write_extract(generate_cohort(20_000, items=120), tmp_path / "cohort.csv")
    researcher.upload(tmp_path / "cohort.csv")
    researcher.press("Confirm")
    researcher.follow("Find who is at risk")
    researcher.field("Outcome").fill("250*")
    researcher.field("Literature").select_option("sample")
    researcher.check_accessibility()
    researcher.press("Find who is at risk")
    researcher.wait_for_job("table.risks")
    researcher.sees("Obesity")
    researcher.sees("Cumulative incidence")
    researcher.check_accessibility()


def test_from_labelled_notes_to_a_model_and_its_clusters(researcher, tmp_path):
    (tmp_path / "notes.csv").write_bytes(as_csv(invented_notes(150)))
    researcher.page.goto("/notes/train/")
    researcher.field("Labelled notes").set_input_files(tmp_path / "notes.csv")
    researcher.press("Train")
    researcher.wait_for_job("table.confusion")
    researcher.check_accessibility()
    researcher.follow("Word clusters")
    researcher.sees("cigarettes")
    researcher.check_accessibility()
    researcher.page.goto("/notes/concepts/?concept=Gout")
    researcher.sees("Within three hops")
    researcher.check_accessibility()
