import numpy as np
import polars as pl
import pytest
from scipy import stats

from miner.precedence import SCHEMA, recorded_first
from miner.synthetic import DIABETES, generate_cohort
from tests.risk.cohorts import cohort_of


def rules(*sides):
    return pl.DataFrame(
        [(a.split(), c.split()) for a, c in sides], ["antecedent", "consequent"], orient="row"
    )


@pytest.mark.parametrize("seed", range(4))
def test_counts_and_medians_equal_a_count_by_hand(seed, monkeypatch):
    monkeypatch.setattr("miner.precedence.CELLS", 300)
    rng = np.random.default_rng(seed)
    patients = [
        {
            int(day): " ".join(rng.choice(list("aaabbcdef"), 3))
            for day in rng.integers(-50, 50, rng.integers(5))
        }
        for _ in range(150)
    ]
    drawn = [(rng.permutation(list("abcdef")), rng.integers(1, 4), rng.integers(1, 3)) for _ in range(40)]
    sides = [(" ".join(items[:left]), " ".join(items[-right:])) for items, left, right in drawn]

    found = recorded_first(cohort_of(*patients), rules(*sides))

    def complete(days, side):
        firsts = [min((day for day in days if item in days[day]), default=np.nan) for item in side.split()]
        return np.max(firsts)

    for (antecedent, consequent), row in zip(sides, found.iter_rows(named=True), strict=True):
        gaps = np.array([complete(days, consequent) - complete(days, antecedent) for days in patients])
        ahead, behind = int((gaps > 0).sum()), int((gaps < 0).sum())
        assert (row["antecedent_first"], row["consequent_first"]) == (ahead, behind)
        assert row["same_day"] == (gaps == 0).sum()
        assert row["median_gap_days"] == (np.median(gaps[abs(gaps) > 0]) if ahead + behind > 10 else None)
        if ahead + behind and len(antecedent) == len(consequent):
            assert row["order_p_value"] == pytest.approx(stats.binomtest(ahead, ahead + behind).pvalue)


def test_a_longer_side_is_not_called_late_for_its_length():
    rng = np.random.default_rng(0)
    patients = [dict(enumerate(rng.permutation(list("abc")))) for _ in range(600)]
    found = recorded_first(cohort_of(*patients), rules(("a b", "c"), ("c", "a b")))
    assert found["first"].to_list() == ["neither", "neither"]
    assert (
        recorded_first(cohort_of(*[{0: "c", 1: "a b"}] * 30), rules(("a b", "c")))["first"][0] == "consequent"
    )


def test_a_planted_order_is_found_whichever_way_the_arrow_points():
    asked = rules((DIABETES, "357.2"), ("357.2", DIABETES), ("366.10", "562.10"))
    found = recorded_first(generate_cohort(40_000), asked)
    assert found["first"].to_list() == ["antecedent", "consequent", "neither"]
    assert found["median_gap_days"][0] == -found["median_gap_days"][1] > 0


@pytest.mark.parametrize("patient", [{None: "a b"}, {5: "a b"}])
def test_with_no_dates_or_no_second_visit_there_is_no_answer(patient):
    found = recorded_first(cohort_of(*[patient] * 20), rules(("a", "b")))
    assert found.rows() == [(None,) * len(SCHEMA)]


def test_items_that_only_undated_visits_hold_have_no_order():
    found = recorded_first(cohort_of({None: "a b", 1: "c", 2: "c"}), rules(("a", "b")))
    assert found.rows() == [("neither", 0, 0, 0, 1.0, None)]
