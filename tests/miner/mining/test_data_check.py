import math
from statistics import NormalDist

import numpy as np
import polars as pl
import pytest
from scipy.stats import fisher_exact

from benchmarks.data_check import planted_results, shuffled, with_frequent_visitor
from miner import MiningOptions, mine_rules
from miner.data_check import checker, tallies
from miner.synthetic import generate_cohort
from tests.miner.mining import naive


def checked(cohort, **options):
    frame = mine_rules(cohort, MiningOptions(**{"min_count": 1, "keep_redundant": True} | options)).frame
    return {(" ".join(row["antecedent"]), " ".join(row["consequent"])): row for row in frame.to_dicts()}


def holding(cohort, **options):
    return {key for key, row in checked(cohort, **options).items() if row["data_check"] == "holds"}


def tabled(*strata):
    """Each stratum is an age, a number of items, and the visits with a and c, a, c, and neither."""
    rows, ages = [], []
    for age, length, counts in strata:
        for items, count in zip(("ac", "a", "c", ""), counts, strict=True):
            rows += [
                [*items, *(f"{len(rows) + n}-{k}" for k in range(length - len(items)))] for n in range(count)
            ]
            ages += [age] * count
    return naive.cohort_of(rows, age=ages)


def pair(*strata):
    return checked(tabled(*strata), min_count=2)["a", "c"]


@pytest.mark.parametrize(("seed", "max_consequent"), [(0, 1), (1, 2)])
def test_statistics_equal_the_twins(monkeypatch, seed, max_consequent):
    monkeypatch.setattr(tallies, "CELLS_PER_CALL", 40)
    monkeypatch.setattr(checker, "SETS_PER_BATCH", 200)
    rng = np.random.default_rng(seed)
    rows = naive.random_baskets(seed, 500, 10, 2.5)
    age = rng.choice([None, 0.5, 1, 4.9, 5], 500).tolist()
    patient = rng.permutation(np.r_[np.arange(400), np.arange(50), np.arange(50)])
    cohort = naive.cohort_of(rows, patient=patient, age=age, sex=rng.choice([None, 0, 1], 500).tolist())
    found = checked(cohort, min_count=35, max_length=3, max_consequent=max_consequent)
    items = sum(cohort.transactions.item_counts >= 35)
    assert {row["data_check"] for row in found.values()} >= {"holds", "adds_nothing"}
    for row in found.values():
        antecedent, consequent = set(row["antecedent"]), set(row["consequent"])
        whole, weakest = antecedent | consequent, row["weakest_item"]
        assert row["patients"] == len(
            {p for p, basket in zip(patient, rows, strict=True) if whole <= set(basket)}
        )
        rules = math.comb(items, 2) * 2 if len(whole) == 2 else math.comb(items, 3) * 3 * max_consequent
        tests = {a: naive.tables(cohort, antecedent - {a}, a, consequent, "adjusted") for a in antecedent}
        p_values = {
            a: min(1, 2 * rules * NormalDist().cdf(-naive.z_score(*test))) for a, test in tests.items()
        }
        assert row["p_value"] == pytest.approx(p_values[weakest], rel=1e-4, abs=1e-10)
        assert (row["data_check"] == "holds") == (max(p_values.values()) <= 0.05)
        for level in ("crude", "age_sex", "adjusted"):
            expected = naive.odds_ratio(
                naive.tables(cohort, antecedent - {weakest}, weakest, consequent, level)[0]
            )
            assert expected is None or row[f"{level}_or"] == pytest.approx(expected)


def test_one_table_gives_woolfs_interval():
    row = pair((40, 2, (60, 40, 30, 170)))
    error = math.sqrt(1 / 60 + 1 / 40 + 1 / 30 + 1 / 170)
    bounds = [8.5 * math.exp(side * 1.959964 * error) for side in (-1, 0, 1)]
    assert [row["adjusted_or_low"], row["adjusted_or"], row["adjusted_or_high"]] == pytest.approx(bounds)


@pytest.mark.parametrize(
    "counts", [(11, 15, 15, 3000), (12, 30, 40, 3000), (40, 20, 20, 40), (30, 300, 100, 3000)]
)
def test_the_far_tail_stays_near_fishers_exact_test(counts):
    exact = fisher_exact([counts[:2], counts[2:]], alternative="greater").pvalue
    ours, fishers = (-NormalDist().inv_cdf(p) for p in (pair((40, 2, counts))["p_value"] / 2, exact))
    assert 0.9 * fishers < ours < 1.01 * fishers


def test_an_empty_cell_still_gives_a_finite_interval():
    row = pair((40, 2, (50, 0, 10, 100)))
    assert row["adjusted_or"] == pytest.approx(50.5 * 100.5 / (0.5 * 10.5))
    assert row["data_check"] == "holds"


@pytest.mark.parametrize(
    ("strata", "expected"),
    [
        ([(40, 2, (200, 100, 100, 600))], ("holds", None, False)),
        ([(40, 2, (90, 210, 210, 490))], ("chance", None, False)),
        ([(40, 2, (2, 3, 3, 500))], ("too_few", None, False)),
        ([(40, 2, (10, 0, 0, 500))], ("too_few", None, False)),
        ([(80, 2, (360, 240, 240, 160)), (20, 2, (10, 90, 90, 810))], ("confounded", "age_and_sex", False)),
        ([(3, 2, (360, 240, 240, 160)), (0.5, 2, (10, 90, 90, 810))], ("confounded", "age_and_sex", False)),
        ([(40, 4, (360, 240, 240, 160)), (40, 2, (10, 90, 90, 810))], ("confounded", "diagnoses", False)),
        ([(80, 2, (320, 280, 280, 120)), (20, 2, (2, 98, 98, 1802))], ("confounded", "age_and_sex", True)),
    ],
)
def test_each_result(strata, expected):
    row = pair(*strata)
    assert (row["data_check"], row["confounder"], row["reversed"]) == expected


def test_without_age_or_sex_that_odds_ratio_is_missing():
    row = pair((None, 2, (200, 100, 100, 600)))
    assert (row["crude_or"], row["age_sex_or"]) == (pytest.approx(12), None)


@pytest.fixture(scope="module")
def bystanders():
    """c follows a, and d follows only b and e together. Fillers give each visit the same length."""
    rng = np.random.default_rng(0)
    held = rng.random((4000, 7)) < 0.5
    held[:, 2] = rng.random(4000) < np.where(held[:, 0], 0.6, 0.2)
    held[:, 3] = rng.random(4000) < np.where(held[:, 1] == held[:, 4], 0.7, 0.3)
    return naive.cohort_of(
        [
            [name if on else f"{v}{name}" for name, on in zip("abcdexy", row, strict=True)]
            for v, row in enumerate(held)
        ]
    )


def test_a_rule_that_adds_nothing_points_at_the_shortest_that_holds(bystanders):
    found = checked(bystanders, min_count=20)
    rows = list(found.values())
    assert found["a x", "c"]["shorter_antecedent"] == ["a"]
    assert found["a b e x y", "d"]["shorter_antecedent"] == ["b", "e"]
    holds = {(frozenset(r["antecedent"]), r["consequent"][0]) for r in rows if r["data_check"] == "holds"}
    for row in rows:
        antecedent, consequent = row["antecedent"], row["consequent"][0]
        shorter = [s for s in naive.subsets(antecedent, 1, len(antecedent)) if (s, consequent) in holds]
        assert (row["data_check"] == "adds_nothing") == (
            bool(shorter) and frozenset(antecedent) not in shorter
        )
        if row["data_check"] == "adds_nothing":
            target = rows[row["shorter"]]
            assert (target["antecedent"], target["consequent"]) == (row["shorter_antecedent"], [consequent])
            assert frozenset(target["antecedent"]) in shorter
            assert len(target["antecedent"]) == len(shorter[0])
        else:
            assert row["shorter"] is row["shorter_antecedent"] is None


def test_a_shorter_rule_below_the_thresholds_still_counts(bystanders):
    everything = checked(bystanders, min_count=20)
    some = checked(bystanders, min_count=20, require_antecedent=["x"])
    for key in (("a x", "c"), ("b e x y", "d")):
        assert some[key] == everything[key] | {"shorter": None}
        assert some[key]["data_check"] == "adds_nothing"


def test_chronic_conditions_that_are_independent_do_not_hold():
    rng = np.random.default_rng(0)
    conditions = [[f"i{n}" if rng.random() < 0.2 else f"no{n}" for n in range(8)] for _ in range(300)]
    patient = np.repeat(np.arange(300), rng.integers(5, 30, 300))
    rows, wanted = [conditions[p] for p in patient], {"max_length": 2, "exclude": ["no*"]}
    assert len(holding(naive.cohort_of(rows), **wanted)) > 5, "the visits alone would mislead"
    assert not holding(naive.cohort_of(rows, patient=patient), **wanted)


@pytest.mark.parametrize("size", [2, 6])
def test_one_patient_with_500_identical_visits_makes_no_rule_hold(size):
    cohort = generate_cohort(5000, seed=size)
    rng = np.random.default_rng(size)
    items = rng.choice(np.flatnonzero(cohort.transactions.item_counts >= 20), size, replace=False)
    before = holding(cohort, max_length=3, min_count=5)
    assert before
    assert holding(with_frequent_visitor(cohort, items, 500), max_length=3, min_count=5) <= before


def test_planted_rules_hold_and_the_confounded_pair_does_not():
    results = [planted_results(generate_cohort(30_000, seed=seed)) for seed in range(3)]
    assert np.mean([result == "holds" for planted, _ in results for result in planted]) >= 0.95
    assert [confounded for _, confounded in results] == ["confounded"] * 3


def test_real_pairs_hold(nhds):
    frame = mine_rules(nhds, MiningOptions(max_length=2).for_analysis(nhds)).frame
    found = {(row["antecedent"][0], row["consequent"][0]): row for row in frame.to_dicts()}
    assert found["278.00", "327.23"]["data_check"] == found["428.0", "427.31"]["data_check"] == "holds"
    odds = [found["428.0", "427.31"][name] for name in ("crude_or", "age_sex_or", "adjusted_or")]
    assert odds == pytest.approx([7.3, 3.3, 2.6], abs=0.1)


def test_shuffled_records_hold_no_rules(nhds):
    frame = mine_rules(shuffled(nhds, seed=0), MiningOptions().for_analysis(nhds)).frame
    assert len(frame) > 5000
    assert len(frame.filter(pl.col("data_check") == "holds")) <= 2
