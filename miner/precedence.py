"""Which side of a rule is recorded first.

A side dates from the day by which the patient's record holds all of its items. Every patient who ever has
both sides counts once, on one visit or not. Order in the record is not order of onset, let alone cause.
"""

from collections.abc import Iterator

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import sparse, special

from miner.cohort import Cohort
from miner.privacy import MIN_PATIENTS

SCHEMA = pl.Schema(
    {
        "first": pl.String,
        "antecedent_first": pl.Int64,
        "consequent_first": pl.Int64,
        "same_day": pl.Int64,
        "order_p_value": pl.Float64,
        "median_gap_days": pl.Float64,
    }
)
# The chance that any rule of an analysis is given an order that it does not have (Bonferroni).
ALPHA = 0.05
# Rule-by-patient cells compared at once, which bounds the memory.
CELLS = 1 << 20

Sides = NDArray[np.int32]


def recorded_first(cohort: Cohort, rules: pl.DataFrame) -> pl.DataFrame:
    """One row for each rule, from its `antecedent` and `consequent`. All null when visits have no order.

    `first` is `antecedent`, `consequent` or `neither`, by a two-sided sign test on the patients whose sides
    date from different days. `median_gap_days` is over the same patients, and positive when the antecedent
    leads. It is null when they are too few to speak of.
    """
    if rules.is_empty() or not _has_order(cohort):
        return SCHEMA.to_frame().clear(len(rules))
    antecedents, consequents = (_padded(cohort, rules[side]) for side in ("antecedent", "consequent"))
    earliness = _earliness(cohort, np.union1d(antecedents, consequents))
    tallies = np.zeros((len(rules), 4))
    for rows, gaps, has_both in _gaps(earliness, antecedents, consequents):
        tallies[rows] = _tally(gaps, has_both)

    ahead, behind, together = tallies[:, :3].astype(np.int64).T
    # Even among items in no order, the longer side tends to be complete last. A lead must exceed that too.
    left, right = (rules[side].list.len().to_numpy() for side in ("antecedent", "consequent"))
    tails = [
        special.bdtrc(leads - 1, ahead + behind, np.maximum(0.5, other / (left + right)))
        for leads, other in ((ahead, right), (behind, left))
    ]
    p_value = np.minimum(1, 2 * np.minimum(*tails))
    enough = ahead + behind >= MIN_PATIENTS
    leader = np.where(ahead > behind, "antecedent", "consequent")
    first = np.where(enough & (p_value <= ALPHA / len(rules)), leader, "neither")
    median = np.where(enough, tallies[:, 3], np.nan)
    columns = [first, ahead, behind, together, p_value, median]
    return pl.DataFrame(columns, schema=SCHEMA, orient="col").fill_nan(None)


def _has_order(cohort: Cohort) -> bool:
    patient, day = cohort.visits.select("patient", "day").drop_nulls().to_numpy().T
    some_day = np.zeros(len(cohort.patients), day.dtype)
    some_day[patient] = day
    return bool((some_day[patient] != day).any())


def _padded(cohort: Cohort, sides: pl.Series) -> Sides:
    """Item numbers, a row for each side. A short side repeats its last item."""
    key = pl.col(sides.name)
    width = int(sides.list.len().to_numpy().max())
    names = pl.Enum(cohort.transactions.names)
    columns = (
        key.list.get(pl.min_horizontal(key.list.len() - 1, i)).cast(names).to_physical().alias(str(i))
        for i in range(width)
    )
    return sides.to_frame().select(columns).to_numpy().astype(np.int32)


def _earliness(cohort: Cohort, wanted: Sides) -> sparse.csr_array:
    """Patients by items: how long before the cohort's end each was first recorded, or 0 for never."""
    rows, items = cohort.transactions.pairs()
    keep = np.isin(items, wanted, kind="table")
    firsts = (
        cohort.visits.select("patient", "day")[rows[keep]]
        .with_columns(item=items[keep])
        .drop_nulls()
        .group_by("patient", "item")
        .agg(pl.col("day").min())
        .with_columns(pl.col("day").max() + 1 - pl.col("day"))
    )
    where = firsts["patient"].to_numpy(), firsts["item"].to_numpy()
    return sparse.csr_array((firsts["day"].to_numpy(), where), (len(cohort.patients), len(cohort.items)))


def _gaps(
    earliness: sparse.csr_array, antecedents: Sides, consequents: Sides
) -> Iterator[tuple[NDArray[np.intp], NDArray[np.int32], NDArray[np.bool_]]]:
    """Batches of rules, with the days between their sides for each patient who has their rarest item."""
    by_item = earliness.tocsc()
    both = np.hstack([antecedents, consequents])
    rarest = both[np.arange(len(both)), np.diff(by_item.indptr)[both].argmin(axis=1)]
    order = np.argsort(rarest, kind="stable")
    for group in np.split(order, np.flatnonzero(np.diff(rarest[order])) + 1):
        item = rarest[group[0]]
        patients = by_item.indices[by_item.indptr[item] : by_item.indptr[item + 1]]
        if not len(patients):
            continue
        needed = np.unique(both[group])
        table = earliness[patients][:, needed].toarray(order="F").T
        step = max(1, CELLS // len(patients))
        for start in range(0, len(group), step):
            rows = group[start : start + step]
            left = table[np.searchsorted(needed, antecedents[rows])].min(axis=1)
            right = table[np.searchsorted(needed, consequents[rows])].min(axis=1)
            yield rows, left - right, (left > 0) & (right > 0)


def _tally(gaps: NDArray[np.int32], has_both: NDArray[np.bool_]) -> NDArray[np.float64]:
    """For each row: its positive, negative and zero gaps, and the median of those that are not zero."""
    cells = np.flatnonzero(has_both)
    rule, gap = cells // gaps.shape[1], gaps.ravel()[cells]
    ahead, behind, together = (
        np.bincount(rule[which], minlength=len(gaps)) for which in (gap > 0, gap < 0, gap == 0)
    )
    rule, gap = rule[gap != 0], gap[gap != 0]
    # Sorting one packed key orders the gaps within each rule.
    ordered = np.append(np.sort((rule << 33) + gap) - (rule << 33), 0)
    sizes = ahead + behind
    starts = np.cumsum(sizes) - sizes
    median = (ordered[starts + (sizes - 1) // 2] + ordered[starts + sizes // 2]) / 2
    return np.column_stack([ahead, behind, together, median])
