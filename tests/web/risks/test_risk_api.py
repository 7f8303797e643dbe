import csv
import io

import pytest

from miner.risk import RiskOptions, Summary, assess_risk, study_of
from mir_web.analyses.models import Analysis
from mir_web.cohorts.actions import store_cohort
from mir_web.cohorts.models import Membership, Role
from mir_web.jobs.runner import run_here
from tests.risk.cohorts import cohort_of


def test_a_started_analysis_gives_the_librarys_summaries_with_verdicts(api, researcher, cohort):
    client = api(researcher)
    asked = {"cohort": cohort.pk, "outcome": "250*", "source": "sample", "top": 5, "baseline": 0}
    started = client.post("/api/v1/risks/", asked, format="json")
    assert (started.status_code, started.json()["kind"]) == (201, "risk")
    url = f"/api/v1/risks/{started.json()['id']}/"
    assert client.get(url).json()["study"] is None

    run_here(Analysis.objects.get(), wait=False)

    found = client.get(url).json()
    options = RiskOptions(outcome="250*", top=5)
    direct = assess_risk(study_of(cohort.load(), options), options)
    assert found["analysis"]["status"] == "done"
    assert (found["study"]["cases"], found["study"]["prevalent"]) == (
        direct.study.cases,
        direct.study.prevalent,
    )
    assert [row["summary"] for row in found["comparison"]] == list(Summary)
    for summary in Summary:
        rules, expected = found["summaries"][summary], direct.summary(summary)
        assert [rule["antecedent"] for rule in rules] == expected["items"].to_list() != []
        risks = [rule["details"]["relative_risk"] for rule in rules]
        assert risks == pytest.approx(expected["relative_risk"].to_list())
        assert all(rule["verdict"] != "pending" and rule["consequent"] == ["250.00"] for rule in rules)
    obesity = next(rule for rule in found["summaries"]["bus"] if rule["antecedent"] == ["278.00"])
    assert obesity["verdict"] == "obvious"

    curves = client.get(f"{url}curves/{obesity['id']}/").json()
    assert curves["covered"][-1]["incidence"] > curves["others"][-1]["incidence"] > 0


def test_a_reviewers_curve_has_fewer_of_the_same_points(api, owner, reviewer, analysis):
    url = f"/api/v1/risks/{analysis.pk}/curves/{analysis.rules.order_by('count').last().pk}/"
    whole, guarded = (api(user).get(url).json()["covered"] for user in (owner, reviewer))
    assert 1 < len(guarded) < len(whole)
    assert all(point in whole for point in guarded)


def test_the_export_has_the_risks(api, owner, analysis):
    reply = api(owner).get(f"/api/v1/analyses/{analysis.pk}/export/csv/")
    rows = list(csv.DictReader(io.StringIO(reply.getvalue().decode("utf-8-sig"))))
    assert len(rows) == analysis.rule_count > 0
    assert all(int(row["observed"]) > float(row["expected"]) and row["summaries"] for row in rows)


@pytest.mark.parametrize(
    ("options", "field"),
    [({}, "outcome"), ({"outcome": "x", "cut": "bmi=x"}, "cut"), ({"outcome": "x", "topp": 1}, "topp")],
)
def test_a_bad_option_is_named(api, owner, cohort, options, field):
    reply = api(owner).post(
        "/api/v1/risks/", {"cohort": cohort.pk, "source": "sample", **options}, format="json"
    )
    assert reply.status_code == 400
    assert field in reply.json()["fields"]
    assert not Analysis.objects.exists()


def test_an_analysis_that_finds_no_rule_is_done(api, owner, run_risk):
    analysis = run_risk(outcome="845.00")
    found = api(owner).get(f"/api/v1/risks/{analysis.pk}/").json()
    assert (found["analysis"]["status"], found["summaries"]["bus"], found["comparison"]) == ("done", [], [])


def test_bands_and_a_list_of_outcomes_are_linked(owner, run_risk):
    patients = [{9: "asthma" if n % 4 else "stroke"} if n < 60 else {9: "acne"} for n in range(400)]
    values = [(n, 0, "body_mass_index", 35 if n < 100 else 20) for n in range(400)]
    stored = store_cohort(
        cohort=cohort_of(*patients, ends=[50] * 400, measurements=values), name="x", owner=owner
    )
    analysis = run_risk(stored, outcome=["asthma", "stroke"], cut="body_mass_index=30")
    assert dict(analysis.items.values_list("key", "concepts")) == {
        "body_mass_index>=30": ["D015992"],
        "asthma or stroke": ["D001249", "D020521"],
    }


def test_a_reviewer_gets_no_small_count(api, owner, reviewer, run_risk, client):
    # Every one of the 30 patients with gout gets the outcome but 3, and 4 patients had it before.
    patients = [{0: "gout", 5 + n: "dm"} for n in range(27)] + [{0: "gout"}] * 3 + [{0: "dm"}] * 4
    patients += [{0: "acne", 50 + n: "dm"} for n in range(20)] + [{0: "acne"}] * 500
    stored = store_cohort(cohort=cohort_of(*patients, ends=[100] * len(patients)), name="x", owner=owner)
    Membership.objects.create(cohort=stored, user=reviewer, role=Role.REVIEWER)
    analysis = run_risk(stored, outcome="dm")
    url = f"/api/v1/risks/{analysis.pk}/"
    curves = f"{url}curves/{analysis.rules.get().pk}/"

    whole, guarded = (api(user).get(url).json() for user in (owner, reviewer))

    assert (whole["study"]["prevalent"], whole["summaries"]["bus"][0]["count"]) == (4, 27)
    assert api(owner).get(curves).json()["covered"]
    rule = guarded["summaries"]["bus"][0]
    assert (rule["withheld"], rule["count"], rule["details"]) == (True, None, {})
    assert guarded["study"]["prevalent"] is guarded["study"]["unfollowed"] is None
    assert all(row["case_coverage"] is row["patient_coverage"] is None for row in guarded["comparison"])
    assert api(reviewer).get(curves).json() == {"covered": [], "others": []}
    client.force_login(reviewer)
    page = client.get(analysis.get_absolute_url()).text
    assert "Withheld" in page
    assert "<polyline" not in page
    assert ">27<" not in page
