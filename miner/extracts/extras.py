"""Adds what is read only on request: medications, procedures, and notes beside codes."""

from collections.abc import Sequence

from miner.extracts import columns, names
from miner.extracts.candidates import is_flag_or_date
from miner.extracts.columns import Chooser
from miner.extracts.errors import InvalidMappingError
from miner.extracts.mapping import Layout
from miner.extracts.names import Role
from miner.extracts.plan import Form, ItemColumns, Part, Plan
from miner.extracts.relations import link
from miner.extracts.tables import Table
from ontology.items import Kind


def add_kind(plan: Plan, kind: Kind, tables: Sequence[Table], chooser: Chooser) -> None:
    field = f"{kind}s"
    is_mapped = chooser.references(field) is not None
    if not is_mapped and kind not in (chooser.mapping.kinds or ()):
        return
    own = {source.table: source for source in plan.sources}
    for table in tables:
        if is_mapped:
            found = list(chooser.mapped(table, field))
        elif table in own or table.kind is kind:
            found = _kind_columns(table, kind, chooser, is_own_table=table not in own)
        else:
            continue
        if found and (part := own.get(table) or _linked_source(plan, table, chooser)):
            flags = tuple(column for column in found if columns.holds_flags(table, column))
            groups = {Form.FLAGS: flags, Form.CODES: tuple(column for column in found if column not in flags)}
            part.items += [ItemColumns(kind, form, group) for form, group in groups.items() if group]
    if chooser.references(field) != () and not any(
        group.kind is kind for part in plan.sources for group in part.items
    ):
        raise InvalidMappingError(
            f"No column of {field} was found that shares the conditions' patient or visit ids. "
            f"Name it as {field} (--{field})."
        )


def _kind_columns(table: Table, kind: Kind, chooser: Chooser, *, is_own_table: bool) -> list[str]:
    offered = table.columns if is_own_table else chooser.free(table)
    free = [column for column in offered if not is_flag_or_date(table, column)]
    named = [column for column in free if names.item_kind(column) is kind]
    worded = [column for column in named if names.rank(Role.LABEL, column) is not None]
    named = [column for column in named if column not in worded] or worded
    if not is_own_table:
        return named
    generic = (each for each in free if names.rank(Role.ANY_CODE, each) is not None or "icd" in each.lower())
    first = (named or [each for each in generic if names.rank(Role.VERSION, each) is None])[:1]
    return [column for column in free if first and names.family(column) == names.family(first[0])]


def _linked_source(plan: Plan, table: Table, chooser: Chooser) -> Part | None:
    roles = {
        role: column for role in (Role.PATIENT, Role.VISIT) if (column := link(table, role, plan.sources[:1]))
    }
    if not roles:
        return None
    for role in (Role.DATE, Role.VERSION, Role.LABEL):
        if column := columns.conventional(table, role):
            roles[role] = column
    plan.sources.append(Part(table, roles))
    return plan.sources[-1]


def add_notes(plan: Plan, tables: Sequence[Table], chooser: Chooser) -> None:
    """Beside codes, notes are read only on request: they would mostly repeat the codes in other words."""
    if plan.layout is Layout.NOTES:
        return
    own = {source.table: source for source in plan.sources}
    for table in tables:
        if found := chooser.mapped(table, "notes"):
            part = own.get(table) or _linked_source(plan, table, chooser)
            if part is None:
                raise InvalidMappingError(f"{table.name} shares no patient or visit id with the conditions.")
            part.items.append(ItemColumns(Kind.CONDITION, Form.NOTES, found))
