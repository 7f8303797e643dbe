import json
import math

import pytest

from mir_web.analyses.actions import start_analysis
from mir_web.analyses.viewer import FIGURES
from mir_web.jobs.runner import run_here

URL = "/api/v1/rules/"


def walk(client, **query):
    page = client.get(URL, query)
    assert page.status_code == 200, page.data
    rules = page.json()["results"]
    while page.data["next"]:
        page = client.get(page.data["next"])
        rules += page.json()["results"]
    return rules


def test_pages_hold_each_rule_once_in_the_order_asked_for(api, owner, analysis):
    rules = walk(api(owner), analysis=analysis.pk, sort="confidence", page_size=17)
    assert len({rule["id"] for rule in rules}) == len(rules) == analysis.rule_count
    assert rules == sorted(rules, key=lambda rule: -rule["confidence"])


def test_filters_keep_exactly_the_rules_that_match(api, owner, analysis):
    everything = walk(api(owner))
    for query, keep in [
        ({"verdict": "obvious"}, lambda rule: rule["verdict"] == "obvious"),
        (
            {"data_check": "holds", "min_lift": 3},
            lambda rule: rule["data_check"] == "holds" and rule["lift"] >= 3,
        ),
        ({"q": "4019"}, lambda rule: "401.9" in rule["antecedent"] + rule["consequent"]),
        (
            {"q": "D006333 427.31"},
            lambda rule: {"428.0", "427.31"} <= {*rule["antecedent"], *rule["consequent"]},
        ),
        ({"queue": "true"}, lambda rule: rule["leads_card"]),
    ]:
        found = walk(api(owner), analysis=analysis.pk, **query)
        assert found == list(filter(keep, everything)), query
        assert 0 < len(found) < len(everything), query
    for bad in ({"verdict": "likely"}, {"item": 10**30}):
        assert api(owner).get(URL, {"analysis": analysis.pk, **bad}).status_code == 400


def test_an_infinite_conviction_leaves_the_json_valid(api, owner, analysis):
    analysis.rules.update(conviction=math.inf)
    body = api(owner).get(URL, {"analysis": analysis.pk}).content
    assert json.loads(body, parse_constant=pytest.fail)["results"][0]["conviction"] is None


def test_a_reviewer_can_work_out_no_small_count(api, owner, reviewer, cohort):
    options = {"source": "sample", "min_count": 6, "min_patients": 4, "min_confidence": 0.6}
    analysis = start_analysis(cohort=cohort, author=owner, options=options)
    run_here(analysis)
    seen = walk(api(reviewer), analysis=analysis.pk, page_size=1000)
    withheld = [rule for rule in seen if rule["withheld"]]
    assert 0 < len(withheld) < len(seen) < analysis.rule_count
    assert {rule[name] for rule in withheld for name in FIGURES} == {None}
    for rule in (rule for rule in seen if not rule["withheld"]):
        both, left = rule["count"], round(rule["count"] / rule["confidence"])
        right = round(rule["confidence"] / rule["lift"] * analysis.visit_count)
        counts = [rule["patients"], both, left - both, right - both, *rule["details"].values()]
        assert not any(type(count) is int and 0 < count < 11 for count in counts)
    for query in ({"sort": "confidence"}, {"min_confidence": 0}):
        assert not any(rule["withheld"] for rule in walk(api(reviewer), analysis=analysis.pk, **query))
    rare = analysis.rules.filter(patients__lt=11).first()
    assert api(reviewer).get(f"{URL}{rare.pk}/").status_code == 404


def test_a_blinded_reviewer_gets_no_verdict_by_any_road(api, researcher, reviewer, analysis):
    api(researcher).patch(f"/api/v1/analyses/{analysis.pk}/", {"blinded": True})
    client = api(reviewer)
    rules = walk(client, analysis=analysis.pk)
    assert {rule[name] for rule in rules for name in ("verdict", "reason", "why", "data_check")} == {None}
    assert client.get(URL, {"analysis": analysis.pk, "verdict": "obvious"}).status_code == 400
    assert client.get(f"{URL}{rules[0]['id']}/evidence/").json() == []
    assert client.get(f"/api/v1/analyses/{analysis.pk}/").data["verdict_counts"] is None
    assert b"obvious" not in client.get(f"/api/v1/analyses/{analysis.pk}/export/csv/").getvalue()
    assert walk(api(researcher), analysis=analysis.pk, verdict="obvious")
