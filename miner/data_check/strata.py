"""Sorts a cohort's visits into strata of sex, age band and number of items."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from miner.cohort import Cohort
from miner.kernels import Indexes, Ints, Longs, kernel, running_starts

BAND_YEARS = 5
# Ages past this are errors of the extract, and share a band.
OLDEST = 130
# One patient could outweigh a stratum. So a patient counts there at most twice as often as 95% of
# patients do in theirs, and that limit is never below five visits.
USUAL_SHARE = 0.95
LEAST_REPEAT_LIMIT = 5


@dataclass(frozen=True, eq=False)
class Strata:
    """`order` lists the visits by stratum, and `stratum` and `patient` follow that order.

    `groups` gives each stratum's group of age and sex. Stratum `len(groups)` holds the visits past the
    limit on repeats, which no test reads. `patient` is empty when nobody has two visits.
    """

    order: Longs
    stratum: Ints
    patient: Indexes
    groups: Ints
    by_age_or_sex: bool

    @classmethod
    def of(cls, cohort: Cohort) -> Self:
        age = pl.col("age").fill_nan(None).clip(0, OLDEST)
        band = ((age / BAND_YEARS).floor().cast(pl.Int32) + (age >= 1) + 1).fill_null(0)
        sex = (pl.col("sex").cast(pl.Int32) + 1).fill_null(0)
        codes = cohort.visits.select(sex * (OLDEST // BAND_YEARS + 3) + band).to_series().to_numpy()
        group, known = _renumbered(codes)
        lengths = cohort.transactions.lengths
        stride = lengths.max(initial=0) + 1
        stratum, found = _renumbered(group * stride + lengths)
        patient = np.require(cohort.visits["patient"].to_numpy(), np.uint32, ["C", "W"])
        visits_each = np.bincount(patient)
        if visits_each.max(initial=0) > LEAST_REPEAT_LIMIT:
            stratum[_surplus(patient, visits_each, stratum, len(found))] = len(found)
        order = _order_by(stratum.view(np.uint32), np.bincount(stratum))
        patient = patient[order] if visits_each.max(initial=0) > 1 else patient[:0]
        return cls(order, stratum[order], patient, (found // stride).astype(np.int32), bool(known.any()))

    @property
    def sizes(self) -> Longs:
        return np.diff(np.searchsorted(self.stratum, np.arange(len(self.groups) + 1, dtype=np.int32)))


def _renumbered(codes: Ints | Longs) -> tuple[Ints, Longs]:
    """Small codes numbered from 0 in order, and the code of each number."""
    present = np.bincount(codes) > 0
    return (np.cumsum(present, dtype=np.int32) - 1)[codes], np.flatnonzero(present)


def _order_by(keys: Indexes, sizes: Longs) -> Longs:
    order = np.empty(len(keys), np.int64)
    _counting_sort(keys, running_starts(sizes), order)
    return order


def _surplus(patient: Indexes, visits_each: Longs, stratum: Ints, strata: int) -> Longs:
    """The visits past the limit on repeats."""
    repeat = np.empty(len(patient), np.int32)
    _number_repeats(_order_by(patient, visits_each), patient, stratum, np.full((strata, 2), -1), repeat)
    reaching = np.bincount(repeat)  # how many patients reach each number, summed over strata
    usual = np.count_nonzero(reaching > (1 - USUAL_SHARE) * reaching[0])
    return np.flatnonzero(repeat >= max(LEAST_REPEAT_LIMIT, 2 * int(usual)))


@kernel
def _counting_sort(keys: Indexes, ends: Longs, order: Longs) -> None:
    for index, key in enumerate(keys):
        order[ends[key]] = index
        ends[key] += 1


@kernel
def _number_repeats(order: Longs, patient: Indexes, stratum: Ints, latest: Longs, repeat: Ints) -> None:
    """Numbers each patient's visits in each stratum from 0."""
    for visit in order:
        own = latest[stratum[visit]]
        own[1] = (own[1] + 1) * (own[0] == patient[visit])
        own[0] = patient[visit]
        repeat[visit] = own[1]
