"""Finds the tables and columns that hold the conditions."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

from miner.extracts import columns, dates, names, systems
from miner.extracts.columns import Chooser
from miner.extracts.errors import AmbiguousExtractError, Question
from miner.extracts.mapping import Layout
from miner.extracts.names import Role, Topic
from miner.extracts.plan import Form
from miner.extracts.relations import dictionary_of
from miner.extracts.tables import BASKET, Table
from ontology.items import Kind

ROW_ROLES = (Role.PATIENT, Role.VISIT, Role.DATE, Role.AGE, Role.AGE_UNIT, Role.BIRTH, Role.SEX, Role.END)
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
class Candidate:
    table: Table
    proof: Proof
    groups: dict[Form, tuple[str, ...]]


def best_candidates(tables: Sequence[Table], chooser: Chooser) -> list[Candidate]:
    wanted = chooser.mapping.table
    allowed = [table for table in tables if not wanted or columns.is_named(table, wanted)]
    if not wanted:
        # A dictionary has the same column of codes as the table that it explains.
        allowed = [table for table in allowed if not dictionary_of(table)] or allowed
    candidates: list[Candidate] = []
    doubts = []
    for table in allowed:
        try:
            candidates += filter(None, [_candidate(table, chooser, tables)])
        except AmbiguousExtractError as doubt:
            doubts.append((table.topic is Topic.CONDITIONS, doubt))
    # A doubt about some other table does not matter beside a plain table of diagnoses.
    is_plain = any(candidate.proof >= Proof.CODED_TABLE for candidate in candidates)
    for is_topical, raised in doubts:
        if is_topical or not is_plain:
            raise raised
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
    best = [each for each in best if not _lists_each_once(each)] or best
    copies = {(each.table.title, str(each.table.head[:20])): each for each in reversed(best)}
    return [each for each in best if each in copies.values()]


def _lists_each_once(candidate: Candidate) -> bool:
    """A table with a row for each disease, and no ids, is about diseases and not about patients."""
    table, codes = candidate.table, candidate.groups.get(Form.CODES, ())
    has_ids = any(
        names.rank(role, each) is not None for role in (*ROW_ROLES, Role.ROW_ID) for each in table.columns
    )
    return len(codes) == 1 < len(table.columns) and table.is_unique(codes[0]) and not has_ids


def _candidate(table: Table, chooser: Chooser, tables: Sequence[Table]) -> Candidate | None:
    mapping = chooser.mapping
    if table.is_baskets:
        is_mapped = bool(chooser.mapped(table, "codes"))
        return Candidate(table, Proof.MAPPED if is_mapped else Proof.BASKETS, {Form.CODES: (BASKET,)})
    if chooser.references("codes") or chooser.references("flags"):
        groups = {Form.CODES: chooser.mapped(table, "codes"), Form.FLAGS: chooser.mapped(table, "flags")}
        if mapping.layout is Layout.ATTRIBUTES:
            groups[Form.ATTRIBUTES] = groups.pop(Form.CODES)
        proof = Proof.MAPPED if table.kind is Kind.CONDITION else Proof.CODED_COLUMN
        return Candidate(table, proof, groups) if any(groups.values()) else None
    used = {chooser.choose(table, role) for role in (*ROW_ROLES, Role.VERSION)}
    free = [column for column in chooser.free(table) if column not in used]
    by_layout = mapping.layout in (Layout.FLAGS, Layout.NOTES, Layout.ATTRIBUTES)
    if mapping.codes is None and not by_layout and (found := _code_columns(table, free, tables)):
        proof, codes = found
        flags = _flags_beside(table, codes, free, chooser) if mapping.flags is None else ()
        return Candidate(table, proof, {Form.CODES: tuple(codes), Form.FLAGS: flags})
    return _candidate_without_codes(table, free, chooser)


def _flags_beside(table: Table, codes: list[str], free: list[str], chooser: Chooser) -> tuple[str, ...]:
    """One disease in words on each row leaves nothing to mine without the symptoms flagged beside it."""
    ids = (chooser.choose(table, role) for role in (Role.VISIT, Role.PATIENT, Role.ROW_ID))
    if len(codes) > 1 or not all(table.is_unique(column) for column in ids if column):
        return ()
    if any(re.search(r"[,;|]|\d\d", value) for value in table.sample(codes[0])):
        return ()
    flags = tuple(column for column in free if column not in codes and columns.holds_flags(table, column))
    return flags if len(flags) > 1 else ()


def _candidate_without_codes(table: Table, free: list[str], chooser: Chooser) -> Candidate | None:
    layout = chooser.mapping.layout
    event = chooser.choose(table, Role.EVENT) if chooser.choose(table, Role.END) else None
    free = [column for column in free if column != event and names.rank(Role.ROW_ID, column) is None]
    flags = tuple(column for column in free if columns.holds_flags(table, column))
    notes = chooser.choose(table, Role.NOTES)
    if chooser.mapping.flags is not None or layout in (Layout.NOTES, Layout.ATTRIBUTES):
        flags = ()
    if notes and (chooser.mapping.notes or len(flags) < 2) and layout in (None, Layout.NOTES):
        return Candidate(table, Proof.NOTES, {Form.NOTES: (notes,)})
    attributes = tuple(column for column in free if _is_attribute(table, column))
    is_mostly_flags = 2 * len(flags) >= len(attributes) or any(
        chooser.choose(table, role) for role in ROW_ROLES
    )
    if event or (len(flags) > 1 and is_mostly_flags):
        # A rare condition may be blank in all of the first rows.
        flags += tuple(
            column for column in free if flags and not table.sample(column) and "column_" not in column
        )
        return Candidate(table, Proof.FLAGS, {Form.FLAGS: flags})
    has_ids = any(chooser.choose(table, role) for role in (Role.PATIENT, Role.VISIT, Role.ROW_ID, Role.BIRTH))
    if len(attributes) > 1 and (layout is Layout.ATTRIBUTES or not has_ids):
        return Candidate(table, Proof.ATTRIBUTES, {Form.ATTRIBUTES: attributes})
    return None


def _is_attribute(table: Table, column: str) -> bool:
    values = table.sample(column)
    return 0 < len(set(values)) <= min(_MOST_ATTRIBUTE_VALUES, len(values) - 1)


def _code_columns(table: Table, free: list[str], tables: Sequence[Table]) -> tuple[Proof, list[str]] | None:
    if table.kind is not Kind.CONDITION and len(tables) > 1:
        return None
    free = [column for column in free if not is_flag_or_date(table, column)]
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
    if len(named) == 1 and not generic:
        # As in Disease, Symptom_1, Symptom_2.
        named += [column for family in _families(vague).values() if len(family) > 1 for column in family]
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
    if label and (is_topical or free == [label]):
        return Proof.DIAGNOSIS_TABLE if is_topical else Proof.ITEM_COLUMN, [label]
    return None


def is_flag_or_date(table: Table, column: str) -> bool:
    is_items = names.rank(Role.ANY_CODE, column) is not None or names.family(column) in ("item", "diagnosis")
    is_one_or_two = set(table.sample(column)) == {"1", "2"} and not re.search("id$|code|cd", column.lower())
    is_flag = (is_one_or_two or columns.holds_flags(table, column)) and not (
        is_items and len(table.columns) <= 3
    )
    return is_flag or dates.are_written_dates(table.sample(column)[:20])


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
    if any(names.item_kind(column) is Kind.PROCEDURE for column in table.columns):
        # Beside columns that say "diagnosis", a bare ICD9_CODE is the procedure's.
        found = [column for column in found if re.search("diag|dgns|dx", column.lower())] or found
    alone = [family[0] for family in families if len(family) == 1 and family[0] in found]
    for column in reversed(alone):
        if any(other != column and other in found and _restates(table, column, other) for other in alone):
            found.remove(column)
    is_pair = len(found) == 2 == len({systems.system_in_name(column) for column in found} - {None})
    if is_pair and all(len(table.sample(column)) > len(table.head) / 2 for column in found):
        # One diagnosis, coded twice over.
        return [max(found, key=lambda column: (len(table.sample(column)), "10" in column))]
    return found


def _restates(table: Table, column: str, other: str) -> bool:
    """Whether a column holds the other's codes again, or their categories."""
    pairs = [[cell.replace(".", "") for cell in pair] for pair in table.pairs(column, other)]
    return len(pairs) > 1 and all(
        whole.startswith(part) and bool(part) == bool(whole) for part, whole in pairs
    )


def _one_family(table: Table, among: Sequence[str]) -> list[str]:
    families = [family for family in _families(among).values() if any(map(table.sample, family))]
    families = [family for family in families if names.rank(Role.LABEL, family[0]) is None] or families
    families = [family for family in families if re.search("code|cd", family[0].lower())] or families
    if sum(len(family) > 1 for family in families) == 1:
        # Beside numbered columns, a lone one of words is the main diagnosis, and one of numbers their count.
        families = [
            each for each in families if len(each) > 1 or not dates.are_numbers(table.sample(each[0]))
        ]
        return [column for family in families for column in family]
    ordinal = re.compile(r"primary|principal|secondary|tertiary|main|other|first|second|third")
    if len({ordinal.sub("", names.family(family[0])) for family in families}) > 1:
        choices = tuple(
            family[0] if len(family) == 1 else family[0].rstrip("0123456789") + "*" for family in families
        )
        raise AmbiguousExtractError(
            Question("codes", f"Which columns of {table.name} hold the items to mine?", choices)
        )
    return [column for family in families for column in family]
