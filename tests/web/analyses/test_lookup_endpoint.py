import pytest

from mir_web.analyses.actions import start_analysis
from mir_web.jobs.runner import run_here

URL = "/api/v1/lookup/"


def test_the_rules_that_apply_are_those_whose_whole_antecedent_is_present(api, owner, analysis):
    has = {"428.0", "244.9", "250.00"}
    reply = (
        api(owner)
        .post(URL, {"analysis": analysis.pk, "codes": ["4280", " e03.9", "250.00", "gibberish"]})
        .data
    )
    expected = [rule for rule in analysis.rules.order_by("number") if has >= set(rule.antecedent)]
    assert [rule["id"] for rule in reply["results"]] == [rule.pk for rule in expected]
    assert reply["total"] == len(expected) > 3
    assert [rule["consequent_present"] for rule in reply["results"]] == [
        has >= set(r.consequent) for r in expected
    ]
    assert reply["unmatched"] == ["gibberish"]


@pytest.mark.parametrize(("level", "key"), [("category", "428"), ("ccs", "108"), ("mesh", "D006333")])
def test_codes_are_raised_to_the_level_that_was_mined(api, owner, cohort, level, key):
    analysis = start_analysis(cohort=cohort, author=owner, options={"source": "sample", "level": level})
    run_here(analysis)
    results = api(owner).post(URL, {"analysis": analysis.pk, "codes": ["428.0"]}).data["results"]
    assert {tuple(rule["antecedent"]) for rule in results} == {(analysis.items.get(code=key).key,)}
