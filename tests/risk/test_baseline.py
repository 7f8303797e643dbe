from dataclasses import replace
from datetime import date

import polars as pl
import pytest

from miner.errors import InvalidOptionError
from miner.extracts import Selection
from miner.risk import RiskOptions, study_of
from miner.risk.baseline import NoFollowUpError
from tests.risk.cohorts import cohort_of

CASE = {0: "htn", 100: "dm"}


def study(cohort, outcome="dm", **options):
    return study_of(cohort, RiskOptions(outcome=outcome, **options))


def test_only_what_was_known_at_baseline_is_used():
    found = study(cohort_of({-5: "htn", 0: "afib", 1: "stroke", 9: "dm"}, ends=[20]))
    assert found.transactions.to_baskets() == [["afib", "htn"]]
    assert (found.days.tolist(), found.event.tolist()) == ([9], [True])


@pytest.mark.parametrize("day", [-30, 0, None])
def test_those_who_had_the_outcome_or_may_have_are_left_out(day):
    found = study(cohort_of(CASE, {day: "dm", 50: "dm"}))
    assert (len(found), found.prevalent, found.unfollowed) == (1, 1, 0)


def test_follow_up_ends_where_the_extract_says_and_else_at_the_last_record():
    cohort = cohort_of(
        CASE,
        {0: "htn", 400: "dm"},
        {0: "htn", 70: "afib"},
        {0: "htn"},
        {},
        {0: "htn"},
        ends=[100, 300, None, None, 500, None],
        measurements=[(3, 90, "bmi", 22)],
    )
    found = study(cohort)
    assert found.days.tolist() == [100, 300, 70, 90, 500]
    assert found.event.tolist() == [True, False, False, False, False]
    assert found.unfollowed == 1


def test_with_dates_the_baseline_counts_from_each_first_visit():
    cohort = cohort_of(
        {1000: "htn", 1020: "afib", 1100: "dm"},
        {5000: "htn", 5010: "dm"},
        {7: "htn", 20: "htn"},
        calendar=True,
    )
    assert study(cohort).days.tolist() == [100, 10, 13]
    later = study(cohort, baseline=30)
    assert (later.days.tolist(), later.prevalent, later.unfollowed) == ([70], 1, 1)
    assert later.transactions.to_baskets() == [["afib", "htn"]]


def test_a_baseline_date_leaves_out_those_not_yet_seen():
    cohort = cohort_of({0: "htn", 400: "dm"}, {380: "htn", 500: "dm"}, calendar=True)
    found = study(cohort, baseline="1971-01-01")
    assert (found.days.tolist(), found.unfollowed) == ([35], 1)


def test_a_selection_chooses_patients_at_baseline_and_loses_no_outcome():
    cohort = cohort_of({0: "htn", 3653: "dm"}, {0: "htn", 10: "dm"}, {200: "htn", 3853: "dm"}, calendar=True)
    ages = pl.Series("age", [45, 55, 50, 50, 45, 55], pl.Float32)
    cohort = replace(cohort, visits=cohort.visits.with_columns(ages))

    def follow_up(**selection):
        found = study_of(cohort, RiskOptions(outcome="dm"), Selection(**selection))
        return list(zip(found.days, found.event, strict=True))

    assert follow_up(max_age=46, only_sex="F") == [(3653, True), (3653, True)]
    assert follow_up(min_age=46) == [(10, True)]
    assert follow_up(from_date=date(1970, 2, 1)) == [(3653, True)]
    assert follow_up(to_date=date(1970, 1, 31)) == [(30, False), (10, True)]
    assert len(follow_up(only_kinds=("medication",))) == 3


def test_age_is_that_at_baseline():
    assert study(cohort_of({3653: "dm"}, {900: "dm", 0: "htn"})).age == pytest.approx([40, 50], abs=0.01)


@pytest.mark.parametrize("outcome", ["250*", "250", "250.*", ["25000", "250.01"], "DIABETES MELLITUS*"])
def test_an_outcome_of_several_codes_is_the_first_of_any(outcome):
    found = study(cohort_of({0: "401.9", 5: "250.01", 9: "250.00"}, {0: "250.00", 3: "250.01"}), outcome)
    assert (found.days.tolist(), found.prevalent) == ([5], 1)
    assert (found.outcome.key, found.outcome.label) == (
        "250.0",
        "Diabetes mellitus without mention of complication",
    )


def test_unrelated_outcomes_are_named_together():
    found = study(cohort_of({0: "htn", 5: "mi"}, {0: "htn", 7: "stroke"}), ["mi", "stroke"])
    assert found.outcome.name == "mi or stroke"


def test_a_short_number_is_not_taken_for_the_start_of_a_code():
    with pytest.raises(InvalidOptionError, match="No item is named '25'"):
        study(cohort_of({0: "401.9", 5: "250.00"}), "25")


def test_an_unknown_outcome_is_answered_with_the_nearest():
    with pytest.raises(InvalidOptionError, match=r"nearest are: 250\.00 \(Diabetes"):
        study(cohort_of({0: "401.9", 5: "250.00"}), "diabetes")


def test_items_can_be_excluded():
    assert study(cohort_of({0: "htn afib", 5: "dm"}), exclude="HTN").transactions.to_baskets() == [["afib"]]


def test_a_band_is_that_of_the_latest_value_by_baseline():
    values = [
        (0, -9, "BMI", 40),
        (0, -2, "BMI", 25),
        (0, 1, "BMI", 10),
        (1, 0, "BMI", 30),
        (2, 0, "BMI", 24.9),
    ]
    found = study(cohort_of(*[{9: "dm"}] * 4, measurements=values), cut="bmi=25,30")
    assert found.transactions.to_baskets() == [["25<=BMI<30"], ["BMI>=30"], ["BMI<25"], []]


@pytest.mark.parametrize(
    ("values", "bands"), [(range(7), ["x<2", "2<=x<4", "x>=4"]), ([0, 0, 0, 0, 0, 0, 1], ["x<1", "x>=1"])]
)
def test_with_no_points_a_measurement_is_cut_in_thirds(values, bands):
    measurements = [(patient, 0, "x", value) for patient, value in enumerate(values)]
    found = study(cohort_of(*[{9: "dm"}] * 7, measurements=measurements), cut="x")
    assert [item.key for item in found.items[1:]] == bands


@pytest.mark.parametrize(
    ("patients", "options", "error", "words"),
    [
        ([{None: "dm htn"}], {}, NoFollowUpError, "no dates"),
        ([{0: "dm", 5: "htn"}], {}, NoFollowUpError, "No patient gets the outcome"),
        ([CASE], {"baseline": "2020-01-01"}, InvalidOptionError, "in days"),
        ([CASE], {"baseline": "01/02/2020"}, InvalidOptionError, "2015-01-31"),
        ([CASE], {"baseline": -5}, InvalidOptionError, "0 or more"),
        ([CASE], {"cut": "bmi=30"}, InvalidOptionError, "no measurement named 'bmi'"),
        ([CASE], {"cut": "bmi=27,5"}, InvalidOptionError, "rising cut points"),
        ([CASE], {"cut": "bmi=high"}, InvalidOptionError, "rising cut points"),
        ([CASE], {"cut": ["bmi=25", "BMI=30"]}, InvalidOptionError, "once"),
        ([CASE], {"min_patients": 10}, InvalidOptionError, "at least 11"),
        ([CASE], {"top": 0}, InvalidOptionError, "--top is from 1"),
        ([CASE], {"outcome": " "}, InvalidOptionError, "Name the outcome"),
    ],
)
def test_a_mistake_gets_a_plain_message(patients, options, error, words):
    with pytest.raises(error, match=words):
        study(cohort_of(*patients), **options)
