from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from miner.risk import RiskOptions, Summary, assess_risk, study_of
from miner.risk.rules import relative_risks
from miner.synthetic import DIABETES, PLANTED_RISKS, generate_cohort
from miner.transactions import Transactions
from tests.risk.naive import Naive
from tests.risk.studies import random_study, shuffled, with_short_follow_up

OPTIONS = RiskOptions(outcome="outcome")


def itemsets(frame):
    return [frozenset(items) for items in frame["items"].to_list()]


@pytest.fixture(scope="module", params=[(0, 1), (1, 2), (2, 2), (3, 3), (4, 4)], ids=str)
def twins(request):
    seed, max_length = request.param
    options = replace(OPTIONS, max_length=max_length, top=6, alpha=0.2 + seed % 2 / 3, delta=0.3)
    study = random_study(seed, items=7)
    return assess_risk(study, options), Naive(study, options)


def test_rules_and_their_figures_equal_the_brute_force_twins(twins):
    assessment, naive = twins
    rules = assessment.rules()
    assert naive.rules
    assert sorted(itemsets(rules), key=sorted) == sorted(naive.rules, key=sorted)
    for itemset, rule in zip(itemsets(rules), rules.iter_rows(named=True), strict=True):
        observed, expected = naive.events(itemset)
        rest = ~np.isin(np.arange(len(naive.event)), list(naive.cover(itemset)))
        assert (rule["patients"], rule["observed"]) == (len(naive.cover(itemset)), observed)
        assert rule["expected"] == pytest.approx(expected)
        assert rule["redundant"] == naive.redundant(itemset)
        assert rule["relative_risk"] == pytest.approx(
            observed / expected / (naive.event[rest].sum() / naive.expected[rest].sum())
        )


@pytest.mark.parametrize("summary", Summary)
@pytest.mark.parametrize("batch_words", [1, 1 << 18])
def test_each_summary_agrees_with_its_brute_force_twin(twins, summary, batch_words, monkeypatch):
    monkeypatch.setattr("miner.risk.summaries.BATCH_WORDS", batch_words)
    assessment, naive = twins
    picks = itemsets(assess_risk(assessment.study, assessment.options).summary(summary))
    assert picks
    assert naive.agrees(summary, picks)
    assert not naive.agrees(summary, picks[1:])


@pytest.mark.parametrize("summary", [Summary.APRX, Summary.BUS])
def test_aprx_and_bus_can_pick_what_is_longer_than_any_rule(summary):
    assessment = assess_risk(random_study(1, items=4, prevalence=(0.6, 0.7)), replace(OPTIONS, max_length=1))
    assert max(map(len, itemsets(assessment.summary(summary)))) > 1


def test_the_comparison_equals_a_count_by_hand(twins):
    assessment, naive = twins
    cases = set(np.flatnonzero(naive.event))
    high_risk = {case for case in cases if naive.expected[case] <= np.median(naive.expected[naive.event])}

    def risk(rules):
        ratios = {rule: naive.ratio(rule) for rule in rules}
        return sum(max([1, *(ratios[r] for r in rules if case in naive.cover(r))]) - 1 for case in cases)

    for scores in assessment.comparison():
        picks = itemsets(assessment.summary(scores.summary))
        covered = set().union(*map(naive.cover, picks))
        inside = [rule for rule in naive.rules if any(rule <= pick for pick in picks)]
        assert scores.compression == pytest.approx(len(inside) / len(picks))
        assert scores.overlap == pytest.approx(sum(len(naive.cover(pick)) for pick in picks) / len(covered))
        assert scores.case_coverage == pytest.approx(len(covered & cases) / len(cases))
        assert scores.high_risk_coverage == pytest.approx(len(covered & high_risk) / len(high_risk))
        assert scores.risk_retained == pytest.approx(risk(picks) / risk(naive.rules))


def test_the_interval_is_the_exact_binomial_one():
    risk, low, high = relative_risks(np.array([30, 100]), np.array([10.0, 40.0]), events=100)
    shares = stats.binomtest(30, 100).proportion_ci()
    assert (low[0], high[0]) == pytest.approx([share / (1 - share) * 9 for share in shares])
    assert (risk[1], high[1]) == (np.inf, np.inf)
    assert 1 < low[1] < np.inf


def test_shuffled_outcomes_give_no_rule():
    study, rng = random_study(5), np.random.default_rng(0)
    assert sum(assess_risk(shuffled(study, rng), OPTIONS).rules().is_empty() for _ in range(20)) >= 19


def test_shorter_follow_up_is_no_risk():
    study, rng = random_study(6, risky=0), np.random.default_rng(0)
    runs = (assess_risk(with_short_follow_up(study, rng), OPTIONS).rules() for _ in range(20))
    assert sum(rules.is_empty() for rules in runs) >= 19


def test_an_item_of_middle_age_is_no_risk_where_the_outcome_peaks_then():
    study, rng = random_study(8, patients=6000, items=2, risky=0), np.random.default_rng(0)
    onset = rng.exponential(1000 * np.exp(abs(study.age - 55) / 15))
    middle_aged = np.flatnonzero((abs(study.age - 55) < 10) & (rng.random(len(study)) < 0.5))
    study = replace(
        study,
        transactions=Transactions.from_pairs(middle_aged, 0 * middle_aged, len(study), ["i000", "i001"]),
        days=np.minimum(onset, 500),
        event=onset < 500,
    )
    assert Naive(study, OPTIONS).rules, "a straight line in age is fooled"
    assert assess_risk(study, OPTIONS).rules().is_empty()


@pytest.mark.parametrize("min_patients", [11, 10_000])
def test_with_no_rule_every_summary_is_empty(min_patients):
    assessment = assess_risk(random_study(7, risky=0), replace(OPTIONS, min_patients=min_patients))
    for summary in Summary:
        assert assessment.summary(summary).is_empty()
        assert "relative_risk" in assessment.summary(summary).columns
    assert assessment.comparison() == []


@pytest.mark.parametrize("seed", range(3))
def test_the_planted_risks_of_diabetes_are_found(seed):
    options = RiskOptions(outcome=DIABETES)
    assessment = assess_risk(study_of(generate_cohort(60_000, seed=seed), options), options)
    assert {frozenset([code]) for code in PLANTED_RISKS} <= set(itemsets(assessment.rules()))
    assert set(PLANTED_RISKS) <= set().union(*itemsets(assessment.summary()))
