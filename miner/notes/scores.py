"""How well predictions match the true labels, with 95% intervals from resampling patients."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.stats import binomtest

from miner.kernels import Floats
from miner.notes.corpus import Terms

_RESAMPLES = 1000


@dataclass(frozen=True, slots=True)
class Estimate:
    value: float
    low: float
    high: float

    def fields(self, name: str) -> dict[str, float]:
        return {name: self.value, f"{name}_low": self.low, f"{name}_high": self.high}


class Scorer:
    """Every method is scored on the same resamples, so that the interval of a gain is a paired one."""

    def __init__(self, truth: Terms, patients: NDArray[np.int64], other_labels: Terms) -> None:
        self.labels = np.union1d(truth, other_labels)
        self._truth = np.searchsorted(self.labels, truth)
        self._patients = np.unique(patients, return_inverse=True)[1]
        count = self._patients.max() + 1
        drawn = np.random.default_rng(0).multinomial(count, np.full(count, 1 / count), _RESAMPLES)
        # How often each patient counts: first in the test itself, then in each resample.
        self._draws = np.vstack([np.ones(count), drawn], dtype=np.float32).T.copy()
        self._actual = self._tally(self._truth)

    def confusion(self, predicted: Terms) -> list[list[int]]:
        """A row for each true label, and a column for each predicted one."""
        size = len(self.labels)
        cells = self._truth * size + np.searchsorted(self.labels, predicted)
        return list(np.bincount(cells, minlength=size * size).reshape(size, size).tolist())

    def accuracy(self, predicted: Terms) -> Estimate:
        """Never narrower than Wilson's interval, since resampling cannot doubt a perfect score."""
        resampled = _estimate(self._accuracies(predicted))
        right = int((self.labels[self._truth] == predicted).sum())
        wilson = binomtest(right, len(predicted)).proportion_ci(method="wilson")
        return Estimate(resampled.value, min(resampled.low, wilson.low), max(resampled.high, wilson.high))

    def gain(self, predicted: Terms, baseline: Terms) -> Estimate:
        return _estimate(self._accuracies(predicted) - self._accuracies(baseline))

    def macro_f1(self, predicted: Terms) -> Estimate:
        """The mean over the labels that are true of some note or predicted for one."""
        both = self._actual + self._tally(np.searchsorted(self.labels, predicted))
        f1 = 2 * self._hits(predicted) / np.maximum(both, 1)
        return _estimate(f1.sum(axis=0) / (both > 0).sum(axis=0))

    def _accuracies(self, predicted: Terms) -> Floats:
        return np.asarray(self._hits(predicted).sum(axis=0) / self._actual.sum(axis=0))

    def _hits(self, predicted: Terms) -> Floats:
        return self._tally(self._truth, self.labels[self._truth] == predicted)

    def _tally(self, labels: NDArray[np.intp], counted: NDArray[np.bool_] | bool = True) -> Floats:
        """For each label and draw, the notes counted under it."""
        weights = np.ones(len(labels), np.float32) * counted
        notes = sparse.csr_array(
            (weights, (labels, self._patients)), shape=(len(self.labels), len(self._draws))
        )
        return np.asarray(notes @ self._draws, np.float64)


def _estimate(values: Floats) -> Estimate:
    low, high = np.quantile(values[1:], [0.025, 0.975])
    return Estimate(float(values[0]), float(low), float(high))
