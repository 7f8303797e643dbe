"""Tells whether the cells of a column list several items, and what separates them."""

import re
from collections.abc import Sequence

import polars as pl

from miner.extracts import cells, names, systems
from miner.extracts.mapping import NO_COLUMN, Layout, Mapping
from miner.extracts.names import Role
from miner.extracts.plan import Form, Part
from miner.extracts.tables import Table


def _plain_sample(table: Table, column: str) -> list[str]:
    return cells.without_thousands(pl.Series(table.sample(column), dtype=pl.String)).to_list()


def list_separator(part: Part, group: Sequence[str], mapping: Mapping) -> str | None:
    if mapping.separator is not None:
        return {"space": " ", "tab": "\t"}.get(mapping.separator, mapping.separator)
    if len(group) != 1 or (part.table.is_baskets and any(sum(map(bool, row)) > 1 for row in part.table.head)):
        return None
    values = _plain_sample(part.table, group[0])
    key = part.roles.get(Role.VISIT) or part.roles.get(Role.PATIENT)
    is_one_row_each = key is None or part.table.is_unique(key) or mapping.layout is Layout.LIST
    is_plural = names.squash(group[0]).endswith(("ses", "ns", "ms", "ts", "des", "list"))
    for separator in "|;" if is_one_row_each or is_plural else "":
        if any(separator in value for value in values):
            return separator
    is_list = part.table.is_baskets or mapping.layout is Layout.LIST or (is_plural and is_one_row_each)
    if any("," in value for value in values) and (
        is_list or (is_one_row_each and _commas_part_items(values))
    ):
        return ","
    is_numbers = all(re.fullmatch(r"[\d ]+", value) for value in values)
    return " " if (part.table.is_baskets or is_numbers) and any(" " in value for value in values) else None


def _commas_part_items(values: Sequence[str]) -> bool:
    """A list's later parts come first in other lists. The "type 2" of "Diabetes, type 2" never does."""
    lists = [[each.strip(" []'\"").casefold() for each in value.split(",")] for value in set(values)]
    firsts = {parts[0] for parts in lists}
    later = [each for parts in lists for each in parts[1:]]
    return sum(each in firsts for each in later) > len(later) / 4


def holds_lists(part: Part) -> bool:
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
