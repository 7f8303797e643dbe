"""Narrows a cohort to the visits that are wanted, at the level of detail that is wanted."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from datetime import date

import numpy as np
import polars as pl

from miner.cohort import VISIT_SCHEMA, Cohort
from miner.extracts import arrays, catalogue
from miner.extracts.demographics import read_sexes
from miner.extracts.errors import InvalidSelectionError
from miner.extracts.scope import Level, Selection, Unit
from miner.transactions import Transactions
from ontology import codes
from ontology.items import Item, Kind, System

Concepts = Mapping[str, Sequence[Item]]


def select(cohort: Cohort, selection: Selection, concepts: Concepts | None = None) -> Cohort:
    """`concepts` gives the MeSH items for each item's key. An item with nothing at the level stays."""
    if conditions := _conditions(cohort, selection):
        cohort = _where(cohort, pl.all_horizontal(conditions))
    if selection.level is not Level.CODE or selection.only_kinds:
        cohort = _recoded(cohort, _recoder(selection, concepts))
    return _per_patient(cohort) if selection.unit is Unit.PATIENT else cohort


def _conditions(cohort: Cohort, selection: Selection) -> list[pl.Expr]:
    conditions = []
    if selection.min_age is not None or selection.max_age is not None:
        if not cohort.visits["age"].count():
            raise InvalidSelectionError("The extract gives no ages to select by.")
        highest = np.inf if selection.max_age is None else selection.max_age
        age = pl.col("age")
        conditions += [age >= (selection.min_age or 0), (age.floor() if highest % 1 == 0 else age) <= highest]
    if selection.only_sex is not None:
        conditions.append(pl.col("sex") == sex_number(cohort, selection.only_sex))
    if selection.from_date or selection.to_date:
        if not cohort.calendar or not cohort.visits["day"].count():
            raise InvalidSelectionError("The extract gives no calendar dates to select by.")
        day = pl.col("day").cast(pl.Date)
        conditions.append(day.is_between(selection.from_date or date.min, selection.to_date or date.max))
    return conditions


def sex_number(cohort: Cohort, name: str) -> int:
    """The place in `cohort.sexes` of a sex, however the user spells it."""
    sex = read_sexes(pl.Series([name]), "sex")[0]
    if sex not in cohort.sexes:
        known = f"codes sex as {' and '.join(cohort.sexes)}" if cohort.sexes else "gives no sexes"
        raise InvalidSelectionError(f"The extract {known}, so {name!r} selects nobody.")
    return cohort.sexes.index(sex)


def _where(cohort: Cohort, condition: pl.Expr) -> Cohort:
    is_kept = cohort.visits.select(condition.fill_null(False)).to_series().to_numpy()
    if not is_kept.any():
        raise InvalidSelectionError("No visit is within the ages, sex and dates that were asked for.")
    lengths = cohort.transactions.lengths
    held = cohort.transactions.items[np.repeat(is_kept, lengths)]
    transactions = Transactions(np.append(0, np.cumsum(lengths[is_kept])), held, cohort.transactions.names)
    visits = cohort.visits.filter(is_kept)
    is_seen = np.bincount(visits["patient"].to_numpy(), minlength=len(cohort.patients)) > 0
    renumbered = pl.lit(pl.Series(np.cumsum(is_seen) - 1)).gather(pl.col("patient")).cast(pl.UInt32)
    measurements = cohort.measurements.filter(is_seen[cohort.measurements["patient"].to_numpy()])
    return replace(
        cohort,
        transactions=transactions,
        visits=visits.with_columns(patient=renumbered),
        patients=cohort.patients.filter(is_seen),
        measurements=measurements.with_columns(patient=renumbered),
        notes=_filtered(cohort.notes, is_kept),
        visit_ids=_filtered(cohort.visit_ids, is_kept),
        patient_ids=_filtered(cohort.patient_ids, is_seen),
    )


def _filtered(values: pl.Series | None, is_kept: np.ndarray) -> pl.Series | None:
    return None if values is None else values.filter(is_kept)


def _recoder(selection: Selection, concepts: Concepts | None) -> Callable[[Item], Sequence[Item]]:
    if selection.level is Level.MESH and concepts is None:
        raise ValueError("Selecting at the level of MeSH needs the concepts of each item.")

    def recode(item: Item) -> Sequence[Item]:
        if selection.only_kinds and item.kind not in selection.only_kinds:
            return ()
        if selection.level is Level.MESH and concepts:
            return concepts.get(item.key) or (item,)
        if item.kind is not Kind.CONDITION or item.system not in codes.ICD_SYSTEMS:
            return (item,)
        if selection.level is Level.CATEGORY:
            code = codes.category(item.system, item.code)
            key = item.key.removesuffix(item.code) + code
            return (Item(key, item.system, code, codes.title(item.system, code) or ""),)
        if selection.level is Level.CCS and (group := codes.ccs_group(item.system, item.code)):
            return (Item(f"{System.CCS}:{group[0]}", System.CCS, *group),)
        return (item,)

    return recode


def _recoded(cohort: Cohort, recode: Callable[[Item], Sequence[Item]]) -> Cohort:
    counts = cohort.transactions.item_counts
    targets = [recode(item) if count else () for item, count in zip(cohort.items, counts, strict=True)]
    by_key = {item.key: item for each in targets for item in each}
    if not by_key:
        raise InvalidSelectionError("The cohort holds no items of the kinds that were asked for.")
    numbers = {key: number for number, key in enumerate(sorted(by_key))}
    parts = [[numbers[item.key] for item in each] for each in targets]
    owners = np.repeat(np.arange(len(parts)), list(map(len, parts)))
    flat = np.array([number for each in parts for number in each], np.int32)
    rows, held = arrays.expand(*cohort.transactions.pairs(), owners, flat, len(parts))
    groups = parts + [[number for old in group for number in parts[old]] for group in cohort.same_source]
    return replace(
        cohort,
        transactions=Transactions.from_pairs(rows, held, len(cohort.transactions), list(numbers)),
        items=tuple(by_key[key] for key in numbers),
        same_source=catalogue.distinct_groups(groups),
    )


def _per_patient(cohort: Cohort) -> Cohort:
    """One transaction for each patient with a visit, dated and aged as the last of them."""
    patients = cohort.visits["patient"].to_numpy()
    is_seen = np.bincount(patients, minlength=len(cohort.patients)) > 0
    groups, size = (np.cumsum(is_seen, dtype=np.int32) - 1)[patients], int(is_seen.sum())
    visits = pl.DataFrame(
        {
            "patient": np.flatnonzero(is_seen),
            "age": arrays.extreme(cohort.visits["age"], groups, size, np.fmax),
            "sex": arrays.first_known(cohort.visits["sex"], groups, size),
            "day": arrays.extreme(cohort.visits["day"], groups, size, np.fmax),
        }
    )
    rows = np.repeat(groups, cohort.transactions.lengths)
    transactions = Transactions.from_pairs(rows, cohort.transactions.items, size, cohort.transactions.names)
    return replace(
        cohort, transactions=transactions, visits=visits.cast(VISIT_SCHEMA), notes=None, visit_ids=None
    )
