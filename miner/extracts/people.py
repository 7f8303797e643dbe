"""Puts together what all the tables say about each patient and visit."""

from dataclasses import dataclass

import numpy as np
import numpy.typing as npt
import polars as pl

from miner.cohort import MEASUREMENT_SCHEMA, PATIENT_SCHEMA, VISIT_SCHEMA
from miner.extracts import arrays, cells
from miner.extracts.arrays import Indexes
from miner.extracts.dates import DAYS_PER_YEAR
from miner.extracts.demographics import HIDDEN_AGE, OLDEST_AGE
from miner.extracts.facts import Interpreter
from miner.extracts.names import Role
from miner.extracts.plan import Plan
from miner.extracts.report import Tally
from miner.extracts.scanning import MEASURED, described_columns

_CENTURY_DAYS = 36_525


@dataclass
class People:
    visits: pl.DataFrame
    patients: pl.DataFrame
    measurements: pl.DataFrame
    patient_ids: pl.Series | None
    visit_ids: pl.Series | None

    def add_last_visits(self, visits: Indexes) -> Indexes:
        """Give the patients of `visits` one more visit, at the end of their follow-up."""
        numbers = self.visits["patient"].gather(visits)
        added = self.patients[numbers].select(
            patient=numbers, age=_age_on(pl.col("end_day"), pl.col("birth_day")), sex="sex", day="end_day"
        )
        start = len(self.visits)
        self.visits = pl.concat([self.visits, added.cast(VISIT_SCHEMA)])
        if self.visit_ids is not None:
            self.visit_ids = self.visit_ids.extend_constant(None, len(added))
        return np.arange(start, len(self.visits), dtype=np.int32)


def gather_people(
    plan: Plan,
    interpreter: Interpreter,
    visits: pl.DataFrame,
    is_kept: npt.NDArray[np.bool_],
    visit_tables: list[pl.DataFrame],
    measured: list[pl.DataFrame],
    tally: Tally,
) -> People:
    """`visits` also holds those that gave no item, which still tell of their patients."""
    listed = [interpreter.facts(part, part.table.load(described_columns(part))) for part in plan.patients]
    listed = [table.drop_nulls("patient") for table in listed]
    is_known = is_kept | visits["patient"].is_not_null().to_numpy()
    known = visits if is_known.all() else visits.filter(is_known)
    everyone = pl.concat([known, *(table.select(known.columns) for table in listed)])
    numbers, ids = _number_patients(everyone["patient"])
    own, theirs = numbers[: len(known)], numbers[len(known) :]
    if listed and len(known) and not np.isin(own, theirs).any():
        tally.remark(f"None of the patients is in {plan.patients[0].table.name}. Check the patient column.")
    patients = _patients(everyone, numbers, len(known), len(ids), calendar=interpreter.calendar)
    directory = ids.to_frame("id").with_row_index("patient")
    for table in visit_tables:
        if interpreter.calendar and table["patient"].count() and table["day"].count():
            last = table.group_by(id="patient").agg(pl.col("day").max())
            last = directory.join(last, on="id", how="left", maintain_order="left")
            patients = patients.with_columns(pl.col("end_day").fill_null(last["day"]))

    about = patients.select("birth_day", "listed_age", patient_sex="sex")[own]
    described = known.with_columns(*about, patient=pl.Series(own)).select(
        "patient",
        "visit",
        "day",
        age=pl.coalesce("age", _age_on(pl.col("day"), pl.col("birth_day")), "listed_age"),
        sex=pl.coalesce("sex", "patient_sex"),
    )
    every_visit = described.select(pl.col("patient").cast(pl.UInt32), "day", "visit")
    found = [
        _long(frame.filter(is_known[frame["visit_number"]]), every_visit, is_known) for frame in measured
    ]
    found += _table_measurements(plan, interpreter, [*visit_tables, *listed], directory, every_visit)
    described = described if is_kept.all() else described.filter(is_kept[is_known])
    return People(
        visits=described.select(VISIT_SCHEMA.names()).cast(VISIT_SCHEMA).rechunk(),
        patients=patients.select(PATIENT_SCHEMA.names()).cast(PATIENT_SCHEMA),
        measurements=pl.concat([MEASUREMENT_SCHEMA.to_frame(), *found]),
        patient_ids=ids if ids.count() else None,
        visit_ids=described["visit"] if described["visit"].count() else None,
    )


def _number_patients(ids: pl.Series) -> tuple[Indexes, pl.Series]:
    """A visit with no patient id is a patient of its own."""
    if not ids.count():
        return np.arange(len(ids), dtype=np.int32), ids
    keys = ids.to_frame("id")
    if ids.has_nulls():
        keys = keys.with_columns(own=pl.when(pl.col("id").is_null()).then(pl.int_range(pl.len())))
    numbers, firsts = arrays.number_rows(keys)
    return numbers, ids.gather(firsts)


def _patients(
    facts: pl.DataFrame, numbers: Indexes, visit_count: int, size: int, *, calendar: bool
) -> pl.DataFrame:
    """The first `visit_count` facts are of visits, and the rest are from tables of patients."""
    ages = facts["age"]
    # A day offset counts from the day on which a patient table gives the age.
    day = facts["day"] if calendar else facts["day"].fill_null(0)
    frame = pl.DataFrame(
        {
            "birth": arrays.first_known(facts["birth"], numbers, size),
            "implied_birth": arrays.first_known(
                (day - ages.cast(pl.Float64) * DAYS_PER_YEAR).round(), numbers, size
            ),
            "listed_age": arrays.first_known(ages[visit_count:], numbers[visit_count:], size),
            "sex": arrays.first_known(facts["sex"], numbers, size),
            "end": arrays.extreme(facts["end"], numbers, size, np.fmax),
            "span": arrays.first_known(facts["span"], numbers, size),
            "first_day": arrays.extreme(facts["day"], numbers, size, np.fmin),
        }
    )
    birth, first_day = pl.col("birth"), pl.col("first_day")
    birth = (
        # Born well after the first visit: the year had two digits.
        pl.when(birth > first_day + DAYS_PER_YEAR)
        .then(birth - _CENTURY_DAYS)
        .when(first_day - birth > OLDEST_AGE * DAYS_PER_YEAR)
        .then(first_day - round(HIDDEN_AGE * DAYS_PER_YEAR))
        .otherwise(birth)
    )
    return frame.select(
        "listed_age",
        "sex",
        birth_day=pl.coalesce(birth, "implied_birth").cast(pl.Int32),
        end_day=pl.coalesce("end", first_day + pl.col("span")),
    )


def _age_on(day: pl.Expr, birth: pl.Expr) -> pl.Expr:
    # A day more, so that leap years never leave a patient just short of the age on a birthday.
    return ((day - birth + 1) / DAYS_PER_YEAR).clip(0).cast(pl.Float32)


def _long(frame: pl.DataFrame, visits: pl.DataFrame, is_known: npt.NDArray[np.bool_]) -> pl.DataFrame:
    places = (np.cumsum(is_known) - 1)[frame["visit_number"].to_numpy()]
    return _unpivoted(frame.with_columns(*visits.select("patient", "day")[places]))


def _unpivoted(frame: pl.DataFrame) -> pl.DataFrame:
    long = frame.unpivot(pl.selectors.starts_with(MEASURED), index=["patient", "day"], variable_name="name")
    long = long.with_columns(pl.col("name").str.strip_prefix(MEASURED))
    return long.drop_nulls(["patient", "value"]).select(MEASUREMENT_SCHEMA.names()).cast(MEASUREMENT_SCHEMA)


def _table_measurements(
    plan: Plan,
    interpreter: Interpreter,
    lookups: list[pl.DataFrame],
    directory: pl.DataFrame,
    visits: pl.DataFrame,
) -> list[pl.DataFrame]:
    def placed(facts: pl.DataFrame, *, by_visit: bool) -> pl.DataFrame:
        if by_visit:
            held = visits.drop_nulls("visit").unique("visit", keep="none").rename({"day": "visit_day"})
            facts = facts.drop("patient").join(held, on="visit", maintain_order="left")
            return facts.with_columns(pl.col("day").fill_null(pl.col("visit_day")))
        return facts.rename({"patient": "id"}).join(directory, on="id", maintain_order="left")

    found = []
    for part, facts in zip([*plan.visits, *plan.patients], lookups, strict=True):
        if part.measurements:
            facts = placed(facts, by_visit=Role.VISIT in part.roles)
            found.append(
                _unpivoted(facts if interpreter.calendar else facts.with_columns(pl.col("day").fill_null(0)))
            )
    for part in plan.tests:
        texts = part.table.load(described_columns(part))
        facts = interpreter.facts(part, texts)
        if part.measurements:
            found.append(_unpivoted(placed(facts, by_visit=Role.VISIT in part.roles)))
        else:
            facts = facts.with_columns(
                name=texts[Role.TEST].str.strip_chars(" \t\0"), value=cells.numbers(texts[Role.RESULT])
            )
            facts = placed(facts.drop_nulls(["name", "value"]), by_visit=Role.VISIT in part.roles)
            found.append(facts.select(MEASUREMENT_SCHEMA.names()).cast(MEASUREMENT_SCHEMA))
    return found
