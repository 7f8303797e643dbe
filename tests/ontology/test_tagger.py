from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ontology.tagger import Tagger


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("pulmonary hypertension", ["Hypertension, Pulmonary"]),
        ("hypertension, pulmonary embolism", ["Hypertension", "Pulmonary Embolism"]),
        ("heart. Failure", ["Heart"]),
        ("HEART \r\n failure", ["Heart Failure"]),
        ("Crohn’s disease", ["Crohn Disease"]),
        ("Sjögren syndrome", ["Sjogren's Syndrome"]),
        ("diabetes mellitus, type 2", ["Diabetes Mellitus, Type 2"]),
        ("oesophagitis and anaemia", ["Esophagitis", "Anemia"]),
        ("heart attacks", ["Myocardial Infarction"]),
        ("gouty agouti", []),
        ("AIDS", ["Acquired Immunodeficiency Syndrome"]),
        ("it aids those WHO will lead", []),
        ("ST depression", []),
        ("heat shock proteins", ["Heat-Shock Proteins"]),
        ("", []),
    ],
)
def test_whole_words_and_longest_terms_are_found(tagger, mesh, text, names):
    assert [mesh.name(mention.concept) for mention in tagger.mentions(text)] == names


def test_positions_hold_in_text_that_is_not_ascii(tagger):
    text = "β… 😀 Ménière’s disease\0gout"
    assert [text[start:end] for _, start, end in tagger.mentions(text)] == ["Ménière’s disease", "gout"]


WORDS = st.sampled_from(["heart", "failure", "gout", "AIDS", "é", "\0", "'s", ".", " ", " ", "\n"])


@given(st.lists(st.lists(WORDS, max_size=8).map("".join), max_size=5), st.sampled_from([1, 60]))
def test_a_batch_gives_what_each_text_gives_alone(tagger, mesh, texts, copies):
    offsets, indexes = tagger.tag_many(texts * copies)
    found = [indexes[start:end].tolist() for start, end in pairwise(offsets)]
    assert found == [sorted(map(mesh.index, tagger.concepts(text))) for text in texts] * copies


def test_a_tagger_can_look_for_a_few_concepts(mesh):
    gout = mesh.find("Gout")
    assert Tagger(mesh, [gout]).concepts("asthma and gout") == {gout}
