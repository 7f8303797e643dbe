"""The OMOP Common Data Model, restated as ordinary related tables."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from miner.extracts import columns
from miner.extracts.errors import InvalidMappingError
from miner.extracts.mapping import Mapping
from miner.extracts.names import Role
from miner.extracts.tables import Table
from ontology.items import Kind

# For each kind of item: the prefix of its columns, and the table it becomes.
_DOMAINS = {
    Kind.CONDITION: ("condition", "conditions"),
    Kind.MEDICATION: ("drug", "medications"),
    Kind.PROCEDURE: ("procedure", "procedures"),
}
# What a query may have joined in from the person table.
_PERSONAL = {"age": Role.AGE, "birth_date": Role.BIRTH, "sex": Role.SEX}
_STARTS = ("{}_start_date", "{}_era_start_date", "{}_exposure_start_date", "{}_date", "{}_start_datetime")


@dataclass(frozen=True)
class Restated:
    """`same_source` lists the codes that stem from one source code."""

    tables: list[Table]
    same_source: list[list[str]]


def is_omop(tables: Sequence[Table]) -> bool:
    return bool(_having(tables, "person_id", "condition_concept_id"))


def restate_omop(tables: Sequence[Table], mapping: Mapping) -> Restated:
    if not is_omop(tables):
        raise InvalidMappingError("An OMOP extract needs a condition_occurrence or condition_era table.")
    restated: list[Table] = []
    same_source: list[list[str]] = []
    for kind in (Kind.CONDITION, *(mapping.kinds or ())):
        prefix, title = _DOMAINS[kind]
        found = _having(tables, "person_id", f"{prefix}_concept_id")
        if kind is Kind.CONDITION and mapping.table:
            found = [table for table in found if columns.is_named(table, mapping.table)] or found
        # Eras are derived from occurrences, and have no visits.
        for table in [table for table in found if not table.find(f"{prefix}_era_id")] or found:
            frame = _items(table, prefix, tables)
            restated.append(Table.of_frame(table.name, title, frame.drop("source").lazy(), table.first_row))
            same_source += _same_source(frame) if kind is Kind.CONDITION else []
    restated += [_people(table, tables) for table in _having(tables, "person_id", "year_of_birth")]
    for table in _having(tables, "visit_occurrence_id", "visit_concept_id"):
        frame = _load(table, visit_id="visit_occurrence_id", patient_id="person_id", date="visit_start_date")
        restated.append(Table.of_frame(table.name, "visits", frame.lazy(), table.first_row))
    if mapping.measurements is None:
        restated += [
            _tests(table, tables) for table in _having(tables, "measurement_concept_id", "value_as_number")
        ]
    return Restated(restated, same_source)


def _having(tables: Sequence[Table], *wanted: str) -> list[Table]:
    return [table for table in tables if all(map(table.find, wanted))]


def _load(table: Table, *conditions: pl.Expr, **wanted: str) -> pl.DataFrame:
    """The columns under new names, tidied, and null where the table lacks one."""
    found = {name: column for name, old in wanted.items() if old and (column := table.find(old))}
    text = pl.all().str.strip_chars()
    frame = table.load(found, *conditions).select(
        pl.when(~text.is_in(["", "NULL", "NA", "\\N"])).then(text).name.keep()
    )
    ids = [name for name in found if wanted[name].endswith("_id")]
    frame = frame.with_columns(pl.col(ids).str.strip_suffix(".0"))
    return frame.with_columns(pl.lit(None, pl.String).alias(name) for name in wanted.keys() - found.keys())


def _concepts(tables: Sequence[Table], wanted: pl.Series) -> pl.DataFrame:
    fields = {
        "concept": "concept_id",
        "code": "concept_code",
        "code_system": "vocabulary_id",
        "description": "concept_name",
    }
    found = [pl.DataFrame(schema=dict.fromkeys(fields, pl.String))]
    is_wanted = pl.col("concept").str.strip_chars().is_in(wanted.filter(wanted != "0").unique().implode())
    for table in _having(tables, "concept_id", "concept_name"):
        found.append(_load(table, is_wanted, **fields).select(list(fields)))
    return pl.concat(found).unique("concept")


def _own_concepts(table: Table, prefix: str) -> pl.DataFrame:
    """What a query has joined in from the concept table, as the All of Us workbench does."""

    def first(*endings: str) -> str:
        known = (start + ending for start in ("standard_", f"{prefix}_", "") for ending in endings)
        return next((name for name in known if table.find(name)), "")

    fields = {
        "concept": f"{prefix}_concept_id",
        "code": first("concept_code"),
        "code_system": first("vocabulary_id", "vocabulary"),
        "description": first("concept_name") or f"{prefix}_name",
    }
    if not table.find(fields["description"]):
        return pl.DataFrame(schema=dict.fromkeys(fields, pl.String))
    return _load(table, **fields).select(list(fields)).filter(pl.col("concept") != "0")


def _items(table: Table, prefix: str, tables: Sequence[Table]) -> pl.DataFrame:
    """A concept that is 0, or that the concept table lacks, falls back to the source value."""
    start = next((name.format(prefix) for name in _STARTS if table.find(name.format(prefix))), "")
    personal = {
        name: column for name, role in _PERSONAL.items() if (column := columns.conventional(table, role))
    }
    frame = _load(
        table,
        patient_id="person_id",
        visit_id="visit_occurrence_id",
        date=start or columns.conventional(table, Role.DATE) or "",
        concept=f"{prefix}_concept_id",
        source=f"{prefix}_source_value",
        **personal,
    )
    concepts = _concepts(tables, frame["concept"])
    concepts = pl.concat([concepts, _own_concepts(table, prefix)]).unique("concept", keep="first")
    frame = frame.join(concepts, on="concept", how="left", maintain_order="left")
    concept = pl.when(pl.col("concept") != "0").then("concept")
    is_named = pl.col("description").is_not_null()
    return frame.select(
        "patient_id",
        pl.col("visit_id").replace("0", None),
        "date",
        "description",
        "source",
        *personal,
        code=pl.coalesce("code", pl.when(is_named).then(concept), "source", concept),
        code_system=pl.when(pl.col("code").is_not_null())
        .then("code_system")
        .when(is_named | pl.col("source").is_null())
        .then(pl.lit("local")),
    )


def _same_source(frame: pl.DataFrame) -> list[list[str]]:
    together = frame.drop_nulls(["source", "code"]).group_by("patient_id", "visit_id", "date", "source")
    groups = together.agg(pl.col("code").unique().sort()).filter(pl.col("code").list.len() > 1)
    # A source value with no digit, such as "other", is no code.
    return [
        codes
        for source, codes in groups.select("source", "code").unique().iter_rows()
        if re.search(r"\d", source)
    ]


def _people(table: Table, tables: Sequence[Table]) -> Table:
    frame = _load(
        table,
        patient_id="person_id",
        concept="gender_concept_id",
        source="gender_source_value",
        year="year_of_birth",
        month="month_of_birth",
        day="day_of_birth",
    )
    year, month, day = (
        pl.col(name).str.strip_suffix(".0").replace("0", None) for name in ("year", "month", "day")
    )
    frame = frame.select(
        "patient_id",
        sex=pl.when(pl.col("concept").is_in(["8507", "8532"])).then("concept").otherwise("source"),
        birth_date=pl.concat_str(year, month, day, separator="-", ignore_nulls=True),
    )
    ends = [
        _load(period, patient_id="person_id", censor_date=column).select("patient_id", "censor_date")
        for column in ("observation_period_end_date", "death_date")
        for period in _having(tables, "person_id", column)
    ]
    if ends:
        # Of a patient's several rows, the latest ends the follow-up.
        frame = frame.join(ends[0], on="patient_id", how="left", maintain_order="left")
    return Table.of_frame(table.name, "patients", frame.lazy(), table.first_row)


def _tests(table: Table, tables: Sequence[Table]) -> Table:
    frame = _load(
        table,
        patient_id="person_id",
        date="measurement_date",
        concept="measurement_concept_id",
        source="measurement_source_value",
        value="value_as_number",
    ).drop_nulls("value")
    frame = frame.join(_concepts(tables, frame["concept"]), on="concept", how="left", maintain_order="left")
    frame = frame.select("patient_id", "date", "value", test=pl.coalesce("description", "source"))
    return Table.of_frame(table.name, "measurements", frame.lazy())
