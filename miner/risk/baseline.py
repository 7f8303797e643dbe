"""From a cohort to a study: who is at risk at baseline, what was known of them, and what happened after."""

from dataclasses import dataclass
from datetime import date

import numpy as np
import polars as pl
from numpy.typing import NDArray

from miner.cohort import Cohort
from miner.errors import InvalidOptionError
from miner.risk.bands import banded, measured_name
from miner.risk.naming import any_of, items_named
from miner.risk.options import Cut, RiskOptions
from miner.transactions import Transactions
from ontology.errors import MirError
from ontology.items import Item

YEAR = 365.25
EPOCH = date(1970, 1, 1)


class NoFollowUpError(MirError):
    """Nobody is followed past the baseline, or nobody who is gets the outcome."""


@dataclass(frozen=True, eq=False)
class Study:
    """One row for each patient at risk. Transaction `i` is what was known of patient `i` at baseline.

    `days` run from baseline to the outcome where `event` is set, and else to the end of follow-up. `age` is
    NaN and `sex` is -1 where unknown. `prevalent` counts the patients left out because they already had the
    outcome, and `unfollowed` those with no record up to the baseline or no time after it.
    """

    transactions: Transactions
    items: tuple[Item, ...]
    days: NDArray[np.float64]
    event: NDArray[np.bool_]
    age: NDArray[np.float64]
    sex: NDArray[np.int64]
    outcome_items: tuple[Item, ...] = ()
    prevalent: int = 0
    unfollowed: int = 0

    def __len__(self) -> int:
        return len(self.days)

    @property
    def cases(self) -> int:
        return int(self.event.sum())

    @property
    def outcome(self) -> Item:
        return any_of(self.outcome_items)


def study_of(cohort: Cohort, options: RiskOptions) -> Study:
    if cohort.visits["day"].is_null().all():
        raise NoFollowUpError(
            "Risk needs to know when things happened, and this cohort has no dates or day offsets. "
            "Name their column, or the time and event columns of a table with one row for each patient."
        )
    outcome = items_named(cohort.items, options.outcome, "outcome")
    unwanted = outcome + items_named(cohort.items, options.exclude, "exclude")
    # A source code that maps to the outcome must not come back as its own risk factor.
    unwanted += [item for group in cohort.same_source if set(group) & set(outcome) for item in group]
    visit, item = cohort.transactions.pairs()
    entries = cohort.visits.select("patient", "day")[visit].with_columns(item=item)

    everyone = _timelines(cohort, entries.filter(pl.col("item").is_in(outcome)), options.baseline_time())
    prevalent = everyone["prevalent"]
    at_risk = everyone.filter(~prevalent, pl.col("entry") <= pl.col("baseline"), pl.col("days") > 0)
    if not at_risk["event"].any():
        raise NoFollowUpError(
            "No patient gets the outcome after the baseline and within their follow-up. "
            "Check the outcome, or choose an earlier baseline."
        )

    rows = at_risk.select("patient", "baseline").with_row_index("row")
    known = _by_baseline(entries.filter(~pl.col("item").is_in(unwanted)), rows)
    items = list(cohort.items)
    pairs = [(known["row"].to_numpy(), known["item"].to_numpy())]
    for cut in options.cuts():
        bands, measured, band = _bands(cohort, rows, cut)
        pairs.append((measured, len(items) + band))
        items += bands
    row_ids, item_ids = (np.concatenate(part) for part in zip(*pairs, strict=True))

    return Study(
        transactions=Transactions.from_pairs(row_ids, item_ids, len(rows), [item.key for item in items]),
        items=tuple(items),
        days=at_risk["days"].cast(pl.Float64).to_numpy(),
        event=at_risk["event"].to_numpy(),
        age=at_risk["age"].to_numpy(),
        sex=at_risk["sex"].to_numpy(),
        outcome_items=tuple(cohort.items[index] for index in outcome),
        prevalent=int(prevalent.sum()),
        unfollowed=len(everyone) - len(at_risk) - int(prevalent.sum()),
    )


def _timelines(cohort: Cohort, outcomes: pl.DataFrame, baseline: date | int) -> pl.DataFrame:
    """For every patient: their entry, baseline, age and sex, and how their follow-up ends."""
    day = pl.col("day")
    seen = cohort.visits.group_by("patient").agg(
        first_visit=day.min(),
        last_visit=day.max(),
        born=(day.fill_null(0) - pl.col("age").cast(pl.Float64) * YEAR).mean(),
        visit_sex=pl.col("sex").max(),
    )
    measured = cohort.measurements.group_by("patient").agg(last_measured=day.max())
    onsets = outcomes.group_by("patient").agg(onset=day.min(), undated=day.has_nulls())
    patients = cohort.patients.with_row_index("patient")
    for facts in (seen, measured, onsets):
        patients = patients.join(facts, on="patient", how="left", maintain_order="left")

    start = pl.col("baseline")
    end = pl.coalesce("end_day", pl.max_horizontal("last_visit", "last_measured"))
    event = (pl.col("onset") <= end).fill_null(False)
    return patients.with_columns(**_entry_and_baseline(cohort.calendar, baseline)).select(
        "patient",
        "entry",
        "baseline",
        # An outcome with no date may have come before the baseline.
        prevalent=((pl.col("onset") <= start) | pl.col("undated")).fill_null(False),
        event=event,
        days=pl.when(event).then("onset").otherwise(end) - start,
        age=((start - pl.coalesce(pl.col("birth_day").cast(pl.Float64), "born")) / YEAR).fill_null(np.nan),
        sex=pl.coalesce("sex", "visit_sex").cast(pl.Int64).fill_null(-1),
    )


def _entry_and_baseline(calendar: bool, baseline: date | int) -> dict[str, pl.Expr]:
    entry = pl.col("first_visit") if calendar else pl.lit(0)
    if isinstance(baseline, date):
        if not calendar:
            message = "This cohort counts days from each patient's day 0, so give the baseline in days."
            raise InvalidOptionError(message, "baseline")
        return {"entry": entry, "baseline": pl.lit((baseline - EPOCH).days)}
    if baseline < 0:
        raise InvalidOptionError("The baseline is 0 or more days into a patient's follow-up.", "baseline")
    return {"entry": entry, "baseline": entry + baseline}


def _by_baseline(records: pl.DataFrame, rows: pl.DataFrame) -> pl.DataFrame:
    joined = records.join(rows, on="patient", maintain_order="left")
    return joined.filter(pl.col("day") <= pl.col("baseline"))


def _bands(
    cohort: Cohort, rows: pl.DataFrame, cut: Cut
) -> tuple[list[Item], NDArray[np.int64], NDArray[np.intp]]:
    """The bands of a measurement, the rows that have a value by baseline, and the band of their latest."""
    name = measured_name(cohort.measurements, cut)
    values = cohort.measurements.filter(pl.col("name") == name, pl.col("value").is_finite())
    latest = (
        _by_baseline(values, rows)
        .filter(pl.col("day") == pl.col("day").max().over("row"))
        .group_by("row")
        .agg(pl.col("value").mean())
    )
    bands, band = banded(name, latest["value"].to_numpy(), cut)
    return bands, latest["row"].to_numpy(), band
