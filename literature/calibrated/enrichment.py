"""How far a count exceeds chance."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

# A direct link needs more than an anecdote, at p < 0.001.
DIRECT_CITATIONS = 3
DIRECT_G2 = 10.8
# Two citations, at p < 0.05, are enough to draw an edge or to suggest a link.
SUGGESTIVE_CITATIONS = 2
SUGGESTIVE_G2 = 3.84


def g2(observed: ArrayLike, expected: ArrayLike, trials: float) -> NDArray[np.float64]:
    """The log-likelihood ratio (Dunning 1993) of `observed` in `trials`; 0 unless it exceeds `expected`."""
    mean = np.clip(expected, 1e-9, max(trials, 1) - 1e-9)
    hits = np.maximum(observed, mean)
    misses = np.maximum(trials - hits, 1e-12)
    ratio = 2 * (hits * np.log(hits / mean) + misses * np.log(misses / (max(trials, 1) - mean)))
    return np.asarray(np.maximum(ratio, 0))


@dataclass(frozen=True, slots=True)
class Overlap:
    """The citations that hold two concepts, beside the number that unrelated concepts would share."""

    count: int
    expected: float
    g2: float

    @classmethod
    def of(cls, count: int, a: int, c: int, size: int) -> "Overlap":
        expected = a * c / max(size, 1)
        return cls(count, expected, float(g2(count, expected, min(a, c))) if count > expected else 0.0)

    @property
    def ratio(self) -> float:
        return self.count / self.expected if self.expected else 0.0

    @property
    def suggestive(self) -> bool:
        return self.count >= SUGGESTIVE_CITATIONS and self.g2 >= SUGGESTIVE_G2

    @property
    def significant(self) -> bool:
        return self.count >= DIRECT_CITATIONS and self.g2 > DIRECT_G2
