"""Links items and labels to MeSH. A wrong concept is worse than none, so weak matches are dropped."""

import re
from collections.abc import Iterable
from functools import cached_property, lru_cache

from ontology import codes, conventions
from ontology.items import Item, Kind, System
from ontology.labels import LabelReader
from ontology.lexicon import Concepts
from ontology.links import NOTHING_TO_LINK, UNLINKED, How, Linking, linking
from ontology.vocabulary import Vocabulary, bundled_vocabulary

__all__ = ["How", "Linker", "Linking", "linker_for"]

_CERTAIN = (How.EXACT, How.WORDING)
# A weaker link of a heading is too often wrong for the codes under it.
_LEAST_INHERITED = 0.7
_CATCH_ALL = re.compile(r"\bother\b|elsewhere", re.IGNORECASE)
_ALTERNATIVES = re.compile(r"\b(?:and|or)\b")


class Linker:
    """`borrowed=False` does without the names and codes of Mondo and the Disease Ontology."""

    def __init__(self, vocabulary: Vocabulary, *, borrowed: bool = True) -> None:
        self.vocabulary = vocabulary
        self._borrowed = borrowed
        self._link_label = lru_cache(maxsize=1 << 16)(LabelReader(vocabulary, borrowed=borrowed).link)

    def link_text(self, text: str, kind: Kind | None = None) -> Linking:
        """With no kind, the text may name any heading, and conditions come first."""
        found = self._link_label(text, kind)
        return found if found.concepts else UNLINKED

    def link_items(self, items: Iterable[Item]) -> list[Linking]:
        return [found if found.concepts else UNLINKED for found in map(self._link_item, items)]

    def _link_item(self, item: Item) -> Linking:
        system, code = item.system, item.code
        if system is System.MESH:
            concept = self.vocabulary.find(code.partition("/")[0])
            return linking((concept,), How.EXACT, 1) if concept else self._link_label(item.label, None)
        if item.kind is Kind.CONDITION and system in codes.ICD_SYSTEMS:
            # The official title comes before the extract's label, which is often cut short.
            return self._link_diagnosis(system, code, codes.title(system, code) or item.label)
        if system in codes.ICD_SYSTEMS:
            return self._link_label(codes.procedure_title(system, code) or item.label, item.kind)
        label = item.label or codes.title(system, code) or (code if system is not System.SNOMED else "")
        return self._link_code(system, code, label, item.kind)

    def _link_diagnosis(self, system: System, code: str, title: str) -> Linking:
        own = self._link_code(system, code, title, Kind.CONDITION)
        if own is NOTHING_TO_LINK or own.how in (*_CERTAIN, How.CROSS_REFERENCE):
            return own
        if conventions.is_circumstance(system, code):
            # These titles use words in other senses, and their headings gather unlike things.
            return own if own.how is How.BROADER and "history" in title else UNLINKED
        above = self._link_heading_above(system, code)
        if not above.concepts:
            return own
        if own.how in (How.BROADER, How.ABBREVIATION):
            wider = own.concepts[0] in self.vocabulary.ancestors(above.concepts[0])
            return above if wider and len(own.concepts) == 1 else own
        return own if own.confidence > above.confidence else above

    def _link_heading_above(self, system: System, code: str) -> Linking:
        for parent in codes.parents(system, code):
            title = codes.title(system, parent) or ""
            found = self._link_code(system, parent, title, Kind.CONDITION)
            # "Aortic aneurysm and dissection" does not say which of the two a code under it is.
            lists = found.how not in (*_CERTAIN, How.CROSS_REFERENCE) and _ALTERNATIVES.search(title)
            # A heading that starts with "Certain" gathers leftovers.
            if (
                found.confidence >= _LEAST_INHERITED
                and found.concepts
                and not (lists or title.startswith("Certain"))
            ):
                return linking(found.concepts, How.PARENT_CODE, 0.8 * found.confidence)
        return UNLINKED

    def _link_code(self, system: System, code: str, title: str, kind: Kind) -> Linking:
        by_title = self._link_label(title, kind)
        if by_title is NOTHING_TO_LINK or by_title.how in _CERTAIN:
            return by_title
        if licensed := self._crosswalk.get((system, code)):
            return linking(licensed, How.CROSS_REFERENCE, 0.95)
        referenced = self._cross_references.get((system, code), ())
        if len(referenced) != 1:
            return by_title
        if referenced == by_title.concepts[:1]:
            return linking(by_title.concepts, How.CROSS_REFERENCE, 0.9)
        # Ontologies also give a rare disease the catch-all code that it is billed under.
        if by_title.concepts or _CATCH_ALL.search(title):
            return by_title
        return linking(referenced, How.CROSS_REFERENCE, 0.8)

    @cached_property
    def _cross_references(self) -> dict[tuple[str, str], Concepts]:
        return self._by_code(bundled_vocabulary().packed.rows("disease_codes") if self._borrowed else [])

    @cached_property
    def _crosswalk(self) -> dict[tuple[str, str], Concepts]:
        """From a licensed user's UMLS."""
        return self._by_code(self.vocabulary.packed.rows("crosswalk"))

    def _by_code(self, rows: list[list[str]]) -> dict[tuple[str, str], Concepts]:
        found: dict[tuple[str, str], Concepts] = {}
        for system, code, concept in rows:
            if concept in self.vocabulary:
                found[system, code] = (*found.get((system, code), ()), concept)
        return found


@lru_cache(maxsize=2)
def linker_for(vocabulary: Vocabulary) -> Linker:
    """A linker that the whole process shares."""
    return Linker(vocabulary)
