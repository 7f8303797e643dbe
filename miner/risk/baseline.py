"""From a cohort to a study: who is at risk at baseline, what was known of them, and what happened after."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date

import numpy as np
import polars as pl
from numpy.typing import NDArray

from miner.cohort import Cohort
from miner.errors import InvalidOptionError
from miner.extracts.scope import Selection, Unit
from miner.extracts.selection import sex_number
from miner.risk.bands import banded, measured_name
from miner.risk.naming import any_of, items_named
from miner.risk.options import Cut, RiskOptions
from miner.transactions import Transactions
from ontology.errors import MirError
from ontology.items import Item

YEAR = 365.25
EPOCH = date(1970, 1, 1)
EVERYBODY = Selection()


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


def study_of(cohort: Cohort, options: RiskOptions, selection: Selection = EVERYBODY) -> Study:
    """`cohort` is whole, and at the selection's level already: dropping visits would drop outcomes.

    The selection's ages, sex and first date choose patients as they are at baseline. Its last date ends
    follow-up, and its kinds choose the items at baseline.
    """
    if selection.unit is Unit.PATIENT:
        raise InvalidOptionError("Risk is always by patient, and needs each visit's date. Leave --unit out.")
    if cohort.visits["day"].is_null().all():
        raise NoFollowUpError(
            "Risk needs to know when things happened, and this cohort has no dates or day offsets. "
            "Name their column, or the time and event columns of a table with one row for each patient."
        )
    outcome = items_named(cohort.items, options.outcome, "outcome")
    unwanted = outcome + items_named(cohort.items, options.exclude, "exclude")
    # A source code that maps to the outcome must not come back as its own risk factor.
    unwanted += [item for group in cohort.same_source if set(group) & set(outcome) for item in group]
    if selection.only_kinds:
        unwanted += [i for i, item in enumerate(cohort.items) if item.kind not in selection.only_kinds]
    visit, item = cohort.transactions.pairs()
    entries = cohort.visits.select("patient", "day")[visit].with_columns(item=item)

    outcomes = entries.filter(pl.col("item").is_in(outcome))
    everyone = _timelines(cohort, outcomes, options.baseline_time(), _day(cohort, selection.to_date))
    everyone = everyone.filter(*_conditions(cohort, selection))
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


def _timelines(
    cohort: Cohort, outcomes: pl.DataFrame, baseline: date | int, last_day: int | None
) -> pl.DataFrame:
    """For every patient: their entry, baseline, age and sex, and how their follow-up ends."""
    day = pl.col("day")
    born = day.fill_null(0) - pl.col("age").cast(pl.Float64) * YEAR
    seen = cohort.visits.group_by("patient").agg(
        first_visit=day.min(),
        last_visit=day.max(),
        # From the earliest visit with an age, since later ones depend on the outcome.
        born=born.sort_by(day, nulls_last=True).drop_nulls().first(),
        visit_sex=pl.col("sex").max(),
    )
    measured = cohort.measurements.group_by("patient").agg(last_measured=day.max())
    onsets = outcomes.group_by("patient").agg(onset=day.min(), undated=day.has_nulls())
    patients = cohort.patients.with_row_index("patient")
    for facts in (seen, measured, onsets):
        patients = patients.join(facts, on="patient", how="left", maintain_order="left")

    start = pl.col("baseline")
    end = pl.coalesce("end_day", pl.max_horizontal("last_visit", "last_measured"))
    end = end.clip(upper_bound=last_day)
    event = (pl.col("onset") <= end).fill_null(False)
    return patients.with_columns(**_entry_and_baseline(cohort, baseline)).select(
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


def _conditions(cohort: Cohort, selection: Selection) -> Iterator[pl.Expr]:
    yield pl.lit(True)
    age = pl.col("age").fill_nan(None).floor()
    if selection.min_age is not None:
        yield age >= selection.min_age
    if selection.max_age is not None:
        yield age <= selection.max_age
    if selection.from_date:
        yield pl.col("baseline") >= _day(cohort, selection.from_date)
    if selection.only_sex:
        yield pl.col("sex") == sex_number(cohort, selection.only_sex)


def _day(cohort: Cohort, when: date | None) -> int | None:
    if when and not cohort.calendar:
        raise InvalidOptionError(
            f"This cohort counts in days from each patient's day 0, so {when} is no use."
        )
    return (when - EPOCH).days if when else None


def _entry_and_baseline(cohort: Cohort, baseline: date | int) -> dict[str, pl.Expr]:
    entry = pl.col("first_visit") if cohort.calendar else pl.lit(0)
    if isinstance(baseline, date):
        return {"entry": entry, "baseline": pl.lit(_day(cohort, baseline))}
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
