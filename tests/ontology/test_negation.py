from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ontology.negation import Status, affirmed_conditions, findings

LINES = (Path(__file__).parent / "sentences.tsv").read_text("utf-8").splitlines()[1:]
SENTENCES = [line.replace("\\n", "\n").partition("\t")[::2] for line in LINES]


@pytest.mark.parametrize(("sentence", "expected"), SENTENCES)
def test_a_sentence_gives_the_patient_only_their_own_conditions(tagger, mesh, sentence, expected):
    assert affirmed_conditions(tagger, sentence) == {mesh.find(name) for name in expected.split("; ") if name}


def test_the_sentences_are_many_and_nearly_all_mention_a_condition(tagger):
    assert sum(bool(findings(tagger, sentence)) for sentence, _ in SENTENCES) >= 100


def test_each_mention_says_why_it_does_not_count(tagger):
    note = "Has asthma. Denies fever. Father had gout. Return if vomiting."
    assert [(note[m.start : m.end], status) for m, status in findings(tagger, note)] == [
        ("asthma", Status.AFFIRMED),
        ("fever", Status.NEGATED),
        ("gout", Status.FAMILY),
        ("vomiting", Status.HYPOTHETICAL),
    ]


@given(st.text())
def test_nothing_before_a_new_section_changes_it(tagger, mesh, earlier):
    assert mesh.find("Gout") in affirmed_conditions(tagger, f"{earlier}.\nASSESSMENT: gout.")
