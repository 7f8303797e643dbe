"""Finds the tables that say more about the visits, the patients and the codes."""

import re
from collections.abc import Sequence

from miner.extracts import columns, dates, names
from miner.extracts.columns import Chooser
from miner.extracts.errors import InvalidMappingError
from miner.extracts.names import Role, Topic
from miner.extracts.plan import Dictionary, Part, Plan
from miner.extracts.tables import Table

_TOPIC_OF = {Role.PATIENT: Topic.PATIENTS, Role.VISIT: Topic.VISITS}
_PERSONAL = (Role.SEX, Role.BIRTH, Role.AGE, Role.END)
_GOES_WITH_AGE = (Role.AGE_UNIT, Role.AGE_YEAR)


def dictionary_of(table: Table) -> Dictionary | None:
    """The table as one of codes and their names, if it is that and says nothing of patients."""
    personal = (Role.PATIENT, Role.VISIT, Role.AGE, Role.SEX, Role.BIRTH)
    if table.is_baskets or any(
        names.rank(role, each) is not None for role in personal for each in table.columns
    ):
        return None
    label = columns.conventional(table, Role.LABEL) or table.find("name") or table.find("diagnosis")
    others = [
        column for column in table.columns if column != label and names.rank(Role.VERSION, column) is None
    ]
    codes = [each for each in others if names.item_kind(each) or names.rank(Role.ANY_CODE, each) is not None]
    codes = [each for each in codes if names.rank(Role.LABEL, each) is None]
    ids = [
        each for each in others if re.fullmatch(r"(diagnosis|diag|dx|condition|code)id", names.squash(each))
    ]
    if not label or not (ids or codes):
        return None
    key = (ids or codes)[0]
    values = table.sample(key)
    # Two revisions of ICD share a few codes.
    if len(set(values)) < 0.9 * len(values) or any(
        not table.is_unique(each) for each in table.columns if names.squash(each) == "id"
    ):
        return None
    return Dictionary(table, key, label, codes[0] if ids and codes else None)


def link(table: Table, role: Role, parts: Sequence[Part]) -> str | None:
    """The table's column that holds the same patient or visit ids as one of `parts`."""
    if table.is_baskets:
        return None
    for part in parts:
        if (theirs := part.roles.get(role)) is None:
            continue
        is_bare = names.rank(Role.ROW_ID, theirs) is not None
        if not is_bare and (same := table.find(theirs)):
            return same
        if table.topic is _TOPIC_OF[role] and (bare := table.find("id")):
            return bare
        ids = set(part.table.sample(theirs))
        for column in table.columns:
            is_id = names.rank(role, column) is not None or names.squash(column) in (
                "id",
                names.squash(theirs),
            )
            is_others = (
                table.topic in _TOPIC_OF.values()
                and table.topic is not _TOPIC_OF[role]
                and names.squash(column) == "id"
            )
            if (
                is_id
                and not is_others
                and not ids.isdisjoint(table.sample(column))
                and _may_link(table, column, role, is_bare)
            ):
                return column
    return None


def _may_link(table: Table, column: str, role: Role, is_bare: bool) -> bool:
    """Row numbers overlap with any ids that count from 1, so a bare `id` needs more to speak for it."""
    if names.squash(column) != "id":
        return True
    has_own = any(names.rank(role, each) is not None for each in table.columns)
    is_personal = any(columns.conventional(table, each) for each in _PERSONAL)
    return not has_own and (is_bare or (role is Role.PATIENT and is_personal))


def add_related_tables(plan: Plan, tables: Sequence[Table], chooser: Chooser) -> None:
    main = plan.sources[0]
    rest = [table for table in tables if all(table is not source.table for source in plan.sources)]
    kinds = {group.kind for source in plan.sources for group in source.items}
    plan.dictionaries = [found for table in rest if table.kind in kinds and (found := dictionary_of(table))]
    rest = [
        table for table in rest if table.topic not in (Topic.MEDICATIONS, Topic.PROCEDURES, Topic.CONDITIONS)
    ]
    plan.visits = _lookups(plan, rest, Role.VISIT, (Role.PATIENT, Role.DATE, *_PERSONAL), chooser)
    rest = [table for table in rest if all(table is not part.table for part in plan.visits)]
    plan.patients = _lookups(plan, rest, Role.PATIENT, _PERSONAL, chooser)
    for source in plan.sources:
        if source.row_is_visit or chooser.references("measurements"):
            source.measurements = _measurements(source, chooser)
    plan.tests = [part for table in rest if (part := _tests(plan, table, chooser))]
    for role in (Role.PATIENT, Role.VISIT, Role.DATE, Role.EVENT, *_PERSONAL):
        if chooser.references(role) and not any(role in part.roles for part in plan.parts):
            raise InvalidMappingError(
                f"The {role} column is not in {main.table.name}, nor in a table "
                "with one row for each of its patients or visits."
            )


def _lookups(
    plan: Plan, tables: Sequence[Table], key: Role, wanted: Sequence[Role], chooser: Chooser
) -> list[Part]:
    """The tables with a row for each visit or patient that add to what is known, the likeliest first."""
    known = [plan.sources[0], *plan.visits]
    given = {role for part in known for role in part.roles}
    parts: list[Part] = []
    linked = [(table, column) for table in tables if (column := link(table, key, known))]
    ids = {each for part in known if key in part.roles for each in part.table.sample(part.roles[key])}

    def likelihood(pair: tuple[Table, str]) -> tuple[int, ...]:
        table, column = pair
        # eICU keeps its stays in a table called "patient".
        is_own, is_either = table.topic is _TOPIC_OF[key], table.topic in _TOPIC_OF.values()
        told = sum(columns.conventional(table, role) is not None for role in wanted)
        return is_own, is_either, told > 0, len(ids.intersection(table.sample(column))), told

    for table, column in sorted(linked, key=likelihood, reverse=True):
        if not (table.topic is _TOPIC_OF[key] or table.is_unique(column)) or _test_columns(table):
            continue
        if twin := next((part for part in parts if part.table.columns == table.columns), None):
            parts.append(Part(table, twin.roles, measurements=twin.measurements))
            continue
        part = Part(table, {key: column})
        for role in wanted:
            # A visit table's dates also tell how long each patient was seen.
            is_needed = role not in given or (role is Role.DATE and table.topic is Topic.VISITS and not parts)
            if is_needed and (found := chooser.choose(table, role)):
                part.roles[role] = found
        if key is Role.VISIT and Role.PATIENT in given and (found := link(table, Role.PATIENT, known)):
            part.roles[Role.PATIENT] = found
        if Role.END in part.roles and key is Role.VISIT and chooser.mapping.end is None:
            del part.roles[Role.END]
        if Role.AGE in part.roles:
            part.roles |= {role: found for role in _GOES_WITH_AGE if (found := chooser.choose(table, role))}
        part.measurements = _measurements(part, chooser)
        if part.roles.keys() - given or part.measurements or (table.topic is _TOPIC_OF[key] and not parts):
            parts.append(part)
            given |= part.roles.keys()
    return parts


def _measurements(part: Part, chooser: Chooser) -> tuple[str, ...]:
    table = part.table
    if chooser.references("measurements") is None:
        used = {column for group in part.items for column in group.columns}
        return columns.measurement_columns(table, (each for each in chooser.free(table) if each not in used))
    mapped = chooser.mapped(table, "measurements")
    for column in mapped:
        if table.sample(column) and not dates.are_numbers(table.sample(column)):
            raise InvalidMappingError(
                f"{column} in {table.name} does not hold numbers, so it is no measurement."
            )
    return mapped


def _test_columns(table: Table) -> dict[Role, str]:
    found = {
        role: column for role in (Role.TEST, Role.RESULT) if (column := columns.conventional(table, role))
    }
    return found if len(found) == 2 else {}


def _tests(plan: Plan, table: Table, chooser: Chooser) -> Part | None:
    """A table of repeated measurements: in a column each, or named in one and given in another."""
    if any(table is part.table for part in plan.patients):
        return None
    known = [plan.sources[0], *plan.visits]
    keys = [(role, column) for role in (Role.PATIENT, Role.VISIT) if (column := link(table, role, known))]
    if not keys:
        return None
    part = Part(table, dict(keys[:1]))
    if date := columns.conventional(table, Role.DATE):
        part.roles[Role.DATE] = date
    long = _test_columns(table)
    if long and (
        chooser.references("measurements") is None
        or long[Role.RESULT] in chooser.mapped(table, "measurements")
    ):
        part.roles |= long
    elif not long:
        part.measurements = _measurements(part, chooser)
    is_dated = date or chooser.references("measurements")
    return part if is_dated and (Role.TEST in part.roles or part.measurements) else None
