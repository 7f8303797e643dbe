"""Links a label, such as a code's title or a line of a problem list, to MeSH."""

import re
from collections.abc import Iterator
from functools import cached_property

from ontology import phrases, wording
from ontology.items import Kind
from ontology.lexicon import Concepts, Lexicon, Term
from ontology.links import NOTHING_TO_LINK, UNLINKED, How, Linking, linking
from ontology.partial_matches import PartialMatcher
from ontology.vocabulary import CONDITION_BRANCHES, Vocabulary, bundled_vocabulary

# A label longer than any code's title is a note, and is for the tagger.
LONGEST_LABEL = 500

_BRANCHES = {
    Kind.CONDITION: CONDITION_BRANCHES,
    Kind.MEDICATION: ("D",),
    Kind.PROCEDURE: ("E01", "E02", "E03", "E04", "E06", "F04.754", "N02.421"),
    Kind.MEASUREMENT: ("D", "E01", "G03", "G09"),
}
_CURATED = {Kind.CONDITION: "coding", Kind.PROCEDURE: "procedures", Kind.MEASUREMENT: "measurements"}
# An item may name a germ, a drug, an operation or a state of life, but not an organ, a science or a place.
_NEVER_AN_ITEM = ("A", "H", "K", "L", "V", "Z")
_INORGANIC, _DOSAGE_FORMS = "D01", "D26.255"

_NOTHING_IN_PARTICULAR = frozenset(["condition", "disease", "disorder", "symptom", "complication", "finding"])

_DOSE = re.compile(r"\d ?(?:mg|mcg|ml|meq|units?|unt|iu)\b|\b(?:tablet|inhaler)s?\b")
_BETWEEN_INGREDIENTS = re.compile(r" / |(?<=[a-z]{4})[/-](?=[a-z]{5})| and |[+;]")


class LabelReader:
    def __init__(self, vocabulary: Vocabulary, *, borrowed: bool) -> None:
        self._vocabulary = vocabulary
        self._borrowed = borrowed
        self._matchers: dict[Kind, tuple[Lexicon, PartialMatcher]] = {}

    def link(self, label: str, kind: Kind | None) -> Linking:
        text = phrases.folded(label) if len(label) <= LONGEST_LABEL else ""
        if not text:
            return UNLINKED
        if text.upper() in self._vocabulary:
            return linking((text.upper(),), How.EXACT, 1)
        if kind is Kind.MEDICATION or (kind is None and _DOSE.search(text)):
            return self._ingredients(text)
        full = text if kind is Kind.MEASUREMENT else phrases.expanded(text)
        if full != text and not self._tools(kind)[0].literal(text):
            found = self._read(full, kind)
            if found.concepts:
                return linking(found.concepts, How.ABBREVIATION, min(found.confidence, 0.9))
        return self._read(text, kind)

    def _read(self, text: str, kind: Kind | None) -> Linking:
        lexicon, matcher = self._tools(kind)
        if term := lexicon.literal(text):
            return linking(term.concepts, How.EXACT, 1)
        if concepts := self._any_heading(text, kind):
            return linking(concepts, How.EXACT, 1)
        if kind in (None, Kind.CONDITION) and not phrases.is_about_the_patient(text):
            return self._circumstance(text)
        readings = phrases.readings(text)
        if phrases.literal_words(readings[0]) <= _NOTHING_IN_PARTICULAR:
            return UNLINKED
        for reading in readings:
            if term := lexicon.literal(reading) or lexicon.by_roots(phrases.root_words(reading)):
                return linking(term.concepts, How.WORDING, 0.95)
        for reading in readings:
            if concepts := self._any_heading(reading, kind):
                return linking(concepts, How.WORDING, 0.9)
        if term := lexicon.by_roots(lexicon.understood(phrases.root_words(readings[0]))):
            return linking(term.concepts, How.APPROXIMATE, 0.8)
        return matcher.link(readings[0])

    def _any_heading(self, text: str, kind: Kind | None) -> Concepts:
        concept = self._vocabulary.find(text) or (len(text) > 4 and self._vocabulary.find(text + "s"))
        if not concept:
            return ()
        if kind and (text in self._everyday or self._vocabulary.in_branch(concept, _NEVER_AN_ITEM)):
            return ()
        return (concept,)

    def _circumstance(self, text: str) -> Linking:
        """Screening for a disease, or a relative who had it, is never the disease."""
        words = phrases.root_words(text)
        for phrase, concepts in self._circumstances:
            if phrase <= words:
                return linking(concepts, How.WORDING, 0.8)
        return NOTHING_TO_LINK

    def _ingredients(self, text: str) -> Linking:
        """The substances that a prescription names, whatever its strength, salt and form."""
        if whole := self._substance(text):
            return linking((whole,), How.EXACT, 1)
        found: list[str] = []
        for ingredient in _BETWEEN_INGREDIENTS.split(re.sub(r"\[.*?\]", "", text)):
            words = re.findall(r"[a-z][a-z0-9]*", ingredient)
            runs = (words[start : start + size] for start in range(len(words)) for size in (4, 3, 2, 1))
            named = filter(None, (self._substance(" ".join(run)) for run in runs))
            # In "sodium valproate", the salt is not the drug.
            found += sorted(named, key=lambda concept: self._vocabulary.in_branch(concept, _INORGANIC))[:1]
        return linking(tuple(dict.fromkeys(found)), How.WORDING, 0.9) if found else UNLINKED

    def _substance(self, text: str) -> str | None:
        if len(text) < 4 or text in self._everyday or text in wording.phrases("salts"):
            return None
        term = self._tools(Kind.MEDICATION)[0].literal(text)
        return (
            None
            if not term or self._vocabulary.in_branch(term.concepts[0], _DOSAGE_FORMS)
            else term.concepts[0]
        )

    def _tools(self, kind: Kind | None) -> tuple[Lexicon, PartialMatcher]:
        kind = kind or Kind.CONDITION
        if kind not in self._matchers:
            terms = list(self._terms(kind))
            texts = phrases.folded_lines(term.text for term in terms)
            lexicon = Lexicon(
                Term(text, term.concepts, term.curated, acronym=len(text) < 7 and term.text[:3].isupper())
                for text, term in zip(texts, terms, strict=True)
            )
            self._matchers[kind] = lexicon, PartialMatcher(self._vocabulary, lexicon)
        return self._matchers[kind]

    def _terms(self, kind: Kind) -> Iterator[Term]:
        """Most trusted first."""
        vocabulary = self._vocabulary
        members = [concept for concept in vocabulary.ids if vocabulary.in_branch(concept, _BRANCHES[kind])]
        if kind in _CURATED:
            yield from (
                Term(*meaning, curated=True) for meaning in wording.meanings(_CURATED[kind], vocabulary)
            )
        yield from (Term(vocabulary.name(concept), (concept,)) for concept in members)
        yield from (Term(text, (concept,)) for concept in members for text in vocabulary.terms(concept)[1:])
        for text, concepts in wording.meanings("synonyms", vocabulary):
            if kind is Kind.CONDITION or vocabulary.in_branch(concepts[0], _BRANCHES[kind]):
                yield Term(text, concepts)
        if kind is Kind.CONDITION and self._borrowed:
            rows = bundled_vocabulary().packed.rows("disease_names")
            yield from (Term(text, (concept,)) for concept, text in rows if concept in vocabulary)

    @cached_property
    def _circumstances(self) -> list[tuple[phrases.Words, Concepts]]:
        listed = wording.meanings("circumstances", self._vocabulary)
        return [(phrases.root_words(phrase), concepts) for phrase, concepts in listed]

    @cached_property
    def _everyday(self) -> frozenset[str]:
        return frozenset(wording.phrases("everyday"))
