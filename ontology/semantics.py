"""UMLS semantic types and the relations among them.

What ships is a short reading of the Semantic Network, in `data/semantics.toml`: a type for each MeSH branch,
and the relations that matter between conditions, substances, procedures and the body.
"""

import tomllib
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import product
from typing import Any

from ontology.code_tables import DATA_FOLDER

# From the most telling relation to the vaguest. Any other follows these.
_TELLING_FIRST = (
    *("treats", "prevents", "causes", "diagnoses", "indicates", "location_of", "produces", "measures"),
    *("complicates", "result_of", "manifestation_of", "affects", "disrupts", "part_of", "uses"),
    *("interacts_with", "precedes", "co-occurs_with", "associated_with"),
)
# The Network lets a drug or a procedure "complicate" a normal function; "affects" says that better.
_WITH_A_FUNCTION = ("treats", "prevents", "causes", "location_of", "measures", "affects")
# NLM's files list these one way round only.
_MUTUAL = ("associated_with", "co-occurs_with", "interacts_with", "adjacent_to", "connected_to")


class SemanticNetwork:
    """Which relations may hold from one semantic type to another."""

    def __init__(self, triples: Iterable[Sequence[str]]) -> None:
        listed = frozenset((a, relation, c) for a, relation, c in triples if relation != "isa")
        self.triples = listed | {(c, relation, a) for a, relation, c in listed if relation in _MUTUAL}
        self._between: dict[tuple[str, str], set[str]] = {}
        for a, relation, c in self.triples:
            self._between.setdefault((a, c), set()).add(relation)

    def relations(self, a_types: Sequence[str], c_types: Sequence[str]) -> tuple[str, ...]:
        found = {relation for pair in product(a_types, c_types) for relation in self._between.get(pair, ())}
        order: tuple[str, ...] = _TELLING_FIRST
        if set(c_types) <= _group("function") and not set(a_types) & _group("disorder"):
            order = _WITH_A_FUNCTION + order
        return tuple(
            sorted(found, key=lambda name: (order.index(name) if name in order else len(order), name))
        )


@cache
def _tables() -> dict[str, Any]:
    return tomllib.loads((DATA_FOLDER / "semantics.toml").read_text("utf-8"))


@cache
def _group(name: str) -> frozenset[str]:
    """The types that a group's name stands for. A type's name stands for itself."""
    members = _tables()["groups"].get(name)
    return frozenset().union(*map(_group, members)) if members else frozenset([name])


@cache
def bundled_network() -> SemanticNetwork:
    return SemanticNetwork(
        (a, relation, c)
        for relation, statements in _tables()["relations"].items()
        for subjects, objects in statements
        for a, c in product(_group(subjects), _group(objects))
    )


@cache
def _branch_types() -> dict[str, str]:
    return {branch: name for name, branches in _tables()["branches"].items() for branch in branches.split()}


@cache
def types_of_branches(tree_numbers: tuple[str, ...]) -> tuple[str, ...]:
    """The type of the nearest listed branch above each tree number."""
    known = _branch_types()
    found: dict[str, None] = {}
    for number in tree_numbers:
        prefixes = (number[:end] for end in (*range(len(number), 2, -4), 1))
        found |= dict.fromkeys([known[prefix] for prefix in prefixes if prefix in known][:1])
    if found.keys() & _tables()["overrides_disease"]:
        found.pop("Disease or Syndrome", None)
    # MeSH files a substance under its chemistry, and a drug is what most substances are to a patient.
    if "Organic Chemical" in found and not found.keys() & _group("agent"):
        found["Pharmacologic Substance"] = None
    return tuple(found)


def type_name(type_id: str) -> str | None:
    """The name of a type such as `T047`. A retired type gives the one it was merged into."""
    return _type_names().get(type_id)


@cache
def _type_names() -> dict[str, str]:
    return {type_id: name for name, ids in _tables()["ids"].items() for type_id in ids.split()}
