"""The events that each patient is expected to have, from their age, sex and length of follow-up."""

import numpy as np
from numpy.typing import NDArray
from scipy import special

from miner.risk.baseline import Study
from miner.risk.cox import CoxFit, Floats, fit_cox

# Where the effect of age may bend, as quantiles of the patients' ages.
KNOTS = np.arange(1, 10) / 10
# The usual straight line stands unless the bent one is better beyond any doubt.
BEND_ALPHA = 1e-6


def fit_age_and_sex(study: Study) -> CoxFit:
    """A Cox model in which age is a straight line, or a linear spline where a straight line plainly fails.

    With a line through a bend, whatever is common at the ages that it underrates would pass for a risk.
    """
    covariates = demographics(study.age, study.sex)
    straight = fit_cox(study.days, study.event, covariates)
    known = study.age[~np.isnan(study.age)]
    if not len(known):
        return straight
    knots = np.unique(np.quantile(known, KNOTS))
    knots = knots[(knots > known.min()) & (knots < known.max())]
    if not len(knots):
        return straight
    hinges = np.fmax(0, study.age[:, None] - knots)
    bent = fit_cox(study.days, study.event, np.column_stack([covariates, hinges]))
    ratio_test = special.chdtrc(len(knots), 2 * (bent.log_likelihood - straight.log_likelihood))
    return bent if ratio_test < BEND_ALPHA else straight


def demographics(age: Floats, sex: NDArray[np.int64]) -> Floats:
    """Age, and a column for each sex but one. An unknown age takes the mean and a column of its own."""
    unknown = np.isnan(age)
    filled = np.where(unknown, 0 if unknown.all() else age[~unknown].mean(), age)
    columns = np.column_stack([filled, unknown, *(sex == value for value in np.unique(sex)[1:])])
    varying: Floats = columns[:, np.ptp(columns, axis=0) > 0]
    return varying
