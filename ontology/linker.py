"""Links items and labels to MeSH concepts. A wrong concept is worse than none, so weak matches are dropped."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property, lru_cache

from ontology import codes, conventions, phrases, wording
from ontology.items import Item, Kind, System
from ontology.lexicon import Concepts, Lexicon, Match
from ontology.phrases import Words
from ontology.vocabulary import CONDITION_BRANCHES, Vocabulary, bundled_vocabulary

# No link is made below this confidence.
CONFIDENCE_FLOOR = 0.5
# A label longer than any code's title is a note, and is for the tagger.
LONGEST_LABEL = 500
# A term with words that the label lacks may be narrower than the label, so nearly all of it must match.
_LEAST_FIT = 0.7

_BRANCHES = {
    Kind.CONDITION: CONDITION_BRANCHES,
    Kind.MEDICATION: ("D",),
    Kind.PROCEDURE: ("E01", "E02", "E03", "E04", "E06", "F04.754", "N02.421"),
    Kind.MEASUREMENT: ("D", "E01", "G03", "G09"),
}
# What else a diagnosis column can name outright: a germ, a drug, an operation, a habit, a state of life.
_NOT_A_DIAGNOSIS = ("A", "H", "J", "K", "L", "V", "Z")
_DOSE = re.compile(r"\d ?(?:mg|mcg|ml|meq|units?|unt|iu|g)\b|\b(?:tablet|capsule|inhaler)s?\b")


class How(StrEnum):
    CROSS_REFERENCE = "cross-reference"
    EXACT = "exact"
    WORDING = "wording"
    ABBREVIATION = "abbreviation"
    BROADER = "broader"
    PARENT_CODE = "parent code"
    APPROXIMATE = "approximate"
    NONE = "none"


@dataclass(frozen=True, slots=True)
class Linking:
    """Best concept first. `confidence` orders links from 0 to 1, and is not a probability."""

    concepts: tuple[str, ...]
    how: str
    confidence: float


UNLINKED = Linking((), How.NONE, 0.0)
# The label is understood, and names nothing that the patient has. No weaker match may be tried.
_NOTHING = Linking((), How.NONE, 1.0)


class Linker:
    """`borrowed=False` does without the names and codes of Mondo and the Disease Ontology."""

    def __init__(self, vocabulary: Vocabulary, *, borrowed: bool = True) -> None:
        self.vocabulary = vocabulary
        self._borrowed = borrowed
        self._lexicons: dict[Kind, Lexicon] = {}
        self._link_label = lru_cache(maxsize=1 << 16)(self._read_label)

    def link_text(self, text: str, kind: Kind | None = None) -> Linking:
        """With no kind, the text may name any heading, and conditions come first."""
        return _above_floor(self._link_label(text, kind))

    def link_items(self, items: Iterable[Item]) -> list[Linking]:
        return [_above_floor(self._link_item(item)) for item in items]

    # Codes

    def _link_item(self, item: Item) -> Linking:
        if item.system is System.MESH:
            concept = self.vocabulary.find(item.code.partition("/")[0])
            return Linking((concept,), How.EXACT, 1.0) if concept else self._link_label(item.label, None)
        if item.system in codes.ICD_SYSTEMS and item.kind is Kind.CONDITION:
            return self._link_diagnosis(item.system, item.code, item.label)
        label = item.label or (item.code if item.system in (System.TEXT, System.LOCAL) else "")
        if item.kind is Kind.PROCEDURE:
            label = label or codes.procedure_title(item.system, item.code) or ""
        return self._link_code(
            item.system, item.code, label or codes.title(item.system, item.code) or "", item.kind
        )

    def _link_diagnosis(self, system: System, code: str, label: str) -> Linking:
        # The official title comes before the extract's label, which is often cut short.
        own = self._link_code(system, code, codes.title(system, code) or label, Kind.CONDITION)
        if own is _NOTHING or own.how in (How.EXACT, How.WORDING, How.CROSS_REFERENCE):
            return own
        if conventions.is_circumstance(system, code):
            # These headings gather unlike things, and their titles use words in other senses.
            return own if own.how is How.BROADER else UNLINKED
        for parent in codes.parents(system, code):
            above = self._link_code(system, parent, codes.title(system, parent) or "", Kind.CONDITION)
            if above.concepts and above.confidence >= CONFIDENCE_FLOOR:
                return self._better(own, above)
        return own

    def _better(self, own: Linking, above: Linking) -> Linking:
        """A partial match of the code's own title, or the link of the heading above it."""
        if own.concepts and own.confidence >= CONFIDENCE_FLOOR:
            wider = own.concepts[0] in self.vocabulary.ancestors(above.concepts[0])
            if not wider or len(above.concepts) > 1:
                return own
        if len(above.concepts) > 1:
            # "Nausea and vomiting" does not say which of the two a code under it is.
            return Linking(above.concepts, How.PARENT_CODE, 0.0) if _lists(above) else own
        return Linking(above.concepts, How.PARENT_CODE, max(CONFIDENCE_FLOOR, 0.8 * above.confidence))

    def _link_code(self, system: System, code: str, title: str, kind: Kind) -> Linking:
        by_title = self._link_label(title, kind)
        if by_title is _NOTHING or by_title.how in (How.EXACT, How.WORDING):
            return by_title
        if licensed := self._crosswalk.get((system, code)):
            return Linking(licensed, How.CROSS_REFERENCE, 0.95)
        referenced = self._cross_references.get((system, code), ())
        if len(referenced) == 1 and self._bears_out(title, referenced[0], by_title):
            return Linking(tuple(dict.fromkeys(referenced + by_title.concepts[1:])), How.CROSS_REFERENCE, 0.9)
        return by_title

    def _bears_out(self, title: str, concept: str, by_title: Linking) -> bool:
        """Ontologies also give a rare disease the catch-all code that it is billed under, which means far more."""
        if not title or concept in by_title.concepts[:1]:
            return True
        if by_title.confidence >= CONFIDENCE_FLOOR or re.search(r"(?i)\bother\b|elsewhere", title):
            return False
        return True

    # Labels

    def _read_label(self, label: str, kind: Kind | None) -> Linking:
        text = phrases.folded(label) if len(label) <= LONGEST_LABEL else ""
        if not text:
            return UNLINKED
        if kind is None and label.strip().upper() in self.vocabulary:
            return Linking((label.strip().upper(),), How.EXACT, 1.0)
        if kind is Kind.MEDICATION or (kind is None and _DOSE.search(text)):
            return self._read_ingredients(text)
        full = phrases.expanded(text) if kind is not Kind.MEASUREMENT else text
        found = self._read(full, kind)
        if full == text or not found.concepts:
            return found if found.concepts or full == text else self._read(text, kind)
        return Linking(found.concepts, How.ABBREVIATION, min(found.confidence, 0.9))

    def _read(self, text: str, kind: Kind | None) -> Linking:
        lexicon = self._lexicon(kind or Kind.CONDITION)
        if (concepts := lexicon.literal(text)) is not None:
            return _linking(concepts, How.EXACT, 1.0)
        if concepts := self._any_heading(text, kind):
            return Linking(concepts, How.EXACT, 1.0)
        if not phrases.is_about_the_patient(text):
            return self._read_circumstance(text)
        readings = phrases.readings(text)
        for reading in readings:
            if (concepts := self._whole(reading, lexicon)) is not None:
                return _linking(concepts, How.WORDING, 0.95)
        for reading in readings:
            if concepts := self._any_heading(reading, kind):
                return Linking(concepts, How.WORDING, 0.9)
        return self._read_in_parts(readings[0], lexicon)

    def _read_circumstance(self, text: str) -> Linking:
        """Screening for a disease, or a relative who had it, is never the disease."""
        words = phrases.root_words(text)
        for phrase, concepts in self._circumstances:
            if phrase <= words:
                return _linking(concepts, How.WORDING, 0.8)
        return _NOTHING

    @staticmethod
    def _whole(text: str, lexicon: Lexicon) -> Concepts | None:
        concepts = lexicon.literal(text)
        return lexicon.by_roots(phrases.root_words(text)) if concepts is None else concepts

    def _any_heading(self, text: str, kind: Kind | None) -> Concepts:
        concept = self.vocabulary.find(text) or self.vocabulary.find(text + "s")
        if not concept or (
            kind and (self.vocabulary.in_branch(concept, _NOT_A_DIAGNOSIS) or text in self._everyday)
        ):
            return ()
        return (concept,)

    def _read_in_parts(self, text: str, lexicon: Lexicon) -> Linking:
        """The best term within the label, and for a combination title the best within each further part."""
        words = phrases.root_words(text)
        main = self._best(words, lexicon)
        parts = [phrases.root_words(part) for part in phrases.parts(text)]
        found = [main] if main else []
        for part in parts if len(parts) > 1 else ():
            taken = frozenset().union(*(match.words for match in found))
            match = self._best(part, lexicon) if part - taken else None
            if match and match.fits == 1 and match.covers >= 0.5 and not match.words <= taken:
                found.append(match)
        if not found:
            return UNLINKED
        if not found[0].concepts:
            return _NOTHING
        best = found[0]
        # The condition that a title opens with is its main one.
        found.sort(key=lambda match: match.words.isdisjoint(parts[0]))
        concepts = tuple(dict.fromkeys(concept for match in found for concept in match.concepts))
        if best.fits < 1 or not best.words <= words:
            return Linking(concepts, How.APPROXIMATE, round(0.8 * best.covers * best.fits**2, 2))
        covered = frozenset().union(*(match.words for match in found)) & words
        share = sum(map(lexicon.weight, sorted(covered))) / sum(map(lexicon.weight, sorted(words)))
        return Linking(concepts, How.BROADER, round(0.42 + 0.48 * share, 2))

    def _best(self, words: Words, lexicon: Lexicon) -> Match | None:
        matches = [
            match
            for match in lexicon.matches(lexicon.corrected(words), _LEAST_FIT)
            if not (match.concepts and match.concepts[0] in self._vague)
        ]
        within = [match for match in matches if match.fits == 1]
        # "Hernia" is within the label, but so is "inguinal hernia", which says more.
        narrowest = [match for match in within if not any(self._is_above(match, other) for other in within)]
        rest = [match for match in matches if match.fits < 1]
        return max(narrowest + rest, key=lambda match: match.covers * match.fits**4, default=None)

    def _is_above(self, match: Match, other: Match) -> bool:
        return (
            len(match.concepts) == 1
            and bool(other.concepts)
            and match.concepts[0] in self.vocabulary.ancestors(other.concepts[0])
            and other.covers > match.covers / 2
        )

    def _read_ingredients(self, text: str) -> Linking:
        """The substances that a prescription names, whatever its strength, salt and form."""
        lexicon = self._lexicon(Kind.MEDICATION)
        if concepts := lexicon.literal(text):
            return Linking(concepts, How.EXACT, 1.0)
        found: list[str] = []
        for ingredient in re.split(
            r" / |(?<=[a-z]{4})[/-](?=[a-z]{5})| and |[+;]", re.sub(r"\[.*?\]", "", text)
        ):
            words = re.findall(r"[a-z][a-z0-9]*", ingredient)
            runs = (words[start : start + size] for start in range(len(words)) for size in (4, 3, 2, 1))
            named = [concepts[0] for run in runs if (concepts := self._substance(" ".join(run), lexicon))]
            # In "metformin hydrochloride" and "sodium valproate", the salt is not the drug.
            found += sorted(named, key=lambda concept: self.vocabulary.in_branch(concept, "D01"))[:1]
        return Linking(tuple(dict.fromkeys(found)), How.WORDING, 0.9) if found else UNLINKED

    def _substance(self, text: str, lexicon: Lexicon) -> Concepts | None:
        concepts = lexicon.literal(text) if len(text) > 3 and text not in self._everyday else None
        # Tablets and sprays are headings too, under Pharmaceutical Preparations.
        return None if concepts and self.vocabulary.in_branch(concepts[0], "D26.255") else concepts

    # Tables

    def _lexicon(self, kind: Kind) -> Lexicon:
        if kind not in self._lexicons:
            terms = list(self._terms(kind))
            folded = phrases.folded_lines(term for term, _ in terms)
            self._lexicons[kind] = Lexicon(zip(folded, (concepts for _, concepts in terms), strict=True))
        return self._lexicons[kind]

    def _terms(self, kind: Kind) -> Iterator[tuple[str, Concepts]]:
        """Most trusted first."""
        vocabulary = self.vocabulary
        members = [concept for concept in vocabulary.ids if vocabulary.in_branch(concept, _BRANCHES[kind])]
        if kind is Kind.CONDITION:
            yield from wording.meanings("coding", vocabulary)
        if kind is Kind.PROCEDURE:
            yield from wording.meanings("procedures", vocabulary)
        yield from ((vocabulary.name(concept), (concept,)) for concept in members)
        for concept in members:
            yield from ((term, (concept,)) for term in vocabulary.terms(concept)[1:])
        for phrase, concepts in wording.meanings("synonyms", vocabulary):
            if kind is Kind.CONDITION or vocabulary.in_branch(concepts[0], _BRANCHES[kind]):
                yield phrase, concepts
        if kind is Kind.CONDITION and self._borrowed:
            rows = bundled_vocabulary().packed.rows("disease_names")
            yield from ((name, (concept,)) for concept, name in rows if concept in vocabulary)

    @cached_property
    def _cross_references(self) -> dict[tuple[str, str], Concepts]:
        return self._by_code(bundled_vocabulary().packed.rows("disease_codes") if self._borrowed else [])

    @cached_property
    def _crosswalk(self) -> dict[tuple[str, str], Concepts]:
        return self._by_code(self.vocabulary.packed.rows("crosswalk"))

    def _by_code(self, rows: list[list[str]]) -> dict[tuple[str, str], Concepts]:
        found: dict[tuple[str, str], Concepts] = {}
        for system, code, concept in rows:
            if concept in self.vocabulary:
                found[system, code] = (*found.get((system, code), ()), concept)
        return found

    @cached_property
    def _circumstances(self) -> list[tuple[Words, Concepts]]:
        listed = wording.meanings("circumstances", self.vocabulary)
        return [(phrases.root_words(phrase), concepts) for phrase, concepts in listed]

    @cached_property
    def _everyday(self) -> frozenset[str]:
        return frozenset(wording.phrases("everyday"))

    @cached_property
    def _vague(self) -> frozenset[str | None]:
        return frozenset(map(self.vocabulary.find, wording.phrases("vague")))


def _lists(linking: Linking) -> bool:
    return linking.how is How.BROADER


def _linking(concepts: Concepts, how: How, confidence: float) -> Linking:
    return Linking(concepts, how, confidence) if concepts else _NOTHING


def _above_floor(linking: Linking) -> Linking:
    return linking if linking.concepts and linking.confidence >= CONFIDENCE_FLOOR else UNLINKED


@lru_cache(maxsize=2)
def linker_for(vocabulary: Vocabulary) -> Linker:
    """A linker that the whole process shares."""
    return Linker(vocabulary)
