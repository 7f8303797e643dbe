from math import inf

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from mir_web.browse.views.rules import RULES_PER_PAGE
from tests.web.browse.made import add_rule
from tests.web.browse.pages import listed, page, text


@pytest.fixture(autouse=True)
def signed_in(client, owner):
    client.force_login(owner)


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ({"q": "GOUT cataract"}, ["undetermined"]),
        ({"q": "327"}, ["obvious"]),
        ({"verdict": "probable"}, ["probable", "reverse"]),
        ({"data_check": "confounded"}, ["spurious"]),
        ({"min_confidence": "0.7", "sort": "confidence"}, ["undetermined", "obvious"]),
    ],
)
def test_the_address_holds_the_search(client, analysis, rules, query, found):
    assert listed(page(client, "browse:rules", analysis.pk, **query)) == [rules[name].pk for name in found]


def test_a_bad_filter_is_named_rather_than_ignored(client, analysis, rules):
    document = page(client, "browse:rules", analysis.pk, min_lift="high")
    assert listed(document) == []
    assert "Enter a number" in document.text_content()


def test_an_export_keeps_the_filters_but_not_the_page(client, analysis, rules):
    document = page(client, "browse:rules", analysis.pk, verdict="probable", page="1")
    (link,) = document.xpath("//a[text()='CSV']/@href")
    assert link.endswith("?verdict=probable")
    assert len(client.get(link).getvalue().splitlines()) == 3


def test_a_rule_reads_in_plain_words(client, rules):
    shown = text(client, "browse:rule", rules["spurious"].pk)
    assert "Of the 500 visits with “Cataract”, 40% also have “Prostate hypertrophy”, against 10%" in shown
    assert "After adjustment for age and sex" in shown
    assert all(each in shown for each in ("7.36.1–8.8", "3.32.8–3.9", "2.6 95% CI 2.1–3.1", "Synthetic"))


def test_infinite_and_missing_measures_are_shown_as_such(client, analysis):
    ratios = {
        "crude_or": inf,
        "crude_or_high": inf,
        "age_sex_or": 0,
        "age_sex_or_low": None,
        "adjusted_or": None,
    }
    rule = add_rule(analysis, "274.9", "696.1", "probable", conviction=inf, **ratios)
    assert "Conviction∞" in text(client, "browse:rule", rule.pk)


def test_a_rule_that_adds_nothing_is_listed_under_the_shorter_one(client, analysis, rules):
    shorter = rules["obvious"]
    longer = add_rule(
        analysis,
        "278.00+401.9",
        "327.23",
        "obvious",
        shorter=shorter,
        shorter_antecedent=["278.00"],
        data_check="adds_nothing",
    )
    assert listed(page(client, "browse:rule", shorter.pk)) == [longer.pk]
    assert listed(page(client, "browse:rule", longer.pk)) == [shorter.pk]


def test_a_rule_says_which_side_is_recorded_first(client, analysis):
    order = {"first": "consequent", "antecedent_first": 20, "consequent_first": 90, "same_day": 40}
    details = order | {"order_p_value": 1e-8, "median_gap_days": -210.0}
    rule = add_rule(analysis, "274.9", "696.1", "probable", details=details)
    assert "“Psoriasis” tends to come first, by a median of 210 days" in text(client, "browse:rule", rule.pk)


def test_an_item_lists_the_rules_that_hold_it_on_either_side(client, analysis, rules):
    document = page(client, "browse:item", analysis.items.get(key="366.9").pk)
    assert listed(document) == [rules["undetermined"].pk, rules["spurious"].pk]


def test_no_page_gives_a_reviewer_figures_that_reveal_a_small_count(client, analysis, reviewer, owner):
    figures = {
        "count": 487,
        "patients": 463,
        "antecedent_count": 491,
        "confidence": 0.876,
        "adjusted_or": 37.7,
    }
    rule = add_rule(analysis, "274.9", "696.1", "probable", small_cell=True, **figures)
    pages = [
        (name, analysis.pk) for name in ("browse:analysis", "browse:rules", "browse:report", "reviews:queue")
    ]
    pages += [("browse:rule", rule.pk), ("browse:item", analysis.items.first().pk)]
    for name, key in pages:
        client.force_login(owner)
        assert "463" in text(client, name, key)
        client.force_login(reviewer)
        assert not any(each in text(client, name, key) for each in ("487", "463", "491", "88%", "37.7"))
    assert not page(client, "browse:analysis", analysis.pk).find_class("mark")


def test_a_rare_item_does_not_exist_for_a_reviewer(client, analysis, rules, reviewer):
    analysis.items.update(patients=4)
    client.force_login(reviewer)
    assert client.get(reverse("browse:item", args=[analysis.items.first().pk])).status_code == 404


def test_queries_do_not_grow_with_the_rules(client, analysis, rules):
    rule = rules["probable"]
    names = ("browse:analysis", "browse:network", "browse:rules", "browse:report", "reviews:queue")
    pages = [
        *((name, analysis.pk) for name in names),
        ("browse:rule", rule.pk),
        ("browse:item", rule.items.first().pk),
    ]

    def queries():
        for name, key in pages:
            with CaptureQueriesContext(connection) as captured:
                page(client, name, key)
            yield len(captured)

    few = list(queries())
    for number in range(RULES_PER_PAGE):
        add_rule(analysis, f"274.9+{number}", "696.1", "probable", shorter=rule, card=rule.card)
    assert list(queries()) == few
    assert len(listed(page(client, "browse:rules", analysis.pk, page="2"))) == len(rules)
