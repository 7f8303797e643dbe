"""Stored rules, curated or mined, in the terms that expansion and the indexing check take."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import reduce
from operator import or_
from typing import TYPE_CHECKING

from django.db.models import Q

from literature.expansion import RuleKind, TermRule
from literature.terms import SUBHEADINGS, IndexTerm, Terms
from mir_web.analyses.lookup import applying
from mir_web.analyses.models import AnalysisItem, Rule, RuleItem
from mir_web.analyses.viewer import Viewer
from mir_web.home import current_vocabulary
from ontology.errors import MirError

if TYPE_CHECKING:
    from django.contrib.auth.models import User

# The most confident rules that fit a search. Far fewer are ever offered.
MOST_READ = 2000


class UnlinkedRuleError(MirError):
    field = "rule"


def rules_of(user: User) -> list[TermRule]:
    """An account's curated rules, oldest first, less any on a heading that MeSH has since retired."""
    vocabulary = current_vocabulary()
    rules = (each.as_rule() for each in user.curated_rules.order_by("pk"))
    return [rule for rule in rules if all(t.concept in vocabulary for t in rule.antecedent + rule.consequent)]


def mined_rules(viewer: Viewer, terms: Terms) -> list[TermRule]:
    """The rules of an analysis of citations that may fit a search, forwards or backwards."""
    on_concepts = reduce(or_, (Q(code__startswith=term.concept) for term in terms))
    asked = list(viewer.items.filter(on_concepts).values_list("pk", flat=True))
    concluded = RuleItem.objects.filter(item__in=asked, in_antecedent=False).values("rule")
    backwards = viewer.rules.filter(pk__in=concluded, antecedent__1__isnull=True)
    rules = list((applying(viewer.rules, asked) | backwards).order_by("-confidence", "number")[:MOST_READ])
    by_key = _terms_by_key(viewer.items.filter(rules__in=rules).distinct())
    return [
        TermRule(
            RuleKind.EXACT if rule.count == rule.antecedent_count else RuleKind.APPROXIMATE,
            tuple(by_key[key] for key in rule.antecedent),
            tuple(by_key[key] for key in rule.consequent if key in by_key),
            confidence=rule.confidence,
            count=rule.count,
            number=rule.pk,
        )
        for rule in rules
        if by_key.keys() >= set(rule.antecedent)
    ]


def sides_of(rule: Rule) -> tuple[Terms, Terms]:
    """A mined rule of any analysis, as the start of a curated one."""
    by_key = _terms_by_key(rule.items.all())
    if not rule.antecedent or not by_key.keys() >= {*rule.antecedent, *rule.consequent}:
        raise UnlinkedRuleError("A curated rule is made of MeSH headings, and an item of this rule has none.")
    left, right = (
        tuple(dict.fromkeys(by_key[k] for k in side)) for side in (rule.antecedent, rule.consequent)
    )
    return left, right


def _terms_by_key(items: Iterable[AnalysisItem]) -> Mapping[str, IndexTerm]:
    """Only the vocabulary's own words, since a term may go on to PubMed."""
    vocabulary, found = current_vocabulary(), {}
    for item in items:
        concept = next((each for each in item.concepts if each in vocabulary), None)
        subheading = IndexTerm.from_code(item.code).subheading
        if concept:
            found[item.key] = IndexTerm(concept, subheading if subheading in SUBHEADINGS else "")
    return found
