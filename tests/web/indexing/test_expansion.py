"""Query expansion, and the curated rules that steer it."""

import pytest
from django.urls import reverse

from literature.expansion import RuleKind, TermRule, expand, pubmed_search
from literature.terms import CHECK_TAGS, parse_terms
from ontology.errors import MirError
from ontology.vocabulary import bundled_vocabulary
from tests.web.indexing.corpus import analysed

MESH = bundled_vocabulary()


def terms(text):
    return parse_terms(MESH, [text])


def query(search, *rules, accept=None):
    parsed = [TermRule(RuleKind(kind), terms(a), terms(c)) for kind, a, c in (r.split(" | ") for r in rules)]
    expansion = expand(MESH, terms(search), parsed, dict.fromkeys(terms(accept), True) if accept else None)
    return pubmed_search(MESH, expansion.expanded).term.replace("[mh]", "").replace('"', "")


@pytest.mark.parametrize(
    ("search", "rules", "expected"),
    [
        ("gout", ["exact | gout | asthma"], "(Gout OR Asthma)"),
        ("gout", ["approximate | gout | asthma"], "(Gout)"),
        ("asthma", ["exact | gout | asthma/therapy"], "(Asthma OR Gout)"),
        ("asthma/therapy", ["exact | gout | asthma"], "(Asthma/therapy)"),
        ("asthma", ["add | gout | asthma", "exact | gout; obesity | asthma"], "(Asthma)"),
        ("gout", ["exact | gout; obesity | asthma"], "(Gout)"),
        (
            "gout; obesity; malaria",
            ["exact | gout; obesity | asthma"],
            "(Gout OR Asthma) AND (Obesity OR Asthma) AND (Malaria)",
        ),
        (
            "systolic heart failure",
            ["exact | heart failure | systolic heart failure"],
            "(Heart Failure, Systolic)",
        ),
        ("gout/therapy", ["add | gout | asthma"], "(Gout/therapy OR Asthma)"),
        ("gout", ["add | gout/therapy | asthma"], "(Gout)"),
        ("heart failure", ["exact | heart failure | systolic heart failure"], "(Heart Failure)"),
        (
            "abdomen/radiography",
            ["replace | abdomen/radiography | abdominal radiography"],
            "(Radiography, Abdominal)",
        ),
        ("gout/therapy", ["replace | gout | asthma"], "(Asthma/therapy)"),
        ("gout", ["replace | gout | asthma", "replace | asthma | gout"], "(Gout)"),
        ("gout", ["exact | asthma | malaria", "replace | gout | asthma"], "(Asthma OR Malaria)"),
        ("gout", ["exact | gout | asthma", "replace | asthma | malaria"], "(Gout OR Malaria)"),
        (" HEPATITIS / Prevention and Control ;", [], "(Hepatitis/prevention and control)"),
    ],
)
def test_expansion(search, rules, expected):
    assert query(search, *rules) == expected


def test_only_an_offer_can_be_accepted():
    assert query("gout", "approximate | gout | asthma", accept="asthma; malaria") == "(Gout OR Asthma)"


@pytest.mark.parametrize("text", ['a" OR "b', 'gout/x" OR "y', ";", "gout/"])
def test_only_the_vocabularys_words_reach_a_query(text):
    with pytest.raises(MirError):
        terms(text)


def test_check_tags_are_headings():
    assert {MESH.name(each) for each in CHECK_TAGS} >= {"Humans", "Female", "Rats", "History, 21st Century"}


@pytest.fixture
def one_way(papers):
    return analysed(papers, require_antecedent=["Asthma"])


def test_exact_rules_apply_and_approximate_ones_are_offered(api, owner, mined, one_way):
    def ask(q, **more):
        return api(owner).get("/api/v1/expand/", {"q": q, "analysis": one_way.pk, **more}).json()

    found = ask("bronchitis", source="sample", analysis=mined.pk)
    assert found["query"] == '("Bronchitis"[mh] OR "Asthma"[mh])'
    assert found["hits"] - found["original_hits"] == found["changes"][0]["gain"] > 0
    [change] = ask("asthma", analysis=mined.pk, decline="D001991")["changes"]
    assert (change["kind"], change["backward"], change["applied"]) == ("exact", True, False)
    found = ask("asthma")
    [offer] = found["changes"]
    assert (found["query"], found["hits"]) == ('("Asthma"[mh])', None)
    assert (offer["name"], offer["confidence"], offer["applied"]) == ("Bronchitis", 0.8, False)
    assert ask("asthma", accept=offer["term"])["query"] == '("Asthma"[mh] OR "Bronchitis"[mh])'


def test_the_page_accepts_an_offer(client, owner, one_way):
    client.force_login(owner)
    assert client.get(reverse("indexing:expand")).context["examples"] == ["Asthma"]
    page = client.get(reverse("indexing:expand"), {"q": "asthma", "accept": "D001991"})
    assert page.context["answer"]["query"] == '("Asthma"[mh] OR "Bronchitis"[mh])'
    assert 'value="D001991" checked' in page.text


def test_only_a_members_analysis_of_citations_expands(api, owner, outsider, mined, analysis):
    assert api(outsider).get("/api/v1/expand/", {"q": "gout", "analysis": mined.pk}).status_code == 404
    assert api(owner).get("/api/v1/expand/", {"q": "gout", "analysis": analysis.pk}).status_code == 400


def test_a_curated_rule_is_made_from_a_mined_one_and_is_its_makers_own(client, api, owner, outsider, mined):
    rule = mined.rules.get(antecedent=["Asthma"])
    client.force_login(owner)
    form = client.get(reverse("indexing:curated"), {"rule": rule.pk}).context["form"]
    assert form.initial == {"antecedent": "Asthma", "consequent": "Bronchitis"}
    client.post(reverse("indexing:curated"), {"kind": "add", **form.initial})
    again = api(owner).post("/api/v1/curated-rules/", {"kind": "add", "rule": rule.pk}, format="json").json()
    assert api(owner).get("/api/v1/curated-rules/").json()["results"] == [again]

    def expanded(user):
        return "Bronchitis" in api(user).get("/api/v1/expand/", {"q": "asthma"}).json()["query"]

    assert (expanded(owner), expanded(outsider)) == (True, False)
    api(owner).delete(f"/api/v1/curated-rules/{again['id']}/")
    assert not expanded(owner)


@pytest.mark.parametrize("consequent", [["Asthma"], ["No such thing"], [], None])
def test_a_senseless_rule_is_refused(api, owner, consequent):
    rule = {"kind": "add", "antecedent": ["asthma"], "consequent": consequent}
    assert api(owner).post("/api/v1/curated-rules/", rule, format="json").status_code == 400
