"""Cox's proportional hazards model (Cox 1972), with tied times as in Efron (1977)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

MAX_STEPS = 100
# Newton's method stops once a step adds less than this to the log-likelihood.
TOLERANCE = 1e-10
# Where age or sex alone tells the cases apart, a coefficient grows for ever. Log hazards stop this far apart.
MAX_SPREAD = 300


@dataclass(frozen=True, eq=False)
class CoxFit:
    """`expected` is each patient's cumulative hazard over their follow-up, on Breslow's baseline."""

    coefficients: Floats
    expected: Floats
    residuals: Floats
    log_likelihood: float


def fit_cox(days: Floats, event: NDArray[np.bool_], covariates: Floats) -> CoxFit:
    """The residuals are martingale residuals: observed less expected events (Therneau et al. 1990)."""
    scale = covariates.std(axis=0)
    likelihood = _PartialLikelihood(days, event, (covariates - covariates.mean(axis=0)) / scale)
    beta = np.zeros(len(scale))
    value, gradient, information = likelihood.at(beta)
    for _ in range(MAX_STEPS if len(beta) else 0):
        step = np.linalg.lstsq(information, gradient)[0]
        while not (trial := likelihood.at(beta + step))[0] >= value - abs(value) * TOLERANCE:
            step /= 2
        beta += step
        gained = step @ gradient
        value, gradient, information = trial
        if gained < TOLERANCE:
            break
    expected = likelihood.expected(beta)
    return CoxFit(beta / scale, expected, event - expected, value)


class _PartialLikelihood:
    def __init__(self, days: Floats, event: NDArray[np.bool_], covariates: Floats) -> None:
        times, self.time = np.unique(days, return_inverse=True)
        self.event, self.x = event, covariates
        self.deaths = np.bincount(self.time[event], minlength=len(times))
        # One term for each event. The k-th of d tied events sees k/d of their weight gone from the risk set.
        self.term_time = np.repeat(np.arange(len(times)), self.deaths)
        earlier = np.cumsum(self.deaths) - self.deaths
        self.gone = (np.arange(len(self.term_time)) - earlier[self.term_time]) / self.deaths[self.term_time]

    def at(self, beta: Floats) -> tuple[float, Floats, Floats]:
        """The log-likelihood, its gradient, and the information matrix."""
        score = self.x @ beta
        if np.ptp(score) > MAX_SPREAD:
            return -np.inf, beta, beta
        weight = np.exp(score)
        total = self._over_terms(weight)
        means = np.array([self._over_terms(weight * x) / total for x in self.x.T]).reshape(-1, len(total))
        # Each patient's share of every term that they are at risk in.
        in_full, gone = (self._by_time(part / total) for part in (np.ones(len(total)), self.gone))
        share = weight * (np.cumsum(in_full)[self.time] - self.event * gone[self.time])
        return (
            float(score[self.event].sum() - np.log(total).sum()),
            self.x[self.event].sum(axis=0) - means.sum(axis=1),
            (self.x.T * share) @ self.x - means @ means.T,
        )

    def expected(self, beta: Floats) -> Floats:
        weight = np.exp(self.x @ beta)
        expected: Floats = weight * np.cumsum(self.deaths / self._at_risk(weight))[self.time]
        return expected

    def _at_risk(self, values: Floats) -> Floats:
        return np.cumsum(np.bincount(self.time, values)[::-1], dtype=np.float64)[::-1]

    def _over_terms(self, values: Floats) -> Floats:
        tied = np.bincount(self.time, values * self.event)
        sums: Floats = self._at_risk(values)[self.term_time] - self.gone * tied[self.term_time]
        return sums

    def _by_time(self, terms: Floats) -> Floats:
        return np.bincount(self.term_time, terms, minlength=len(self.deaths)).astype(np.float64)
