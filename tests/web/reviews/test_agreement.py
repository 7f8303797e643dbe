import pytest
from django.urls import reverse
from hypothesis import assume, given
from hypothesis import strategies as st

from mir_web.analyses.models import Rule
from mir_web.reviews.actions import record_review, undo_review
from mir_web.reviews.confusion import CLASSES, Confusion
from tests.web.browse.pages import text


def test_the_thesis_table_gives_the_thesis_figures():
    table = Confusion(((48, 9, 0), (11, 8, 1), (8, 23, 5)), left_out=0)
    assert table.compared == 113
    assert table.accuracy == pytest.approx(0.54, abs=0.005)
    assert table.obvious_accuracy == pytest.approx(0.752, abs=0.0005)


@given(st.lists(st.tuples(st.sampled_from(CLASSES), st.sampled_from(CLASSES)), min_size=1))
def test_kappa_equals_a_count_over_all_pairings(pairs):
    observed = sum(first == second for first, second in pairs) / len(pairs)
    expected = sum(first == second for first, _ in pairs for _, second in pairs) / len(pairs) ** 2
    assume(expected < 1)
    assert Confusion.of(pairs).kappa == pytest.approx((observed - expected) / (1 - expected))


def test_figures_that_are_undefined_are_none():
    assert Confusion.of([("obvious", "obvious")]).kappa is None
    declined = Confusion.of([("unsure", "obvious"), ("probable", "undetermined")])
    assert (declined.accuracy, declined.kappa, declined.left_out) == (None, None, 2)


def test_agreement_is_by_method_and_between_reviewers(client, api, analysis, rules, owner, reviewer):
    Rule.objects.filter(pk=rules["spurious"].pk).update(
        verdicts={"calibrated": "spurious", "terms": "probable"}
    )
    answers = {
        owner: {"obvious": "obvious", "probable": "obvious", "spurious": "spurious"},
        reviewer: {"obvious": "obvious", "probable": "probable", "undetermined": "spurious"},
    }
    for user, given_answers in answers.items():
        for name, answer in given_answers.items():
            record_review(rule=rules[name], reviewer=user, answer=answer, blind=False)
    undo_review(review=record_review(rule=rules["obvious"], reviewer=owner, answer="spurious", blind=False))

    found = api(owner).get(reverse("analysis-agreement", args=[analysis.pk])).json()
    calibrated, terms = (each["confusion"] for each in found["methods"])
    assert calibrated["counts"] == [[2, 1, 0], [0, 1, 0], [0, 0, 1]]
    assert (calibrated["accuracy"], calibrated["left_out"]) == (0.8, 1)
    assert terms["counts"] == [[0, 0, 0], [0, 0, 0], [0, 1, 0]]
    (pair,) = found["reviewers"]
    assert (pair["first"], pair["second"], pair["confusion"]["accuracy"]) == ("owner", "reviewer", 0.5)
    client.force_login(reviewer)
    assert "Accuracy80%" in text(client, "reviews:agreement", analysis.pk)
