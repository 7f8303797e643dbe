import numpy as np
import pandas as pd
import pytest
from lifelines import CoxPHFitter, KaplanMeierFitter

from miner.risk.cox import fit_cox
from miner.risk.expectation import demographics
from miner.risk.incidence import cumulative_incidence, grid_of
from tests.risk.studies import random_study


@pytest.mark.parametrize("days_per_tie", [1, 100])
def test_coefficients_and_residuals_equal_those_of_lifelines(days_per_tie):
    study = random_study(days_per_tie, patients=600)
    days = np.ceil(study.days / days_per_tie)
    table = pd.DataFrame({"age": study.age, "sex": study.sex, "days": days, "event": study.event})
    twin = CoxPHFitter().fit(table, "days", "event", fit_options={"precision": 1e-12, "r_precision": 1e-14})

    fit = fit_cox(days, study.event, demographics(study.age, study.sex))

    assert fit.coefficients == pytest.approx(twin.params_.to_numpy(), abs=1e-6)
    residuals = twin.compute_residuals(table, "martingale")["martingale"].sort_index()
    assert fit.residuals == pytest.approx(residuals.to_numpy(), abs=1e-6)


def test_with_no_age_or_sex_the_hazard_is_that_of_nelson_and_aalen():
    covariates = demographics(np.full(4, np.nan), np.full(4, -1))
    fit = fit_cox(np.array([1.0, 2, 2, 3]), np.array([True, True, False, False]), covariates)
    assert fit.expected == pytest.approx([1 / 4, 7 / 12, 7 / 12, 7 / 12])


def test_an_outcome_of_one_sex_is_not_expected_of_the_other():
    study = random_study(0)
    event = study.event & (study.sex == 1)
    fit = fit_cox(study.days, event, demographics(study.age, study.sex))
    assert fit.expected[study.sex == 0].sum() < 1e-6
    assert fit.expected.sum() == pytest.approx(event.sum())


def test_patients_whose_age_and_sex_are_both_unknown_get_their_own_level():
    study = random_study(1)
    unknown = np.arange(len(study)) % 5 == 0
    covariates = demographics(np.where(unknown, np.nan, study.age), np.where(unknown, -1, study.sex))
    fit = fit_cox(study.days, study.event, covariates)
    assert abs(fit.residuals[unknown].sum()) < 0.5


def test_a_single_case_is_fitted():
    study = random_study(2, patients=200)
    event = np.arange(200) == study.age.argmax()
    assert fit_cox(study.days, event, demographics(study.age, study.sex)).expected.sum() == pytest.approx(1)


@pytest.mark.parametrize("patients", [150, 400, 3000])
def test_a_curve_is_kaplan_and_meiers_and_no_step_of_it_is_a_small_count(patients):
    study = random_study(3, patients=patients)
    curve = cumulative_incidence(study.days, study.event, grid_of(study.days), guarded=True)

    days = [point.day for point in curve]
    twin = KaplanMeierFitter().fit(study.days, study.event).cumulative_density_at_times(days)
    assert len(curve) > 1
    assert [point.incidence for point in curve] == pytest.approx(twin.to_list(), abs=0.00051)
    *steps, after = np.diff([(study.days[study.event] <= day).sum() for day in [*days, np.inf]])
    assert min(steps) >= 11
    assert not 0 < after < 11
    assert (study.days > days[-1]).sum() >= 11


def test_ten_events_give_no_guarded_curve():
    days = np.arange(1.0, 501)
    assert cumulative_incidence(days, days <= 10, grid_of(days), guarded=True) == []
    assert cumulative_incidence(days, days <= 10, grid_of(days), guarded=False)[-1] == (480, 0.02)
