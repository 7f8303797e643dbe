"""Query expansion by mined and curated rules (Soualmia, Dahamna and Darmoni 2008)."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from literature.pubmed.queries import Search, heading_phrase
from literature.sources import Query, Source
from literature.terms import IndexTerm, Terms
from ontology.vocabulary import Vocabulary

# A longer list is not read, and a common heading may have hundreds.
MOST_OFFERS = 25

Groups = tuple[Terms, ...]
"""Documents that have, from every group, at least one term."""


class RuleKind(StrEnum):
    """The first two are curated and the others mined. All but the last apply unasked."""

    REPLACE = "replace"
    ADD = "add"
    EXACT = "exact"
    APPROXIMATE = "approximate"


@dataclass(frozen=True, slots=True)
class TermRule:
    """`number` is the caller's own, by which it knows the rule again."""

    kind: RuleKind
    antecedent: Terms
    consequent: Terms
    confidence: float | None = None
    count: int | None = None
    number: int | None = None

    def matched_in(self, terms: Sequence[IndexTerm]) -> Terms:
        """The terms that fit the antecedent, or none unless all of it is there."""
        if not all(any(term.fits(wanted) for term in terms) for wanted in self.antecedent):
            return ()
        return tuple(term for term in terms if any(map(term.fits, self.antecedent)))


class Change(NamedTuple):
    """One term that a rule brings in, beside or in place of the `matched` terms of the search.

    `backward` is ours: the search has the rule's consequent, and the term is its antecedent.
    """

    term: IndexTerm
    matched: Terms
    rule: TermRule
    applied: bool
    backward: bool = False


@dataclass(frozen=True, slots=True)
class Expansion:
    """`terms` is the search once replacements are made, and `changes` has the surest first."""

    asked: Terms
    terms: Terms
    changes: tuple[Change, ...]

    @property
    def original(self) -> Groups:
        return tuple((term,) for term in self.asked)

    @property
    def expanded(self) -> Groups:
        return self.with_changes(change for change in self.changes if change.applied)

    def with_changes(self, changes: Iterable[Change]) -> Groups:
        """`A AND B`, with the rule A + B -> C, becomes `(A OR C) AND (B OR C)`: both of them, or C."""
        added = [change for change in changes if change.rule.kind is not RuleKind.REPLACE]
        return tuple(
            (term, *(change.term for change in added if term in change.matched)) for term in self.terms
        )


def expand(
    vocabulary: Vocabulary,
    asked: Terms,
    rules: Sequence[TermRule],
    choices: Mapping[IndexTerm, bool] | None = None,
) -> Expansion:
    """Replacements come first. Approximate rules are only offered, and `choices` takes or leaves a term."""
    replacements = [rule for rule in rules if rule.kind is RuleKind.REPLACE]
    terms, changes = _replace(asked, replacements)
    best: dict[IndexTerm, Change] = {}
    for rule in sorted((rule for rule in rules if rule.kind is not RuleKind.REPLACE), key=_surest_first):
        for matched, brought, backward in _readings(rule, terms):
            for term in _replace(brought, replacements)[0]:
                # A search takes in narrower headings, so these add nothing and a broader one implies nothing.
                is_covered = term in terms or all(term.falls_under(each, vocabulary) for each in matched)
                is_broader = any(term.concept in vocabulary.ancestors(each.concept) for each in matched)
                if not is_covered and not (backward and is_broader):
                    applied = (choices or {}).get(term, rule.kind is not RuleKind.APPROXIMATE)
                    best.setdefault(term, Change(term, matched, rule, applied, backward))
    offers = [change for change in best.values() if change.rule.kind is RuleKind.APPROXIMATE]
    unread = {change.term for change in offers[MOST_OFFERS:] if not change.applied}
    return Expansion(asked, terms, (*changes, *(each for each in best.values() if each.term not in unread)))


def _readings(rule: TermRule, terms: Terms) -> Iterator[tuple[Terms, Terms, bool]]:
    """The terms that a rule matches and those that it brings, forwards and then backwards.

    Documents on a mined antecedent are mostly on its consequent, so they belong in a search for that.
    """
    if matched := rule.matched_in(terms):
        yield matched, rule.consequent, False
    if rule.kind is not RuleKind.ADD and len(rule.antecedent) == 1:
        implied = tuple(term for term in terms if any(each.fits(term) for each in rule.consequent))
        if implied:
            yield implied, rule.antecedent, True


def _surest_first(rule: TermRule) -> tuple[int, float, int, int]:
    return list(RuleKind).index(rule.kind), -(rule.confidence or 1), len(rule.antecedent), -(rule.count or 0)


def _replace(terms: Terms, rules: Sequence[TermRule]) -> tuple[Terms, list[Change]]:
    """Each rule acts once, in order, so that no set of rules can loop."""
    changes: list[Change] = []
    for rule in rules:
        if matched := rule.matched_in(terms):
            new = tuple(_replacing(rule, matched))
            changes += (Change(term, matched, rule, applied=True) for term in new)
            terms = tuple(
                dict.fromkeys(each for term in terms for each in (new if term in matched else [term]))
            )
    return terms, changes


def _replacing(rule: TermRule, matched: Terms) -> Iterator[IndexTerm]:
    """Where one bare heading replaces another, the search keeps its subheading."""
    (old, *more_old), (new, *more_new) = rule.antecedent, rule.consequent
    if more_old or more_new or old.subheading or new.subheading:
        return iter(rule.consequent)
    return (IndexTerm(new.concept, term.subheading) for term in matched)


def pubmed_search(vocabulary: Vocabulary, groups: Groups) -> Search:
    phrases = tuple(tuple(heading_phrase(vocabulary, *term) for term in group) for group in groups)
    return Search(phrases, keep_retracted=True)


def count_hits(source: Source, vocabulary: Vocabulary, searches: Sequence[Groups]) -> list[int]:
    """PubMed runs the very query. A source on disk has no subheadings, and also counts mentions in text."""
    from literature.pubmed.source import PubmedSource

    if isinstance(source, PubmedSource):
        return [source.count(pubmed_search(vocabulary, groups)) for groups in searches]
    queries: list[Query] = [
        tuple(tuple(term.concept for term in group) for group in groups) for groups in searches
    ]
    return [joint.count for joint in source.joints(queries)]
