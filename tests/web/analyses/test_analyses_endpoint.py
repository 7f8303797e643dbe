import pytest

from mir_web.analyses import judging
from mir_web.analyses.models import Analysis
from mir_web.jobs.runner import run_here, run_next

URL = "/api/v1/analyses/"


def verdicts(analysis):
    return list(
        analysis.rules.order_by("number").values_list("antecedent", "consequent", "verdict", "reason")
    )


def start(client, cohort, **options):
    reply = client.post(URL, {"cohort": cohort.pk, "source": "sample", **options})
    assert reply.status_code == 201, reply.data
    assert reply.data["status"] == "queued"
    return Analysis.objects.get(pk=reply.data["id"])


def test_an_analysis_records_what_it_takes_to_repeat_it(api, owner, analysis):
    shown = api(owner).get(f"{URL}{analysis.pk}/").data
    assert shown["parameters"].items() >= {"min_patients": 11, "max_length": 3, "min_lift": 1.5}.items()
    assert shown["parameters"].items() >= {"source": "sample", "method": "calibrated"}.items()
    assert shown["source_size"] > 40_000
    assert shown["vocabulary_release"]
    assert shown["calibration"]
    assert shown["verdict_counts"]["pending"] == 0
    assert sum(shown["verdict_counts"].values()) == shown["rule_count"] > 0


def test_flags_are_options(api, owner, cohort):
    analysis = start(api(owner), cohort, min_count=30, min_confidence=0.3, max_length=2, level="category")
    run_here(analysis)
    rules = list(analysis.rules.all())
    assert rules
    for rule in rules:
        assert rule.count >= 30
        assert rule.confidence >= 0.3
        assert [len(code) for code in rule.antecedent + rule.consequent] == [3, 3]


@pytest.mark.parametrize(
    ("options", "field"),
    [
        ({"min_support": 100}, "min_support"),
        ({"min_confidense": 0.5}, "min_confidense"),
        ({"source": None}, "source"),
    ],
)
def test_a_bad_option_is_named_and_starts_nothing(api, owner, cohort, options, field):
    reply = api(owner).post(URL, {"cohort": cohort.pk, "source": "sample", **options})
    assert (reply.status_code, list(reply.data["fields"])) == (400, [field])
    assert not Analysis.objects.exists()


def test_thresholds_that_leave_nothing_give_advice_that_reviewers_do_not_see(api, owner, reviewer, cohort):
    analysis = start(api(owner), cohort, min_count=3999)
    run_here(analysis)
    assert (analysis.status, analysis.rule_count) == ("done", 0)
    assert "--min-count" in api(owner).get(f"{URL}{analysis.pk}/").data["message"]
    assert "--min-count" not in api(reviewer).get(f"{URL}{analysis.pk}/").data["message"]


def test_cancelled_midway_and_resumed_gives_the_same_verdicts(api, owner, cohort, analysis, monkeypatch):
    monkeypatch.setattr(judging, "BATCH_RULES", 7)
    second = start(api(owner), cohort)
    for _ in range(4):  # mining, calibrating and two batches
        run_next(second.steps)
    assert api(owner).post(f"{URL}{second.pk}/cancel/").data["status"] == "cancelled"
    assert not run_next(second.steps)
    judged = second.rules.filter(shorter=None).exclude(verdict="pending").order_by("number")
    assert list(judged.values_list("number", flat=True)) == list(range(14))
    assert api(owner).post(f"{URL}{second.pk}/resume/").status_code == 200
    run_here(second)
    assert verdicts(second) == verdicts(analysis)
    leaders = [set(each.rules.filter(leads_card=True).values_list("number")) for each in (analysis, second)]
    assert leaders[0] == leaders[1]


def test_judging_again_keeps_the_rules_and_mines_nothing(api, owner, analysis):
    before, keys = verdicts(analysis), set(analysis.rules.values_list("pk"))
    reply = api(owner).post(f"{URL}{analysis.pk}/rejudge/", {"before": 1900})
    assert reply.data["verdict_counts"]["pending"] == analysis.rule_count
    assert list(analysis.steps.values_list("queue", flat=True)) == ["literature"]
    api(owner).post(f"{URL}{analysis.pk}/rejudge/", {"before": None, "hide_direct": True})
    run_here(analysis)
    assert set(analysis.rules.values_list("pk")) == keys
    assert "literature" in {rule[3] for rule in before} - {rule[3] for rule in verdicts(analysis)}


def test_only_what_is_running_can_be_cancelled(api, owner, analysis):
    assert api(owner).post(f"{URL}{analysis.pk}/cancel/").status_code == 400
    assert api(owner).post(f"{URL}{analysis.pk}/resume/").status_code == 400
