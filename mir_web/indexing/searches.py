"""A search expanded by an analysis's rules and an account's own, with its PubMed query and its hits."""

from __future__ import annotations

from collections.abc import Collection
from typing import TYPE_CHECKING, Any

from django.db.models import QuerySet

from literature.expansion import Change, Expansion, RuleKind, count_hits, expand, pubmed_search
from literature.sources import SourceUnavailableError
from literature.terms import IndexTerm, Terms
from miner.extracts.mapping import Layout
from mir_web.analyses.models import Analysis
from mir_web.analyses.viewer import Viewer
from mir_web.evidence.sources import choose_source, open_source, usable_source_names
from mir_web.home import current_vocabulary
from mir_web.indexing.curation import mined_rules, rules_of
from ontology.errors import MirError

if TYPE_CHECKING:
    from django.contrib.auth.models import User


class NotOfCitationsError(MirError):
    field = "analysis"


def citation_analyses(user: User) -> QuerySet[Analysis]:
    analyses = Analysis.objects.visible_to(user).filter(kind=Analysis.Kinds.RULES, mined=True)
    return analyses.filter(cohort__report__layout=Layout.CITATIONS).select_related("cohort").order_by("-pk")


def expand_search(
    *,
    user: User,
    terms: Terms,
    analysis: int | None = None,
    accept: Collection[str] = (),
    decline: Collection[str] = (),
    source: str | None = None,
) -> dict[str, Any]:
    """With no source set up or named, or with PubMed down, the query still comes, without its hits."""
    vocabulary, rules = current_vocabulary(), rules_of(user)
    if analysis is not None:
        viewer = Viewer.of(user, analysis)
        if not (viewer.analysis.cohort.of_citations and viewer.analysis.mined):
            raise NotOfCitationsError("Only the mined rules of a cohort of citations can expand a search.")
        rules += mined_rules(viewer, expand(vocabulary, terms, rules).terms)
    choices = {IndexTerm.from_code(code): code in accept for code in (*accept, *decline)}
    expansion = expand(vocabulary, terms, rules, choices)
    answer: dict[str, Any] = {
        "original_query": pubmed_search(vocabulary, expansion.original).term,
        "query": pubmed_search(vocabulary, expansion.expanded).term,
        "changes": list(map(_described, expansion.changes)),
        **dict.fromkeys(("source", "original_hits", "hits")),
        "message": "",
    }
    if source or usable_source_names()[0] != "sample":
        answer["source"] = choose_source(source)
        try:
            _count(answer, expansion)
        except SourceUnavailableError as error:
            answer["message"] = str(error)
    return answer


def _count(answer: dict[str, Any], expansion: Expansion) -> None:
    """Where a count costs no request, each added term also gets the hits that it alone brings."""
    source = open_source(answer["source"])
    searches = [expansion.original, expansion.expanded]
    if not source.metered:
        searches += [
            expansion.with_changes(()),
            *(expansion.with_changes([each]) for each in expansion.changes),
        ]
    answer["original_hits"], answer["hits"], *alone = count_hits(source, current_vocabulary(), searches)
    for described, hits in zip(answer["changes"], alone[1:], strict=False):
        described["gain"] = None if described["kind"] == RuleKind.REPLACE else hits - alone[0]


def _described(change: Change) -> dict[str, Any]:
    vocabulary, rule = current_vocabulary(), change.rule
    is_mined = rule.kind in (RuleKind.EXACT, RuleKind.APPROXIMATE)
    return {
        "kind": rule.kind.value,
        "term": change.term.code,
        "name": change.term.name(vocabulary),
        "because": [term.name(vocabulary) for term in change.matched],
        "applied": change.applied,
        "backward": change.backward,
        "rule": rule.number if is_mined else None,
        "curated_rule": None if is_mined else rule.number,
        "confidence": rule.confidence,
        "count": rule.count,
        "gain": None,
    }
