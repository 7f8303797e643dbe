"""The indexing check: a heading beside its ancestor, a code beside its parent, and curated rules unmet."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from pyroaring import BitMap

from literature.expansion import RuleKind, TermRule
from literature.mentions import Indices, bitmap_of, invert
from literature.terms import CHECK_TAGS, IndexTerm
from miner.cohort import Cohort
from miner.transactions import Transactions
from ontology import codes
from ontology.items import Item, Kind
from ontology.vocabulary import Vocabulary

REDUNDANT = "redundant"
_NAMES = pl.List(pl.String)
_FINDING_SCHEMA = pl.Schema(
    {"kind": pl.String(), "found": _NAMES, "remove": _NAMES, "add": _NAMES, "count": pl.Int64()}
)


@dataclass(frozen=True)
class Finding:
    """The documents or visits in `rows` have `found`, and should `remove` some terms and `add` others."""

    key: str
    kind: str
    found: tuple[str, ...]
    remove: tuple[str, ...]
    add: tuple[str, ...]
    rows: BitMap

    def to_dict(self) -> dict[str, Any]:
        terms = {"found": list(self.found), "remove": list(self.remove), "add": list(self.add)}
        return {"key": self.key, "kind": self.kind, **terms, "count": len(self.rows)}


class Checker:
    """Documents are checked on their whole indexing, whichever part of it the cohort mines.

    `concepts` links the items of medical records to MeSH, by key, for the curated rules.
    """

    def __init__(
        self, cohort: Cohort, vocabulary: Vocabulary, concepts: Mapping[str, Sequence[str]] | None = None
    ) -> None:
        self.cohort, self._vocabulary = cohort, vocabulary
        if cohort.documents is None:
            self._entries = cohort.transactions
            linked = [map(IndexTerm, (concepts or {}).get(item.key, ())) for item in cohort.items]
            terms = [(number, term) for number, each in enumerate(linked) for term in each]
        else:
            self._entries = _whole_indexing(cohort.documents)
            terms = list(enumerate(map(IndexTerm.from_code, self._entries.names)))
        self._by_concept: dict[str, list[tuple[int, str]]] = defaultdict(list)
        for number, term in terms:
            self._by_concept[term.concept].append((number, term.subheading))

    def findings(self, rules: Iterable[TermRule] = ()) -> list[Finding]:
        """The curated rules that are unmet, and then the redundant pairs, each commonest first."""
        unmet = [finding for finding in map(self._unmet, rules) if finding.rows]
        return sorted(unmet, key=_commonest_first) + self._redundant

    def documents(self, findings: Iterable[Finding], rows: Sequence[int]) -> list[dict[str, Any]]:
        """These documents, each with the findings that concern it."""
        assert self.cohort.documents is not None
        wanted = BitMap(rows)
        found: dict[int, list[dict[str, Any]]] = {row: [] for row in rows}
        for finding in findings:
            for row in finding.rows & wanted:
                found[row].append(finding.to_dict())
        described = self.cohort.documents.drop("terms").select(
            pl.all().gather(pl.Series(rows, dtype=pl.UInt32))
        )
        return [each | {"findings": found[row]} for row, each in zip(rows, described.to_dicts(), strict=True)]

    def to_frame(self, findings: Sequence[Finding]) -> pl.DataFrame:
        """A row for each finding in each document. For medical records, each finding with its count."""
        frame = pl.DataFrame([each.to_dict() for each in findings], schema=_FINDING_SCHEMA)
        if self.cohort.documents is None:
            return frame
        rows = pl.Series([list(each.rows) for each in findings], dtype=pl.List(pl.UInt32))
        entries = frame.drop("count").with_columns(row=rows).explode("row").drop_nulls("row")
        documents = self.cohort.documents.drop("terms").with_row_index("row")
        return documents.join(entries, on="row", maintain_order="left_right").drop("row")

    @cached_property
    def _redundant(self) -> list[Finding]:
        found = self._parent_codes() if self.cohort.documents is None else self._ancestor_headings()
        return sorted(found, key=_commonest_first)

    def _ancestor_headings(self) -> Iterator[Finding]:
        """Check tags are left out: NLM gives Animals beside Rats on purpose."""
        vocabulary = self._vocabulary
        headings = [each for each in self._by_concept if each in vocabulary and each not in CHECK_TAGS]
        holders = {each: self._having(IndexTerm(each)) for each in headings}
        for narrow, rows in holders.items():
            for broad in vocabulary.ancestors(narrow):
                if broad in holders and (both := rows & holders[broad]):
                    yield _redundancy(
                        f"{narrow}-{broad}", vocabulary.name(narrow), vocabulary.name(broad), both
                    )

    def _parent_codes(self) -> Iterator[Finding]:
        items = self.cohort.items
        numbers = {(item.system, item.code): n for n, item in enumerate(items) if item.kind is Kind.CONDITION}
        for (system, code), child in numbers.items():
            for above in codes.parents(system, code):
                parent = numbers.get((system, above))
                if parent is not None and (both := self._rows([child]) & self._rows([parent])):
                    yield _redundancy(f"{child}-{parent}", _named(items[child]), _named(items[parent]), both)

    def _unmet(self, rule: TermRule) -> Finding:
        rows = BitMap.intersection(*map(self._having, rule.antecedent))
        found, wanted = (
            tuple(term.name(self._vocabulary) for term in side) for side in (rule.antecedent, rule.consequent)
        )
        if rule.kind is RuleKind.ADD or set(rule.antecedent) <= set(rule.consequent):
            rows -= BitMap.intersection(*map(self._covering, rule.consequent))
        remove = tuple(name for name in found if name not in wanted) if rule.kind is RuleKind.REPLACE else ()
        add = tuple(name for name in wanted if name not in found)
        return Finding(f"rule-{rule.number}", rule.kind.value, found, remove, add, rows)

    def _having(self, term: IndexTerm) -> BitMap:
        held = self._by_concept.get(term.concept, ())
        return self._rows(number for number, subheading in held if term.subheading in ("", subheading))

    def _covering(self, term: IndexTerm) -> BitMap:
        """A narrower heading will do. Medical records have no subheadings to lack."""
        subheading = "" if self.cohort.documents is None else term.subheading
        concepts = (term.concept, *self._vocabulary.descendants(term.concept))
        return BitMap().union(*(self._having(IndexTerm(each, subheading)) for each in concepts))

    def _rows(self, numbers: Iterable[int]) -> BitMap:
        found = BitMap()
        for number in numbers:
            offsets, rows = self._inverted
            found |= bitmap_of(rows[offsets[number] : offsets[number + 1]])
        return found

    @cached_property
    def _inverted(self) -> tuple[Indices, Indices]:
        return invert(self._entries.offsets, self._entries.items, len(self._entries.names))


def flagged_rows(findings: Iterable[Finding]) -> BitMap:
    return BitMap().union(*(finding.rows for finding in findings))


def _whole_indexing(documents: pl.DataFrame) -> Transactions:
    entries = documents.select(pl.col("terms").str.split("\t")).with_row_index("row").explode("terms")
    names = entries["terms"].unique().sort()
    numbers = entries["terms"].cast(pl.Enum(names)).to_physical().to_numpy().astype(np.int32)
    return Transactions.from_pairs(entries["row"].to_numpy(), numbers, len(documents), names.to_list())


def _redundancy(key: str, narrow: str, broad: str, rows: BitMap) -> Finding:
    return Finding(key, REDUNDANT, (narrow, broad), (broad,), (), rows)


def _named(item: Item) -> str:
    return f"{item.key} {item.label}".strip()


def _commonest_first(finding: Finding) -> tuple[int, tuple[str, ...]]:
    return -len(finding.rows), finding.found
