"""Which items a rule must and must not hold."""

import re
from collections.abc import Sequence

import numpy as np

from miner.cohort import Cohort
from miner.errors import InvalidOptionError
from miner.kernels import Bools
from miner.options import ITEM_FIELDS, MiningOptions, flag
from miner.rules import SIDES, Rules
from miner.transactions import Transactions
from ontology.items import Item, System

DOTTED = (System.ICD9, System.ICD10)


def matching_items(items: Sequence[Item], wanted: str) -> Bools:
    """The items with this key, code or name, in any case and with or without an ICD code's dot.

    A final `*` matches any ending.
    """
    text = wanted.strip().casefold()

    def matches(spelling: str, sought: str) -> bool:
        return spelling.startswith(sought[:-1]) if sought.endswith("*") else spelling == sought

    def is_meant(item: Item) -> bool:
        spellings = [item.key, item.code, item.name]
        if item.system in DOTTED and "." not in text:
            spellings.append(item.code.replace(".", ""))
        return any(matches(spelling.casefold(), text) for spelling in spellings)

    return np.array([is_meant(item) for item in items], np.bool_)


class Constraints:
    """The `require*` and `exclude*` options, and the ban on rules among items of one source code."""

    def __init__(self, cohort: Cohort, options: MiningOptions) -> None:
        self.cohort = cohort
        self.marks = {
            name: self._mark(name, getattr(options, name)) for name in ITEM_FIELDS if getattr(options, name)
        }
        stride = len(cohort.items) + 1
        self.twins = np.array(
            [a * stride + b for group in cohort.same_source for a in group for b in group if a != b]
        )

    def _mark(self, field: str, given: Sequence[str]) -> Bools:
        """A mark for each item, and one for the padding."""
        marks = np.zeros(len(self.cohort.items) + 1, np.bool_)
        for text in given:
            found = matching_items(self.cohort.items, text)
            # A name may hold a comma, so the text is a list only when it is no item as it stands.
            for part in [] if found.any() else re.split(r"\s*[,;]\s*", text.strip(" ,;")):
                matches = matching_items(self.cohort.items, part)
                if not matches.any():
                    raise InvalidOptionError(
                        f"{flag(field)}: the extract has no item {part}. "
                        "End a code with * to match all under it.",
                        field,
                    )
                found |= matches
            marks[:-1] |= found
        return marks

    def transactions(self) -> Transactions:
        """The cohort's transactions, less the items that no rule may hold."""
        whole = self.cohort.transactions
        if "exclude" not in self.marks:
            return whole
        kept = ~self.marks["exclude"][whole.items]
        return Transactions(np.append(0, np.cumsum(kept))[whole.offsets], whole.items[kept], whole.names)

    def allow_rules(self, rules: Rules) -> Bools:
        allowed = np.ones(len(rules), np.bool_)
        for field, marks in self.marks.items():
            verb, _, side = field.partition("_")
            held = np.any([marks[getattr(rules, s)].any(axis=1) for s in ([side] if side else SIDES)], axis=0)
            allowed &= held == (verb == "require")
        for column in rules.antecedent.T if len(self.twins) else ():
            pairs = column[:, None].astype(np.int64) * (len(rules.names) + 1) + rules.consequent
            allowed &= ~np.isin(pairs, self.twins).any(axis=1)
        return allowed

    def allow_itemsets(self, sets: Transactions) -> Bools:
        for field in self.marks.keys() - {"require", "exclude"}:
            raise InvalidOptionError(
                f"Itemsets have no sides, so {flag(field)} does not apply to them.", field
            )
        if "require" not in self.marks:
            return np.ones(len(sets), np.bool_)
        return np.logical_or.reduceat(self.marks["require"][sets.items], sets.offsets[:-1])
