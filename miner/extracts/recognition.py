"""Decides how an extract is read: which tables hold the items, and what their rows stand for."""

from collections.abc import Sequence

from miner.extracts import columns, dates, names
from miner.extracts.candidates import ROW_ROLES, Candidate, best_candidates
from miner.extracts.columns import Chooser
from miner.extracts.errors import AmbiguousExtractError, InvalidMappingError, Question
from miner.extracts.extras import OTHER_KINDS, add_kind, add_notes
from miner.extracts.lists import holds_lists, list_separator
from miner.extracts.mapping import NO_COLUMN, Layout, Mapping
from miner.extracts.names import Role, Topic
from miner.extracts.plan import Form, ItemColumns, Part, Plan
from miner.extracts.relations import add_related_tables
from miner.extracts.tables import Table
from ontology.items import Kind


def recognise(tables: Sequence[Table], mapping: Mapping) -> Plan:
    chooser = Chooser(mapping)
    chooser.check(tables)
    sources = [_source(candidate, chooser) for candidate in best_candidates(tables, chooser)]
    main = sources[0]
    if len({_keys(source) for source in sources}) > 1:
        choices = tuple(source.table.name for source in sources)
        raise AmbiguousExtractError(Question("table", "Which table holds the conditions to mine?", choices))
    plan = Plan(_layout(main), sources)
    for kind in OTHER_KINDS:
        add_kind(plan, kind, tables, chooser)
    add_notes(plan, tables, chooser)
    add_related_tables(plan, tables, chooser)
    return plan


def _keys(source: Part) -> tuple[str, ...]:
    ids = (names.squash(source.roles.get(role, "")) for role in (Role.PATIENT, Role.VISIT))
    return (*ids, source.items[0].form if source.items else "")


def _source(candidate: Candidate, chooser: Chooser) -> Part:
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
        _settle_ids(part, item_columns, chooser)
        _settle_event(part, chooser)
    for form, group in candidate.groups.items():
        separator = list_separator(part, group, chooser.mapping) if form is Form.CODES else None
        part.items += [ItemColumns(Kind.CONDITION, form, group, separator)] if group else []
    if not {Role.PATIENT, Role.VISIT} & part.roles.keys() or (holds_lists(part) and _rows_differ(part)):
        part.row_is_visit = True
    return part


def _settle_ids(part: Part, item_columns: set[str], chooser: Chooser) -> None:
    """Give a meaning to a bare `id`, or to the unknown column that groups a long table's rows."""
    table, roles, mapping = part.table, part.roles, chooser.mapping
    spare = [
        column
        for column in chooser.free(table)
        if column not in item_columns and column not in roles.values()
    ]
    if Role.DATE not in roles and mapping.date is None:
        unknown = (each for each in spare if each.startswith("column_"))
        if found := next((each for each in unknown if dates.are_written_dates(table.sample(each))), None):
            roles[Role.DATE] = found
            spare.remove(found)
    bare = columns.conventional(table, Role.ROW_ID, spare)
    open_roles = [
        role for role in (Role.PATIENT, Role.VISIT) if role not in roles and getattr(mapping, role) is None
    ]
    if bare and Role.VISIT not in roles and open_roles:
        is_visits_own = table.topic is Topic.VISITS and Role.VISIT in open_roles
        if is_visits_own or Role.PATIENT not in roles or not table.is_unique(bare):
            roles[Role.VISIT if is_visits_own else open_roles[0]] = bare
    if {Role.PATIENT, Role.VISIT} & roles.keys() or part.row_is_visit or mapping.visit is not None:
        return
    groupers = [each for each in spare if not table.is_unique(each) and not columns.holds_flags(table, each)]
    if len(groupers) == 1:
        roles[Role.PATIENT if Role.DATE in roles else Role.VISIT] = groupers[0]
    elif groupers:
        asked = f"Which column of {table.name} says what rows belong to one visit?"
        raise AmbiguousExtractError(Question("visit", asked, (*groupers, NO_COLUMN)))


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


def _layout(main: Part) -> Layout:
    if main.table.is_baskets:
        return Layout.BASKET
    form = main.items[0].form if main.items else Form.FLAGS
    if form is not Form.CODES:
        return Layout(form.value)
    if len(main.items[0].columns) > 1:
        return Layout.WIDE
    return Layout.LIST if holds_lists(main) else Layout.LONG
