"""Decides how an extract is read: which tables hold the items, and what their rows stand for."""

from collections.abc import Sequence

from miner.extracts import names
from miner.extracts.candidates import best_candidates
from miner.extracts.columns import Chooser
from miner.extracts.errors import AmbiguousExtractError, Question
from miner.extracts.extras import add_kind, add_notes
from miner.extracts.lists import holds_lists
from miner.extracts.mapping import Layout, Mapping
from miner.extracts.names import Role
from miner.extracts.plan import Form, Part, Plan
from miner.extracts.relations import add_related_tables
from miner.extracts.rows import read_as_source
from miner.extracts.tables import Table
from ontology.items import Kind


def recognise(tables: Sequence[Table], mapping: Mapping) -> Plan:
    chooser = Chooser(mapping)
    chooser.check(tables)
    sources = [read_as_source(candidate, chooser) for candidate in best_candidates(tables, chooser)]
    main = sources[0]
    if len({_keys(source) for source in sources}) > 1:
        choices = tuple(source.table.name for source in sources)
        raise AmbiguousExtractError(Question("table", "Which table holds the conditions to mine?", choices))
    plan = Plan(_layout(main), sources)
    for kind in (Kind.MEDICATION, Kind.PROCEDURE):
        add_kind(plan, kind, tables, chooser)
    add_notes(plan, tables, chooser)
    add_related_tables(plan, tables, chooser)
    return plan


def _keys(source: Part) -> tuple[str, ...]:
    ids = (names.squash(source.roles.get(role, "")) for role in (Role.PATIENT, Role.VISIT))
    return (*ids, source.items[0].form if source.items else "")


def _layout(main: Part) -> Layout:
    if main.table.is_baskets:
        return Layout.BASKET
    form = main.items[0].form if main.items else Form.FLAGS
    if form is not Form.CODES:
        return Layout(form.value)
    if len(main.items[0].columns) > 1:
        return Layout.WIDE
    if holds_lists(main):
        return Layout.LIST
    is_flagged = any(group.form is Form.FLAGS and group.kind is Kind.CONDITION for group in main.items)
    return Layout.FLAGS if is_flagged and main.row_is_visit else Layout.LONG
