"""Decides what a row of a table of conditions stands for, and which columns say whose it is and when."""

import re

from miner.extracts import columns, dates, names
from miner.extracts.candidates import ROW_ROLES, Candidate
from miner.extracts.columns import Chooser
from miner.extracts.errors import AmbiguousExtractError, InvalidMappingError, Question
from miner.extracts.lists import holds_lists, list_separator
from miner.extracts.mapping import NO_COLUMN, Layout
from miner.extracts.names import Role, Topic
from miner.extracts.plan import Form, ItemColumns, Part
from ontology.items import Kind

# A column whose values each cover more rows than this is a ward or a class, and no id.
_MOST_ROWS_PER_ID = 50
_NOT_THE_VISITS_DATE = re.compile(r"birth|born|death|died|end|stop|thru|resolv|updat|export|modif|creat|load")


def read_as_source(candidate: Candidate, chooser: Chooser) -> Part:
    table = candidate.table
    part = Part(table)
    item_columns = {column for group in candidate.groups.values() for column in group}
    if not table.is_baskets:
        chosen = {
            role: chooser.choose(table, role) for role in (*ROW_ROLES, Role.VERSION, Role.LABEL, Role.EVENT)
        }
        part.roles = {
            role: column for role, column in chosen.items() if column and column not in item_columns
        }
    codes = candidate.groups.get(Form.CODES, ())
    if len(codes) != 1:
        part.roles.pop(Role.LABEL, None)
    elif Role.LABEL not in part.roles and chooser.mapping.label is None:
        worded = (
            each
            for each in chooser.free(table)
            if names.item_kind(each) is Kind.CONDITION and each != codes[0]
        )
        if label := next((each for each in worded if names.squash(each) in ("diagnosis", "condition")), None):
            part.roles[Role.LABEL] = label
    part.row_is_visit = (
        table.is_baskets or len(codes) != 1 or chooser.mapping.layout in (Layout.WIDE, Layout.LIST)
    )
    if not table.is_baskets:
        used = item_columns | set(part.roles.values())
        spare = [column for column in chooser.free(table) if column not in used]
        _settle_bare_id(part, spare, chooser)
        _settle_date(part, spare, chooser)
        if not candidate.groups.get(Form.FLAGS):
            _settle_unknown_id(part, spare, chooser)
        _settle_event(part, chooser)
    for form, group in candidate.groups.items():
        separator = list_separator(part, group, chooser.mapping) if form is Form.CODES else None
        part.items += [ItemColumns(Kind.CONDITION, form, group, separator)] if group else []
    if not {Role.PATIENT, Role.VISIT} & part.roles.keys() or (holds_lists(part) and _rows_differ(part)):
        part.row_is_visit = True
    return part


def _settle_bare_id(part: Part, spare: list[str], chooser: Chooser) -> None:
    """A column such as `id` names the patient, or else the visit."""
    table, roles = part.table, part.roles
    bare = columns.conventional(table, Role.ROW_ID, spare)
    open_roles = [
        role for role in (Role.PATIENT, Role.VISIT) if role not in roles and chooser.references(role) is None
    ]
    if bare and Role.VISIT not in roles and open_roles:
        is_visits_own = table.topic is Topic.VISITS and Role.VISIT in open_roles
        if is_visits_own or Role.PATIENT not in roles or not table.is_unique(bare):
            roles[Role.VISIT if is_visits_own else open_roles[0]] = bare


def _settle_date(part: Part, spare: list[str], chooser: Chooser) -> None:
    """Where only dates can tell a patient's visits apart, a column of them counts under any name."""
    if {Role.DATE, Role.VISIT} & part.roles.keys() or chooser.mapping.date is not None:
        return
    for column in spare:
        is_dated = dates.are_written_dates(part.table.sample(column)[:_MOST_ROWS_PER_ID])
        is_end = names.rank(Role.END, column) is not None or _NOT_THE_VISITS_DATE.search(column.lower())
        if is_dated and not is_end:
            part.roles[Role.DATE] = column
            return


def _settle_unknown_id(part: Part, spare: list[str], chooser: Chooser) -> None:
    """In a long table with no id by name, find the column that groups the rows."""
    roles = part.roles
    if {Role.PATIENT, Role.VISIT} & roles.keys() or part.row_is_visit or chooser.mapping.visit is not None:
        return
    groupers = [column for column in spare if column not in roles.values() and _may_be_id(part, column)]
    if len(groupers) == 1:
        roles[Role.PATIENT if Role.DATE in roles else Role.VISIT] = groupers[0]
    elif groupers:
        asked = f"Which column of {part.table.name} says what rows belong to one visit?"
        raise AmbiguousExtractError(Question("visit", asked, (*groupers, NO_COLUMN)))


def _may_be_id(part: Part, column: str) -> bool:
    """An id covers a few rows, and they are of one sex."""
    table, values = part.table, part.table.sample(column)
    if not len(set(values)) < len(values) <= _MOST_ROWS_PER_ID * len(set(values)):
        return False
    if columns.holds_flags(table, column) or names.is_for_remarks(column):
        return False
    sexes = {pair for pair in table.pairs(column, part.roles.get(Role.SEX, "")) if all(pair)}
    return len(sexes) <= 1.1 * len(set(values))


def _settle_event(part: Part, chooser: Chooser) -> None:
    """An outcome column counts in a table of one row a patient, with a time of follow-up."""
    table, roles = part.table, part.roles
    if Role.EVENT not in roles:
        return
    is_per_patient = Role.PATIENT not in roles or table.is_unique(roles[Role.PATIENT])
    if chooser.mapping.event is None:
        if (
            Role.END not in roles
            or not is_per_patient
            or names.rank(Role.END, roles[Role.END]) == names.DEATH
        ):
            del roles[Role.EVENT]
    elif Role.END not in roles:
        raise InvalidMappingError("An event column needs a column with its time. Name that as end (--end).")
    elif not columns.holds_flags(table, roles[Role.EVENT]):
        raise InvalidMappingError(
            f"{roles[Role.EVENT]} in {table.name} must hold 1 for an event and 0 for none."
        )


def _rows_differ(part: Part) -> bool:
    return Role.VISIT not in part.roles or part.table.is_unique(part.roles[Role.VISIT])
