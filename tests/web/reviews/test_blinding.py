import re

import pytest
from django.urls import reverse

from mir_web.analyses.models import Analysis, Rule
from mir_web.reviews.actions import record_review
from mir_web.reviews.models import Review
from tests.web.browse.pages import text


@pytest.fixture(autouse=True)
def blinded(client, analysis, reviewer):
    Analysis.objects.update(blinded=True)
    client.force_login(reviewer)


def test_nothing_that_a_blind_reviewer_gets_depends_on_verdicts_or_colleagues(client, analysis, rules, owner):
    by_analysis = ["browse:analysis", "browse:progress", "browse:network", "browse:rules", "browse:report"]
    by_analysis += [
        "reviews:queue",
        "reviews:history",
        "reviews:agreement",
        "analysis-detail",
        "analysis-queue",
    ]
    by_rule = ["browse:rule", "reviews:card", "rule-detail", "rule-evidence", "rule-graphml"]
    urls = [reverse(name, args=[analysis.pk]) for name in by_analysis]
    urls += [reverse(name, args=[rule.pk]) for name in by_rule for rule in rules.values()]
    urls += [reverse("browse:item", args=[item.pk]) for item in analysis.items.all()]
    urls += [reverse("analysis-export", args=[analysis.pk, kind]) for kind in ("csv", "jsonl")]
    urls += [
        f"{reverse('review-list')}?analysis={analysis.pk}",
        reverse("analysis-agreement", args=[analysis.pk]),
    ]
    for query in ("", "verdict=probable", "reason=bridge", "data_check=holds", "queue=true", "queue=false"):
        urls += [f"{reverse(name, args=[analysis.pk])}?{query}" for name in ("browse:rules", "browse:report")]
        urls.append(f"{reverse('rule-list')}?analysis={analysis.pk}&{query}")

    def replies():
        return {url: re.sub(rb'"[A-Za-z0-9]{64}"', b"", client.get(url).getvalue()) for url in urls}

    before = replies()
    judgement = {"verdict": "spurious", "reason": "chance", "why": "Other.", "score": 9, "evidence_keys": []}
    Rule.objects.update(**judgement, verdicts={}, data_check="chance", leads_card=False, tier=1)
    Rule.objects.exclude(pk=rules["obvious"].pk).update(
        shorter=rules["obvious"], shorter_antecedent=["274.9"]
    )
    record_review(rule=rules["probable"], reviewer=owner, answer="obvious", comment="Plainly", blind=False)
    after = replies()
    assert [url for url in urls if before[url] != after[url]] == []


def test_a_blinded_queue_holds_every_verdict(api, analysis, rules, reviewer):
    client, seen = api(reviewer), []
    while rule := client.get(reverse("analysis-queue", args=[analysis.pk])).json()["rule"]:
        assert client.post(reverse("review-list"), {"rule": rule["id"], "answer": "unsure"}).json()["blind"]
        seen.append(Rule.objects.get(pk=rule["id"]).verdict)
    assert sorted(seen) == ["obvious", "probable", "spurious", "undetermined"]


def test_revealing_shows_one_rule_and_makes_the_answer_final(client, api, rules, reviewer, owner):
    rule, other = rules["probable"], rules["reverse"]
    for each in (rule, other):
        record_review(rule=each, reviewer=owner, answer="obvious", comment="Plainly", blind=False)
    review = record_review(rule=rule, reviewer=reviewer, answer="spurious", blind=True)
    assert rule.why not in text(client, "browse:rule", rule.pk)

    assert api(reviewer).post(reverse("review-reveal", args=[review.pk])).json()["verdict"] == "probable"
    assert all(each in text(client, "browse:rule", rule.pk) for each in (rule.why, "Plainly"))
    assert not any(each in text(client, "browse:rule", other.pk) for each in (other.why, "Plainly"))
    assert api(reviewer).post(reverse("review-undo", args=[review.pk])).status_code == 400
    assert (
        api(reviewer).post(reverse("review-list"), {"rule": rule.pk, "answer": "probable"}).status_code == 400
    )
    assert Review.objects.current().get(reviewer=reviewer).answer == "spurious"


def test_lifting_the_blinding_shows_everything(client, analysis, rules, owner, reviewer):
    client.force_login(owner)
    client.post(reverse("browse:edit", args=[analysis.pk]), {"name": "Open"})
    client.force_login(reviewer)
    assert rules["probable"].why in text(client, "reviews:queue", analysis.pk)
