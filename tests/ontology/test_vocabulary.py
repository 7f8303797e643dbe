import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ontology import wording
from ontology.kinship import Kinship, kinship, narrow_parents
from ontology.release import Heading
from ontology.semantics import bundled_network, types_of_branches
from ontology.vocabulary import Vocabulary


@pytest.mark.parametrize("text", ["D006973", "d006973", "Hypertension", " HIGH  blood pressure "])
def test_a_concept_is_found_by_id_name_or_term(mesh, text):
    assert mesh.find(text) == "D006973"


def test_a_renamed_heading_answers_to_both_names_and_gives_pubmed_the_new(mesh):
    old = Vocabulary.from_headings([Heading("D010149", "Pain, Postoperative")])
    for vocabulary in (mesh, old):
        assert vocabulary.find("pain, postoperative") == vocabulary.find("Postoperative Pain") == "D010149"
        assert vocabulary.current_name("D010149") == "Postoperative Pain"


def test_a_release_newer_than_the_bundled_one_keeps_its_names():
    assert Vocabulary.from_headings([Heading("D010149", "Newer")]).current_name("D010149") == "Newer"


@given(st.data())
def test_the_trees_agree_with_each_other(mesh, data):
    concept = mesh.ids[data.draw(st.integers(0, len(mesh) - 1))]
    assert all(concept in mesh.children(parent) for parent in mesh.parents(concept))
    assert all(concept in mesh.ancestors(below) for below in mesh.descendants(concept))
    assert set(mesh.parents(concept)) <= mesh.ancestors(concept)
    assert concept not in mesh.ancestors(concept)


@pytest.mark.parametrize(
    ("typed", "first"),
    [("heart f", "Heart Failure"), ("gout", "Gout"), ("mellitus 2", "Diabetes Mellitus, Type 2")],
)
def test_suggestions_lead_with_the_likeliest(mesh, typed, first):
    assert mesh.name(mesh.suggest(typed)[0]) == first


def test_punctuation_suggests_nothing(mesh):
    assert mesh.suggest(" (*[ ") == []


def test_a_vocabulary_can_be_sent_to_another_process(mesh):
    assert pickle.loads(pickle.dumps(mesh)).fingerprint == mesh.fingerprint


@pytest.mark.parametrize(
    ("a", "c", "narrow", "wide"),
    [
        ("Gout", "Gout", Kinship.SAME, Kinship.SAME),
        ("Heart Diseases", "Heart Failure, Systolic", Kinship.ANCESTOR, Kinship.ANCESTOR),
        ("Heart Failure, Diastolic", "Heart Failure, Systolic", Kinship.SIBLINGS, Kinship.SIBLINGS),
        ("Heart Failure", "Endocarditis", None, Kinship.SIBLINGS),
        ("Renal Insufficiency, Chronic", "Pancreatitis, Chronic", None, Kinship.SIBLINGS),
        ("Gout", "Aspirin", None, None),
    ],
)
def test_kinship_is_the_same_either_way_round(mesh, a, c, narrow, wide):
    for pair in ((mesh.find(a), mesh.find(c)), (mesh.find(c), mesh.find(a))):
        assert (kinship(mesh, *pair, narrow=True), kinship(mesh, *pair, narrow=False)) == (narrow, wide)


def test_a_see_also_in_one_direction_is_enough():
    vocabulary = Vocabulary.from_headings([Heading("D1", "One", see_also=("D2", "D9")), Heading("D2", "Two")])
    assert kinship(vocabulary, "D2", "D1", narrow=True) is Kinship.SEE_ALSO
    assert vocabulary.see_also("D1") == ("D2",)


def test_nothing_widens_to_chronic_disease(mesh):
    chronic = mesh.find("Chronic Disease")
    assert all(chronic not in narrow_parents(mesh, child) for child in mesh.children(chronic))
    assert narrow_parents(mesh, mesh.find("Heart Failure, Systolic")) == (mesh.find("Heart Failure"),)


@pytest.mark.parametrize(
    ("a", "relation", "c"),
    [
        ("Fish Oils", "affects", "Blood Viscosity"),
        ("Raynaud Disease", "result_of", "Blood Viscosity"),
        ("Aspirin", "treats", "Gout"),
        ("Helicobacter pylori", "causes", "Gastritis"),
        ("Liver", "location_of", "Hepatitis"),
    ],
)
def test_the_most_telling_relation_comes_first(mesh, a, relation, c):
    assert mesh.relations(mesh.find(a), mesh.find(c))[0] == relation


def test_every_bundled_relation_is_in_the_real_network(full_mesh):
    assert len(full_mesh.network.triples) > 5000
    assert bundled_network().triples <= full_mesh.network.triples


def test_branch_types_mostly_agree_with_nlms(full_mesh):
    typed = [heading for heading in full_mesh.packed.headings() if heading.types]
    agree = {h.id for h in typed if not set(h.types).isdisjoint(types_of_branches(h.tree_numbers))}
    conditions = {heading.id for heading in typed if full_mesh.is_condition(heading.id)}
    assert len(agree) / len(typed) > 0.8
    assert len(agree & conditions) / len(conditions) > 0.8


def test_the_wording_lists_name_only_real_headings(mesh):
    lists = ("synonyms", "coding", "sites", "procedures", "measurements", "circumstances")
    named = [name for listed in lists for head, _ in wording.entries(listed) for name in head.split(" + ")]
    named += [name for listed in ("vague", "generic", "not_findings") for name in wording.phrases(listed)]
    assert [name for name in named if name != "-" and not mesh.find(name)] == []
