import pytest
from django.urls import reverse

from mir_web.analyses.models import Analysis
from mir_web.cohorts.models import Membership
from mir_web.jobs.runner import run_here
from mir_web.reviews.models import Review
from tests.web.browse.pages import listed, page, text


@pytest.fixture(autouse=True)
def signed_in(client, reviewer):
    client.force_login(reviewer)


def answer(client, rule, choice, **fields):
    return client.post(reverse("reviews:answer", args=[rule.pk]), {"answer": choice, **fields})


def states():
    return list(Review.objects.order_by("pk").values_list("answer", "state"))


def next_card(api, user, analysis):
    reply = api(user).get(reverse("analysis-queue", args=[analysis.pk])).json()
    return reply["rule"] and reply["rule"]["id"], reply["answered"], reply["total"]


def test_each_reviewer_walks_the_flagged_cards_alone(client, api, analysis, rules, reviewer, owner):
    assert next_card(api, reviewer, analysis) == (rules["probable"].pk, 0, 2)
    assert answer(client, rules["probable"], "obvious", from_queue="on").url.endswith("/review/")
    assert next_card(api, reviewer, analysis) == (rules["undetermined"].pk, 1, 2)
    assert next_card(api, owner, analysis) == (rules["probable"].pk, 0, 2)
    answer(client, rules["undetermined"], "unsure")
    assert next_card(api, reviewer, analysis) == (None, 2, 2)
    assert "You have reviewed every card" in text(client, "reviews:queue", analysis.pk)


def test_near_duplicates_share_a_card(client, api, analysis, rules, reviewer):
    assert listed(page(client, "reviews:queue", analysis.pk)) == [rules["reverse"].pk]
    answer(client, rules["reverse"], "probable")
    assert next_card(api, reviewer, analysis) == (rules["undetermined"].pk, 1, 2)


def test_a_card_does_not_show_a_colleagues_answer(client, api, analysis, rules, owner):
    api(owner).post(
        reverse("review-list"), {"rule": rules["probable"].pk, "answer": "spurious", "comment": "Nonsense"}
    )
    assert "Nonsense" not in text(client, "reviews:queue", analysis.pk)
    assert "Nonsense" in text(client, "browse:rule", rules["probable"].pk)


def test_undo_steps_back_through_the_history_and_keeps_it(client, rules):
    for choice in ("obvious", "spurious"):
        answer(client, rules["probable"], choice)
    first, second = Review.objects.order_by("pk")
    assert states() == [("obvious", "replaced"), ("spurious", "current")]
    for _ in "twice":
        client.post(reverse("reviews:undo", args=[second.pk]))
    assert states() == [("obvious", "current"), ("spurious", "undone")]
    client.post(reverse("reviews:undo", args=[first.pk]))
    assert states() == [("obvious", "undone"), ("spurious", "undone")]


def test_undo_brings_the_card_back_with_its_comment(client, rules):
    answer(client, rules["probable"], "obvious", comment="Seen in clinic")
    undo = reverse("reviews:undo", args=[Review.objects.get().pk])
    assert "Seen in clinic</textarea>" in client.post(undo, {"from_queue": ""}, follow=True).content.decode()


def test_only_its_author_undoes_a_review_and_only_while_a_member(client, api, rules, owner, reviewer):
    answer(client, rules["probable"], "obvious")
    undo = reverse("review-undo", args=[Review.objects.get().pk])
    assert api(owner).post(undo).status_code == 404
    Membership.objects.all().delete()
    assert api(reviewer).post(undo).status_code == 404


def test_a_bad_answer_is_refused(client, api, rules, reviewer):
    answer(client, rules["probable"], "undetermined")
    reply = api(reviewer).post(reverse("review-list"), {"rule": rules["probable"].pk, "answer": "maybe"})
    assert list(reply.json()["fields"]) == ["answer"]
    assert states() == []


def test_the_list_filters_by_review_state(client, analysis, rules):
    answer(client, rules["obvious"], "obvious")
    assert listed(page(client, "browse:rules", analysis.pk, review="mine")) == [rules["obvious"].pk]
    assert len(listed(page(client, "browse:rules", analysis.pk, review="none"))) == len(rules) - 1


def test_reviews_survive_judging_again(client, analysis, rules, owner):
    answer(client, rules["probable"], "obvious")
    client.force_login(owner)
    client.post(reverse("browse:rejudge", args=[analysis.pk]), {"source": "sample", "before": "2000"})
    run_here(analysis, wait=False)
    assert Analysis.objects.get().judging["before"] == 2000
    review = Review.objects.current().get()
    assert (review.rule, review.answer, review.rule.reason) == (rules["probable"], "obvious", "unlinked")
