"""Finds the tables and columns that hold the items, and how their rows are laid out."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

import polars as pl

from miner.extracts import cells, columns, dates, names, systems
from miner.extracts.columns import Chooser
from miner.extracts.errors import AmbiguousExtractError, InvalidMappingError, Question
from miner.extracts.mapping import NO_COLUMN, Layout, Mapping
from miner.extracts.names import Role, Topic
from miner.extracts.plan import Form, ItemColumns, Part, Plan
from miner.extracts.relations import add_related_tables, dictionary_of, link
from miner.extracts.tables import BASKET, Table
from ontology.items import Kind

_ROW_ROLES = (Role.PATIENT, Role.VISIT, Role.DATE, Role.AGE, Role.AGE_UNIT, Role.BIRTH, Role.SEX, Role.END)
_OTHER_KINDS = {
    Kind.MEDICATION: ("medications", Topic.MEDICATIONS),
    Kind.PROCEDURE: ("procedures", Topic.PROCEDURES),
}
# An attribute with more values than this is a name, an id or a measurement.
_MOST_ATTRIBUTE_VALUES = 20


class Proof(IntEnum):
    """Why a table is taken to hold the conditions. Only the tables with the best proof are read."""

    ATTRIBUTES = 1
    BASKETS = 2
    NOTES = 3
    FLAGS = 4
    ITEM_COLUMN = 5
    CODE_VALUES = 6
    DIAGNOSIS_COLUMN = 7
    DIAGNOSIS_TABLE = 8
    CODED_COLUMN = 9
    CODED_TABLE = 10
    MAPPED = 11


@dataclass(frozen=True)
class _Candidate:
    table: Table
    proof: Proof
    groups: dict[Form, tuple[str, ...]]


def recognise(tables: Sequence[Table], mapping: Mapping) -> Plan:
    chooser = Chooser(mapping)
    chooser.check(tables)
    sources = [_source(candidate, chooser) for candidate in _best_candidates(tables, chooser)]
    main = sources[0]
    if len({_keys(source) for source in sources}) > 1:
        choices = tuple(source.table.name for source in sources)
        raise AmbiguousExtractError(Question("table", "Which table holds the conditions to mine?", choices))
    plan = Plan(_layout(main), sources)
    for kind in _OTHER_KINDS:
        _add_kind(plan, kind, tables, chooser)
    _add_notes(plan, tables, chooser)
    add_related_tables(plan, tables, chooser)
    return plan


def _keys(source: Part) -> tuple[str, ...]:
    ids = (names.squash(source.roles.get(role, "")) for role in (Role.PATIENT, Role.VISIT))
    return (*ids, source.items[0].form if source.items else "")


def _best_candidates(tables: Sequence[Table], chooser: Chooser) -> list[_Candidate]:
    wanted = chooser.mapping.table
    allowed = [table for table in tables if not wanted or columns.is_named(table, wanted)]
    if not wanted:
        # A dictionary has the same column of codes as the table that it explains.
        allowed = [table for table in allowed if not dictionary_of(table)] or allowed
    candidates = [candidate for table in allowed if (candidate := _candidate(table, chooser, tables))]
    if not candidates:
        choices = [
            column if len(allowed) == 1 else f"{table.name}:{column}"
            for table in allowed
            for column in table.columns
        ]
        asked = "No column is named or filled like one of diagnoses. Which columns hold the items to mine?"
        raise AmbiguousExtractError(Question("codes", asked, tuple(choices)))
    proof = max(candidate.proof for candidate in candidates)
    best = [candidate for candidate in candidates if candidate.proof == proof]
    if proof is Proof.BASKETS:
        # A sheet of remarks beside the baskets shares no item with them.
        largest = max(
            best, key=lambda each: len(each.table.sample(BASKET)) - len(set(each.table.sample(BASKET)))
        )
        items = set(largest.table.sample(BASKET))
        best = [each for each in best if each is largest or not items.isdisjoint(each.table.sample(BASKET))]
    copies = {(each.table.title, str(each.table.head[:20])): each for each in reversed(best)}
    return [each for each in best if each in copies.values()]


def _candidate(table: Table, chooser: Chooser, tables: Sequence[Table]) -> _Candidate | None:
    mapping = chooser.mapping
    if table.is_baskets:
        is_mapped = bool(chooser.mapped(table, "codes"))
        return _Candidate(table, Proof.MAPPED if is_mapped else Proof.BASKETS, {Form.CODES: (BASKET,)})
    if chooser.references("codes") or chooser.references("flags"):
        groups = {Form.CODES: chooser.mapped(table, "codes"), Form.FLAGS: chooser.mapped(table, "flags")}
        if mapping.layout is Layout.ATTRIBUTES:
            groups[Form.ATTRIBUTES] = groups.pop(Form.CODES)
        is_of_other_kind = table.topic in (Topic.PROCEDURES, Topic.MEDICATIONS)
        proof = Proof.CODED_COLUMN if is_of_other_kind else Proof.MAPPED
        return _Candidate(table, proof, groups) if any(groups.values()) else None
    used = {chooser.choose(table, role) for role in (*_ROW_ROLES, Role.VERSION)}
    free = [column for column in chooser.free(table) if column not in used]
    by_layout = mapping.layout in (Layout.FLAGS, Layout.NOTES, Layout.ATTRIBUTES)
    if mapping.codes is None and not by_layout and (found := _code_columns(table, free, tables)):
        return _Candidate(table, found[0], {Form.CODES: tuple(found[1])})
    return _candidate_without_codes(table, free, chooser)


def _candidate_without_codes(table: Table, free: list[str], chooser: Chooser) -> _Candidate | None:
    layout = chooser.mapping.layout
    event = chooser.choose(table, Role.EVENT) if chooser.choose(table, Role.END) else None
    free = [column for column in free if column != event and names.rank(Role.ROW_ID, column) is None]
    flags = tuple(column for column in free if columns.holds_flags(table, column))
    notes = chooser.choose(table, Role.NOTES)
    if chooser.mapping.flags is not None or layout in (Layout.NOTES, Layout.ATTRIBUTES):
        flags = ()
    if notes and (chooser.mapping.notes or len(flags) < 2) and layout in (None, Layout.NOTES):
        return _Candidate(table, Proof.NOTES, {Form.NOTES: (notes,)})
    attributes = tuple(column for column in free if _is_attribute(table, column))
    is_mostly_flags = 2 * len(flags) >= len(attributes) or any(
        chooser.choose(table, role) for role in _ROW_ROLES
    )
    if event or (len(flags) > 1 and is_mostly_flags):
        # A rare condition may be blank in all of the first rows.
        flags += tuple(
            column for column in free if flags and not table.sample(column) and "column_" not in column
        )
        return _Candidate(table, Proof.FLAGS, {Form.FLAGS: flags})
    has_ids = any(chooser.choose(table, role) for role in (Role.PATIENT, Role.VISIT, Role.ROW_ID, Role.BIRTH))
    if len(attributes) > 1 and (layout is Layout.ATTRIBUTES or not has_ids):
        return _Candidate(table, Proof.ATTRIBUTES, {Form.ATTRIBUTES: attributes})
    return None


def _is_attribute(table: Table, column: str) -> bool:
    values = table.sample(column)
    return 0 < len(set(values)) <= min(_MOST_ATTRIBUTE_VALUES, len(values) - 1)


def _code_columns(table: Table, free: list[str], tables: Sequence[Table]) -> tuple[Proof, list[str]] | None:
    if table.topic in (Topic.PROCEDURES, Topic.MEDICATIONS) and len(tables) > 1:
        return None
    free = [column for column in free if not _is_flag_or_date(table, column)]
    named = [column for column in free if names.item_kind(column) is Kind.CONDITION]
    generic = [column for column in free if names.rank(Role.ANY_CODE, column) is not None]
    vague = [column for column in free if names.rank(Role.ANY_ITEM, column) is not None]
    is_topical = table.topic is Topic.CONDITIONS
    if coded := _coded(table, named, trusted=True) or _coded(table, generic, trusted=True):
        return Proof.CODED_TABLE if is_topical else Proof.CODED_COLUMN if named else Proof.CODE_VALUES, coded
    keys = {
        names.squash(found.key) for other in tables if other is not table and (found := dictionary_of(other))
    }
    explained = [
        column
        for column in free
        if names.squash(column) in keys and re.search("diag|dx|cond", column.lower())
    ]
    if chosen := explained or _one_family(table, generic if named and generic else named):
        return Proof.DIAGNOSIS_TABLE if is_topical else Proof.DIAGNOSIS_COLUMN, chosen
    if coded := _coded(table, vague, trusted=False):
        return Proof.CODE_VALUES, coded
    if chosen := _one_family(table, generic) or _one_family(table, vague):
        return Proof.DIAGNOSIS_TABLE if is_topical else Proof.ITEM_COLUMN, chosen
    unnamed = [
        column for column in free if not names.is_conventional(column) and _may_hold_codes(table, column)
    ]
    if coded := _coded(table, unnamed, trusted=False):
        return Proof.CODE_VALUES, _one_family(table, coded)
    label = columns.conventional(table, Role.LABEL, free)
    return (Proof.DIAGNOSIS_TABLE, [label]) if is_topical and label else None


def _is_flag_or_date(table: Table, column: str) -> bool:
    return columns.holds_flags(table, column) or dates.are_written_dates(table.sample(column)[:20])


def _may_hold_codes(table: Table, column: str) -> bool:
    """A column with an unknown name must not be one that only looks like diagnoses."""
    is_other = re.search(r"adm|cause|reason|drg|zip|post|cost|charge|amount|amt|id$", names.squash(column))
    values = table.sample(column)
    is_plain_number = all(re.fullmatch(r"\d{1,3}|\d{6,}|\d\d?\.\d+", value) for value in values)
    return not is_other and not is_plain_number


def _families(among: Sequence[str]) -> dict[str, list[str]]:
    families: dict[str, list[str]] = {}
    for column in among:
        families.setdefault(names.family(column), []).append(column)
    return families


def _coded(table: Table, among: Sequence[str], *, trusted: bool) -> list[str]:
    """The columns of each family whose values, taken together, are ICD or SNOMED codes."""
    families = [[column] for column in among] if "column_1" in table.columns else _families(among).values()
    found = [
        column
        for family in families
        if systems.are_codes(
            (cell for column in family for cell in table.sample(column)), family[0], trusted=trusted
        )
        for column in family
    ]
    if len({systems.system_in_name(column) for column in found} - {None}) > 1 and len(found) == 2:
        # One diagnosis, coded twice over.
        if all(len(table.sample(column)) > len(table.head) / 2 for column in found):
            return [max(found, key=lambda column: (len(table.sample(column)), "10" in column))]
    return found


def _one_family(table: Table, among: Sequence[str]) -> list[str]:
    families = [family for family in _families(among).values() if any(map(table.sample, family))]
    families = [family for family in families if names.rank(Role.LABEL, family[0]) is None] or families
    families = [family for family in families if re.search("code|cd", family[0].lower())] or families
    ordinal = re.compile(r"primary|principal|secondary|tertiary|main|other|first|second|third")
    if len({ordinal.sub("", names.family(family[0])) for family in families}) > 1:
        choices = tuple(
            family[0] if len(family) == 1 else family[0].rstrip("0123456789") + "*" for family in families
        )
        raise AmbiguousExtractError(
            Question("codes", f"Which columns of {table.name} hold the items to mine?", choices)
        )
    return [column for family in families for column in family]


def _source(candidate: _Candidate, chooser: Chooser) -> Part:
    table = candidate.table
    part = Part(table)
    item_columns = {column for group in candidate.groups.values() for column in group}
    if not table.is_baskets:
        chosen = {
            role: chooser.choose(table, role) for role in (*_ROW_ROLES, Role.VERSION, Role.LABEL, Role.EVENT)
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
        separator = _separator(part, group, chooser.mapping) if form is Form.CODES else None
        part.items += [ItemColumns(Kind.CONDITION, form, group, separator)] if group else []
    if not {Role.PATIENT, Role.VISIT} & part.roles.keys() or (_holds_lists(part) and _rows_differ(part)):
        part.row_is_visit = True
    return part


def _settle_ids(part: Part, item_columns: set[str], chooser: Chooser) -> None:
    """Give a meaning to a bare `id`, or to the column with an unknown name that groups a long table's rows."""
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
        if Role.END not in roles or not is_per_patient or names.rank(Role.END, roles[Role.END]) == 1:
            del roles[Role.EVENT]
    elif Role.END not in roles:
        raise InvalidMappingError("An event column needs a column with its time. Name that as end (--end).")
    elif not columns.holds_flags(table, roles[Role.EVENT]):
        raise InvalidMappingError(
            f"{roles[Role.EVENT]} in {table.name} must hold 1 for an event and 0 for none."
        )


def _plain_sample(table: Table, column: str) -> list[str]:
    return cells.without_thousands(pl.Series(table.sample(column), dtype=pl.String)).to_list()


def _rows_differ(part: Part) -> bool:
    return Role.VISIT not in part.roles or part.table.is_unique(part.roles[Role.VISIT])


def _separator(part: Part, group: Sequence[str], mapping: Mapping) -> str | None:
    if mapping.separator is not None:
        return {"space": " ", "tab": "\t"}.get(mapping.separator, mapping.separator)
    if len(group) != 1 or (part.table.is_baskets and any(sum(map(bool, row)) > 1 for row in part.table.head)):
        return None
    values = _plain_sample(part.table, group[0])
    key = part.roles.get(Role.VISIT) or part.roles.get(Role.PATIENT)
    is_one_row_each = key is None or part.table.is_unique(key) or mapping.layout is Layout.LIST
    for separator in "|;,":
        parts = Counter(
            each.strip(" []'\"").casefold() for value in set(values) for each in value.split(separator)
        )
        # The parts of a list come again in other lists, and those of "Diabetes, type 2" seldom do.
        recur = sum(count for count in parts.values() if count > 1) > parts.total() / 2
        is_plural = names.squash(group[0]).endswith(("ses", "ns", "ms", "ts", "des", "list"))
        if any(separator in value for value in values) and (is_one_row_each or is_plural):
            if separator != "," or recur or is_one_row_each:
                return separator
    is_numbers = all(re.fullmatch(r"[\d ]+", value) for value in values)
    return " " if (part.table.is_baskets or is_numbers) and any(" " in value for value in values) else None


def _holds_lists(part: Part) -> bool:
    if not part.items or part.items[0].form is not Form.CODES or len(part.items[0].columns) > 1:
        return False
    group = part.items[0]
    values = _plain_sample(part.table, group.columns[0])
    key = part.roles.get(Role.VISIT) or part.roles.get(Role.PATIENT)
    if key and Role.VISIT in part.roles and not part.table.is_unique(key):
        return False
    if group.separator not in (None, NO_COLUMN):
        return True
    words = systems.words_of(values)
    return words.total() > 1.2 * len(values) and systems.are_codes(values, group.columns[0], trusted=True)


def _layout(main: Part) -> Layout:
    if main.table.is_baskets:
        return Layout.BASKET
    form = main.items[0].form if main.items else Form.FLAGS
    if form is not Form.CODES:
        return Layout(form.value)
    if len(main.items[0].columns) > 1:
        return Layout.WIDE
    return Layout.LIST if _holds_lists(main) else Layout.LONG


def _add_kind(plan: Plan, kind: Kind, tables: Sequence[Table], chooser: Chooser) -> None:
    field, topic = _OTHER_KINDS[kind]
    is_mapped = chooser.references(field) is not None
    if not is_mapped and kind not in (chooser.mapping.kinds or ()):
        return
    own = {source.table: source for source in plan.sources}
    for table in tables:
        if is_mapped:
            found = list(chooser.mapped(table, field))
        elif table in own or table.topic is topic:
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
            f"No column of {field} was found that shares the conditions' patient or visit ids. Name it as {field} (--{field})."
        )


def _kind_columns(table: Table, kind: Kind, chooser: Chooser, *, is_own_table: bool) -> list[str]:
    free = [column for column in chooser.free(table) if not _is_flag_or_date(table, column)]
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


def _add_notes(plan: Plan, tables: Sequence[Table], chooser: Chooser) -> None:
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
