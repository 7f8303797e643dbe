import polars as pl

from mir_web.analyses.actions import start_analysis
from mir_web.analyses.models import FLAGGED, Tier
from mir_web.analyses.ranking import ranked
from mir_web.cohorts.actions import relink_item
from mir_web.jobs.runner import run_here
from ontology.items import Item, System


def test_each_card_with_a_flagged_rule_is_led_by_its_strongest(analysis):
    flagged = analysis.rules.filter(verdict__in=FLAGGED, shorter=None).order_by("-number")
    strongest = {rule.card: rule.pk for rule in flagged}
    assert len(strongest) < len(flagged)
    assert set(analysis.rules.filter(leads_card=True).values_list("pk", flat=True)) == set(strongest.values())


def test_a_rule_that_adds_nothing_takes_the_shorter_rules_verdict(analysis):
    longer = analysis.rules.exclude(shorter=None).select_related("shorter")
    assert longer
    for rule in longer:
        assert (rule.data_check, rule.shorter.data_check) == ("adds_nothing", "holds")
        assert set(rule.shorter.antecedent) < set(rule.antecedent)
        assert (rule.verdict, rule.reason) == (rule.shorter.verdict, rule.shorter.reason)


def test_it_does_so_even_when_the_shorter_rule_missed_a_threshold(analysis, cohort, owner):
    shorter = {(*rule.antecedent, *rule.consequent): rule.reason for rule in analysis.rules.all()}
    surest = analysis.rules.exclude(shorter=None).latest("confidence")
    options = {"source": "sample", "min_confidence": surest.confidence}
    stricter = start_analysis(cohort=cohort, author=owner, options=options)
    run_here(stricter)
    alone = stricter.rules.filter(data_check="adds_nothing", shorter=None)
    assert alone
    for rule in alone:
        assert rule.reason == shorter[(*rule.shorter_antecedent, *rule.consequent)]


def test_correcting_an_item_judges_again_only_the_rules_that_hold_it(analysis, cohort, owner):
    rule = analysis.rules.filter(reason="literature", data_check="holds").first()
    key = rule.antecedent[0]
    relink_item(item=cohort.items.get(key=key), concepts=[], user=owner)
    for pending in analysis.rules.filter(verdict="pending"):
        assert key in pending.antecedent + pending.consequent
    run_here(analysis)
    rule.refresh_from_db()
    assert (analysis.status, rule.verdict, rule.reason) == ("done", "undetermined", "unlinked")
    assert not analysis.rules.filter(verdict="pending")


def test_the_queue_goes_by_tier_and_then_by_the_odds_ratios_lower_bound():
    given = [
        ("V58.61", "427.31", "holds", 9.0, 8.0),
        ("428.0", "427.31", "holds", 3.0, 2.0),
        ("585.9", "403.90", "holds", 50.0, 40.0),
        ("486", "496", "too_few", 30.0, 20.0),
        ("427.32", "428.22", "holds", 4.0, 3.0),
    ]
    rules = pl.DataFrame(
        [
            {"antecedent": [a], "consequent": [c], "data_check": check, "adjusted_or": ratio, "strength": low}
            | {"count": 50, "patients": 50, "antecedent_count": 100, "consequent_count": 100, "shorter": None}
            | {"shorter_antecedent": None}
            for a, c, check, ratio, low in given
        ]
    )
    items = {code: Item(code, System.ICD9, code) for rule in given for code in rule[:2]}
    order = ranked(rules, items, total=1000)
    assert order["row"].to_list() == [4, 1, 3, 2, 0]
    assert order["tier"].to_list() == [
        Tier.MAIN,
        Tier.MAIN,
        Tier.EXPLORATORY,
        Tier.CONVENTION,
        Tier.CONVENTION,
    ]
    assert order["card"][0] == order["card"][1]
    assert order["card"].n_unique() == 4
