"""From files to a cohort."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from miner.cohort import Cohort
from miner.extracts import cells, fhir, omop
from miner.extracts.assembly import assemble
from miner.extracts.catalogue import distinct_groups
from miner.extracts.columns import listing
from miner.extracts.containers import Scratch, find_files
from miner.extracts.errors import UnreadableExtractError
from miner.extracts.formats import is_json, open_tables
from miner.extracts.mapping import Layout, Mapping
from miner.extracts.names import Role
from miner.extracts.notes import VocabularySource
from miner.extracts.plan import Form, Part, Plan
from miner.extracts.recognition import recognise
from miner.extracts.report import Report, Tally, report_on
from miner.extracts.tables import Table
from ontology.items import Kind


@dataclass(frozen=True)
class Reading:
    """`mapping` spells out what was recognised. Given back, it reads the same files the same way."""

    cohort: Cohort
    mapping: Mapping
    report: Report


def read_extract(
    paths: Sequence[Path],
    mapping: Mapping | None = None,
    *,
    vocabulary: VocabularySource = None,
    scratch: Path | None = None,
) -> Reading:
    """Read files, folders and zips as one extract.

    Notes are tagged with `vocabulary`, or else the bundled one. What has to be unpacked lies under `scratch`,
    or else the system's temporary folder, until the reading ends.
    """
    mapping = mapping or Mapping()
    tally = Tally()
    with Scratch(scratch) as unpacked:
        tables, standard = _open(paths, mapping, unpacked, tally)
        same_source: list[list[str]] = []
        if standard is None and (mapping.layout is Layout.OMOP or _is_plain_omop(tables, mapping)):
            restated = omop.restate_omop(tables, mapping)
            tables, same_source, standard = restated.tables, restated.same_source, Layout.OMOP
        plan = recognise(tables, replace(mapping, layout=None, table=None) if standard else mapping)
        _remark_on_guesses(plan, tally)
        cohort = _with_same_source(assemble(plan, mapping, vocabulary, tally), same_source)
    used = [part.table.name for part in plan.parts] + [each.table.name for each in plan.dictionaries]
    resolved = replace(mapping, layout=standard) if standard else _resolved(plan, mapping)
    return Reading(
        cohort, resolved, report_on(cohort, standard or plan.layout, list(dict.fromkeys(used)), tally)
    )


def describe_extract(paths: Sequence[Path], *, scratch: Path | None = None) -> list[dict[str, Any]]:
    """The name and columns of each table that a mapping can refer to."""
    with Scratch(scratch) as unpacked:
        files = [file for file in find_files(paths, unpacked) if not is_json(file)]
        tables = open_tables(files, None) if files else []
    return [{"name": table.name, "columns": list(table.columns)} for table in tables]


def _open(
    paths: Sequence[Path], mapping: Mapping, scratch: Scratch, tally: Tally
) -> tuple[list[Table], Layout | None]:
    files = find_files(paths, scratch)
    tabular = [file for file in files if not is_json(file)]
    resources = [file for file in files if is_json(file) and fhir.is_fhir(file)]
    if mapping.layout is Layout.FHIR or (resources and (mapping.layout is None or not tabular)):
        return fhir.restate_fhir(resources, mapping, tally), Layout.FHIR
    if not tabular:
        raise UnreadableExtractError(f"{files[0].name} is JSON but not FHIR. Save it as CSV.")
    return open_tables(tabular, mapping.layout), None


def _is_plain_omop(tables: Sequence[Table], mapping: Mapping) -> bool:
    """A mapping that names the codes reads OMOP's tables like any others."""
    return mapping.layout is None and mapping.codes is None and omop.is_omop(tables)


def _remark_on_guesses(plan: Plan, tally: Tally) -> None:
    for guess in (guess for source in plan.sources for guess in source.table.guesses):
        tally.remark(guess)
    main = plan.sources[0]
    is_by_patient = not main.row_is_visit and not {Role.VISIT, Role.DATE} & main.roles.keys()
    if is_by_patient and not main.table.is_unique(main.roles[Role.PATIENT]):
        tally.remark(f"With no visit id or date in {main.table.name}, all of a patient's rows are one visit.")
    if plan.layout is Layout.FLAGS and (unread := _unread_flags(main)):
        tally.remark(f"These columns hold more than yes and no, and were left out: {listing(unread)}.")
    if plan.layout is Layout.ATTRIBUTES:
        tally.remark("No column lists diagnoses, so each column's value is an item, as in colour=red.")


def _unread_flags(part: Part) -> list[str]:
    read = {*part.roles.values(), *(column for group in part.items for column in group.columns)}
    values = {column: part.table.sample(column) for column in part.table.columns if column not in read}
    return [
        column
        for column, sample in values.items()
        if not cells.are_flags(sample) and 2 * sum(cells.are_flags([each]) for each in sample) > len(sample)
    ]


def _with_same_source(cohort: Cohort, groups: list[list[str]]) -> Cohort:
    numbers = {
        item.code.replace(".", ""): number
        for number, item in enumerate(cohort.items)
        if item.kind is Kind.CONDITION
    }
    found = (
        [numbers[bare] for code in group if (bare := code.replace(".", "")) in numbers] for group in groups
    )
    return replace(cohort, same_source=distinct_groups(found))


def _resolved(plan: Plan, mapping: Mapping) -> Mapping:
    main = plan.sources[0].table
    conditions = [part for part in plan.sources if any(group.kind is Kind.CONDITION for group in part.items)]

    def reference(table: Table, column: str) -> str:
        return column if table is main else f"{table.name}:{column}"

    found: dict[str, Any] = {"layout": plan.layout, "table": main.name if len(conditions) <= 1 else None}
    if main.is_baskets or len(conditions) > 1:
        # One field cannot name the differing columns of several tables.
        return replace(
            mapping, **{name: value for name, value in found.items() if getattr(mapping, name) is None}
        )
    for part in reversed([plan.sources[0], *plan.visits, *plan.patients]):
        for role, column in part.roles.items():
            if hasattr(mapping, role) and (role is not Role.LABEL or part.table is main):
                is_shared = sum(other.table.columns == part.table.columns for other in plan.parts) > 1
                found[role] = column if is_shared else reference(part.table, column)
    for group in plan.sources[0].items:
        if group.kind is Kind.CONDITION:
            field = "codes" if group.form is Form.ATTRIBUTES else group.form.value
            found[field] = group.columns[0] if group.form is Form.NOTES else group.columns
            found["separator"] = found.get("separator") or {" ": "space"}.get(
                group.separator or "", group.separator
            )
    measured = [reference(part.table, column) for part in plan.parts for column in part.measurements]
    measured += [
        reference(part.table, part.roles[Role.RESULT]) for part in plan.tests if Role.RESULT in part.roles
    ]
    found["measurements"] = tuple(measured) or None
    return replace(
        mapping, **{str(name): value for name, value in found.items() if getattr(mapping, name) is None}
    )
