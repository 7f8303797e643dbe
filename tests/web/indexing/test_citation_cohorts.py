"""Stored cohorts of citations, and their rules by MeSH structure."""

import pytest
from django.urls import reverse

from literature.formats import read_citations
from literature.library import library_size, load_literature
from mir_web.cohorts.actions import relink_item
from mir_web.cohorts.models import Cohort
from mir_web.home import current_vocabulary, library_folder
from mir_web.indexing.shares import classify
from mir_web.jobs.runner import run_here
from ontology.release import Heading
from ontology.vocabulary import Vocabulary
from tests.stand_in import Corpus, StandIn
from tests.web.indexing.corpus import nbib, upload


def finished(number):
    cohort = Cohort.objects.get(pk=number)
    run_here(cohort, wait=False)
    return cohort


def keys(cohort):
    return set(cohort.items.values_list("key", flat=True))


def test_classes():
    vocabulary = Vocabulary.from_headings(
        [
            Heading("D1", "Top", ("C01",)),
            Heading("D2", "Left", ("C01.100",)),
            Heading("D3", "Deep right", ("C01.200.300",)),
            Heading("D4", "Referred", ("C02",), see_also=("D2",)),
        ]
    )
    concepts = {"top": ["D1"], "a": ["D2"], "b": ["D3"], "c": ["D4"], "both": ["D4", "D1"], "none": []}
    pairs = ["a a", "a top", "b a", "a c", "c b", "both b", "none a"]
    rules = [*(([a], [c]) for a, c in map(str.split, pairs)), (["a", "b"], ["top"])]
    expected = ["same", "ancestor", "siblings", "see_also", "new", "ancestor", None, None]
    assert classify(vocabulary, rules, concepts) == expected


def test_an_upload_is_a_cohort_and_stays_out_of_the_library(api, owner):
    given = {"files": upload(), "mapping": '{"subheadings": true}'}
    reply = api(owner).post("/api/v1/cohorts/", given, format="multipart")
    cohort = finished(reply.json()["id"])
    assert (cohort.visit_count, cohort.of_citations, library_size(library_folder())) == (21, True, 0)
    assert cohort.items.get(key="Appendicitis/surgery").concepts == ["D001064"]


def test_the_preview_offers_what_citations_can_change(client, owner):
    client.force_login(owner)
    client.post(reverse("cohorts:upload"), {"files": upload()})
    cohort = finished(Cohort.objects.get().pk)
    page = client.get(cohort.get_absolute_url())
    assert set(page.context["form"].fields) == {"headings", "publication_type", "subheadings", "check_tags"}
    for kind, status in [("Poem", "failed"), ("Letter", "waiting")]:
        client.post(
            reverse("cohorts:correct", args=[cohort.pk]), {"headings": "all", "publication_type": kind}
        )
        assert finished(cohort.pk).status == status
    assert keys(cohort) == {"Gout"}


def test_the_page_takes_files_with_options(client, owner):
    client.force_login(owner)
    assert "Choose a file" in client.post(reverse("indexing:collect"), {"name": "None"}).text
    client.post(reverse("indexing:collect"), {"files": upload(), "subheadings": "on"})
    assert "Appendicitis/surgery" in keys(finished(Cohort.objects.get().pk))


@pytest.fixture
def export(tmp_path):
    (tmp_path / "set.nbib").write_text(nbib())
    return tmp_path / "set.nbib"


def collected(client, **given):
    reply = client.post("/api/v1/cohorts/citations/", {"concept": "appendicitis", **given}, format="json")
    assert reply.status_code == 201, reply.json()
    return finished(reply.json()["id"])


def test_the_citations_on_a_concept_from_the_library(api, owner, export, tmp_path, monkeypatch):
    monkeypatch.setenv("MIR_HOME", str(tmp_path / "home"))
    load_literature([export], library_folder(), current_vocabulary(), workers=1)
    cohort = collected(api(owner), subheadings=True, publication_type="case reports")
    assert (cohort.name, cohort.visit_count) == ("Citations on Appendicitis", 8)
    assert keys(cohort) == {"Appendectomy", "Appendicitis/surgery", "Appendicitis/diagnosis"}
    assert collected(api(owner), limit=3).visit_count == 3
    assert "no citation on Malaria" in collected(api(owner), concept="Malaria").message
    assert library_size(library_folder()) == 21


def test_collecting_and_counting_on_pubmed(api, owner, export, monkeypatch):
    with StandIn(Corpus(read_citations(export), current_vocabulary())) as pubmed:
        for name, value in pubmed.environment(key=True, rate=500).items():
            monkeypatch.setenv(name, value)
        assert keys(collected(api(owner))) == {"Appendectomy", "Appendicitis"}
        rule = {"kind": "add", "antecedent": ["Asthma"], "consequent": ["Appendicitis/surgery"]}
        api(owner).post("/api/v1/curated-rules/", rule, format="json")
        found = api(owner).get("/api/v1/expand/", {"q": "asthma"}).json()
    assert (found["source"], found["original_hits"], found["hits"]) == ("pubmed", 5, 11)


def test_shares_agree_with_the_rules(api, owner, mined):
    tables = api(owner).get(f"/api/v1/analyses/{mined.pk}/shares/").json()
    assert tables["collection"] == {
        "documents": 21,
        "fewest_items": 0,
        "most_items": 2,
        "mean_items": 34 / 21,
    }
    counted = [[row[name] for name in ("rules", "ancestor", "siblings", "new")] for row in tables["results"]]
    assert counted == [[3, 1, 1, 1], [2, 0, 1, 1]]
    query = {"analysis": mined.pk, "kinship": "ancestor", "basis": "exact"}
    [rule] = api(owner).get("/api/v1/rules/", query).json()["results"]
    assert (rule["antecedent"], rule["reason"]) == (["Heart Failure, Systolic"], "vocabulary")


def test_a_corrected_link_changes_the_class(owner, mined):
    relink_item(item=mined.cohort.items.get(key="Appendectomy"), concepts=["Appendicitis"], user=owner)
    assert mined.rules.get(antecedent=["Appendectomy"]).kinship == "same"


def test_documents_are_not_patients(client, api, reader, mined):
    rules = api(reader).get("/api/v1/rules/", {"analysis": mined.pk}).json()["results"]
    assert sorted(rule["count"] for rule in rules) == [4, 4, 4, 6, 6]
    client.force_login(reader)
    rule = mined.rules.first()
    addresses = [each.get_absolute_url() for each in (mined, mined.cohort, rule)]
    addresses += [reverse(name, args=[mined.pk]) for name in ("browse:rules", "indexing:structure")]
    for address in addresses:
        page = client.get(address).text.partition("<main")[2].partition("</main>")[0]
        assert "ocuments" in page
        assert not [word for word in ("Patients", " patients", "Visits", " visits") if word in page], address


def test_a_reviewer_gets_no_table_that_gives_away_a_count_or_a_verdict(api, reviewer, analysis):
    address = f"/api/v1/analyses/{analysis.pk}/shares/"
    shown = analysis.rules.filter(small_cell=False).count()
    assert sum(row["rules"] for row in api(reviewer).get(address).json()["results"]) == shown
    assert shown < analysis.rule_count
    analysis.blinded = True
    analysis.save()
    assert api(reviewer).get(address).status_code == 403
    assert api(reviewer).get("/api/v1/rules/", {"analysis": analysis.pk, "kinship": "new"}).status_code == 400
    rules = api(reviewer).get("/api/v1/rules/", {"analysis": analysis.pk}).json()["results"]
    assert {rule["kinship"] for rule in rules} == {None}
