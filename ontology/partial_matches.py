"""Chooses concepts for a label that is no term as a whole."""

from functools import cached_property

from ontology import phrases, wording
from ontology.lexicon import Concepts, Lexicon, Match, Term
from ontology.links import UNLINKED, How, Linking, linking
from ontology.phrases import Words
from ontology.vocabulary import Vocabulary

# The share of a term, by word weight, that must be in the label.
_LEAST_FIT = 0.6
# How much a match counts for beside an ordinary term inside the label.
_CURATED, _ORGAN, _GENERIC = 1.4, 0.6, 0.3
# The share of a further part of a title that a term must cover to be a concept of its own.
_LEAST_PART = 0.5

_CONGENITAL, _ANIMAL_DISEASES = "C16.131", "C22"
_DISEASE = phrases.root("disease")


class PartialMatcher:
    def __init__(self, vocabulary: Vocabulary, lexicon: Lexicon) -> None:
        self._vocabulary = vocabulary
        self._lexicon = lexicon

    def link(self, text: str) -> Linking:
        """The best term for the label, and for a combination title the best for each further part."""
        found = self._link_terms(text)
        return found if found is not UNLINKED else self._link_organ(text)

    def _link_organ(self, text: str) -> Linking:
        """The last resort: Kidney Diseases for "glomerulopathy", which is a word but no term."""
        words = frozenset().union(
            *(phrases.compound_parts(word) or [word] for word in phrases.root_words(text))
        )
        best = max(self._diseases_of_organs(words), key=lambda match: match.covers, default=None)
        return linking(best.term.concepts, How.BROADER, 0.4 + 0.3 * best.covers) if best else UNLINKED

    def _link_terms(self, text: str) -> Linking:
        words = self._words(text)
        main = self._best(words, text, about=self._words(phrases.head(text)))
        if main and main.fits < 1:
            return linking(main.term.concepts, How.APPROXIMATE, 0.72 * main.covers**0.5 * main.fits)
        if main and not main.term.concepts:
            return linking((), How.WORDING, 1)
        found = [main] if main else []
        parts = phrases.parts(text)
        for part in parts if len(parts) > 1 else ():
            own, taken = self._words(part), frozenset().union(*(match.words for match in found))
            match = self._best(own, part, about=own - taken, organs=not found)
            if match and match.fits == 1 and match.covers >= _LEAST_PART:
                found.append(match)
        concepts = self._narrowest(found, opening=self._words(parts[0]) if parts else words)
        if not concepts:
            return self._completed(words)
        covered = frozenset().union(*(match.words for match in found)) & words
        share = self._lexicon.weight(covered) / self._lexicon.weight(words)
        if found[0].term.curated:
            return linking(concepts, How.WORDING, 0.7 + 0.2 * share)
        return linking(concepts, How.BROADER, 0.44 + 0.46 * share)

    def _words(self, text: str) -> Words:
        words = phrases.root_words(text)
        plain = words & (self._troubles | self._site_words)
        return plain | self._lexicon.understood(words - plain)

    def _best(self, words: Words, text: str, about: Words, *, organs: bool = True) -> Match | None:
        """The best of the terms that share a word with `about`."""
        if not about:
            return None
        matches = [match for match in self._lexicon.within(words) if match.fits >= _LEAST_FIT]
        scores = {match: self._score(match) for match in matches if self._may_stand_for(match, text)}
        if organs:
            scores = {match: _ORGAN * match.covers for match in self._diseases_of_organs(words)} | scores
        scores = {match: score for match, score in scores.items() if not about.isdisjoint(match.words)}
        within = [match for match in scores if match.fits == 1]
        # "Hernia" is within the label, but so is "inguinal hernia", which says more.
        ruled_out = {wide for wide in within for other in within if self._says_less(wide, other, scores)}
        return max(
            (match for match in scores if match not in ruled_out), key=scores.__getitem__, default=None
        )

    def _score(self, match: Match) -> float:
        if match.term.concepts and match.term.concepts[0] in self._generic and match.covers < 1:
            return _GENERIC * match.covers * match.fits**4
        return match.covers * (_CURATED if match.term.curated and match.fits == 1 else match.fits**4)

    def _may_stand_for(self, match: Match, text: str) -> bool:
        if not match.term.concepts:
            return match.fits == 1
        concept = match.term.concepts[0]
        if concept in self._vague or (match.term.curated and match.fits < 1):
            return False
        numbers = self._vocabulary.tree_numbers(concept)
        if numbers and all(number.startswith(_ANIMAL_DISEASES) for number in numbers):
            return False
        # To MeSH an abnormality is a birth defect. To everyone else it is any abnormal finding.
        by_birth = "congenital" in text or not ("abnormal" in text or "acquired" in text)
        return by_birth or not self._vocabulary.in_branch(concept, _CONGENITAL)

    def _diseases_of_organs(self, words: Words) -> list[Match]:
        """Kidney Diseases for "renal tubular damage", where the label says that something is wrong."""
        troubles = words & self._troubles
        if not troubles:
            return []
        organs = words - troubles
        listed = [(site, term) for site, term in self._sites if site <= organs]
        named = [
            (match.words - {_DISEASE}, match.term)
            for match in self._lexicon.within(organs | {_DISEASE})
            if match.fits == 1 and _DISEASE in match.words and self._gathers_diseases(match.term)
        ]
        whole = self._lexicon.weight(words)
        return [
            Match(term, site | troubles, self._lexicon.weight(site | troubles) / whole, 1)
            for site, term in (*listed, *named)
            if site
        ]

    def _gathers_diseases(self, term: Term) -> bool:
        if len(term.concepts) != 1 or term.concepts[0] in self._vague | self._generic:
            return False
        return self._vocabulary.name(term.concepts[0]).endswith(("Diseases", "Disorders", "pathy", "pathies"))

    def _says_less(self, match: Match, other: Match, scores: dict[Match, float]) -> bool:
        if match.term.curated and match.words < other.words and scores[other] >= other.covers:
            return True
        if len(match.term.concepts) != 1 or not other.term.concepts or scores[other] < scores[match] / 2:
            return False
        return match.term.concepts[0] in self._vocabulary.ancestors(other.term.concepts[0])

    def _narrowest(self, found: list[Match], opening: Words) -> Concepts:
        """The matches' concepts, led by what the title opens with, less any that a narrower one implies."""
        ordered = sorted(found, key=lambda match: match.words.isdisjoint(opening))
        concepts = dict.fromkeys(concept for match in ordered for concept in match.term.concepts)
        if len(found) == 1:
            return tuple(concepts)
        implied = frozenset().union(*map(self._vocabulary.ancestors, concepts))
        return tuple(concept for concept in concepts if concept not in implied)

    def _completed(self, words: Words) -> Linking:
        """A label that is only part of some terms, such as "peliosis", when those terms agree."""
        if words <= self._troubles:
            return UNLINKED
        holders = [match for match in self._lexicon.around(words) if len(match.term.concepts) == 1]
        if not holders:
            return UNLINKED
        closest = max(holders, key=lambda match: match.fits)
        (concept,) = closest.term.concepts
        family = {concept, *self._vocabulary.descendants(concept)}
        agree = all(match.term.concepts[0] in family for match in holders)
        if not agree or concept in self._vague or not self._site_words.isdisjoint(closest.words - words):
            return UNLINKED
        return linking((concept,), How.APPROXIMATE, 0.25 + 0.5 * closest.fits)

    def _headings(self, name: str) -> frozenset[str | None]:
        return frozenset(map(self._vocabulary.find, wording.phrases(name)))

    @cached_property
    def _vague(self) -> frozenset[str | None]:
        return self._headings("vague")

    @cached_property
    def _generic(self) -> frozenset[str | None]:
        return self._headings("generic")

    @cached_property
    def _troubles(self) -> Words:
        return frozenset(map(phrases.root, wording.phrases("troubles")))

    @cached_property
    def _site_words(self) -> Words:
        return frozenset().union(*(site for site, _ in self._sites))

    @cached_property
    def _sites(self) -> list[tuple[Words, Term]]:
        listed = wording.meanings("sites", self._vocabulary)
        return [(phrases.root_words(site), Term(site, concepts)) for site, concepts in listed]
