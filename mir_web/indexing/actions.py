"""Collecting citations and curating rules. Pages and endpoints check access, and call these."""

from __future__ import annotations

from typing import TYPE_CHECKING

from django.db import transaction

from literature.terms import Terms
from miner.extracts.mapping import Mapping
from mir_web.accounts import audit
from mir_web.cohorts.models import MAX_NAME_LENGTH, Cohort
from mir_web.evidence.sources import NoSourceError, choose_source
from mir_web.home import current_vocabulary
from mir_web.indexing import steps
from mir_web.indexing.models import CuratedRule
from mir_web.jobs.steps import enqueue
from ontology.errors import MirError

if TYPE_CHECKING:
    from django.contrib.auth.models import User

DEFAULT_CITATIONS = 5_000
# All that PubMed gives of one search.
MOST_CITATIONS = 9_999
# The librarians of Soualmia, Dahamna and Darmoni wrote 463.
MOST_CURATED = 5_000


class InvalidCuratedRuleError(MirError):
    field = "consequent"


def collect_citations(
    *,
    owner: User,
    concept: str,
    mapping: Mapping,
    source: str | None = None,
    limit: int | None = None,
    name: str = "",
) -> Cohort:
    """Have a worker make a cohort of the citations on a concept. The library is only read."""
    source = choose_source(source)
    if source == "sample":
        raise NoSourceError("The sample does not keep its citations' headings. Use PubMed or a library.")
    name = name or f"Citations on {current_vocabulary().name(concept)}"
    with transaction.atomic():
        cohort = Cohort.objects.create(
            name=name[:MAX_NAME_LENGTH], owner=owner, corrections=mapping.to_dict()
        )
        audit.record(user=owner, action="upload", cohort=cohort, source=source)
        enqueue(steps.collect, cohort, concept=concept, source=source, limit=limit or DEFAULT_CITATIONS)
    return cohort


@transaction.atomic
def curate_rule(*, owner: User, kind: str, antecedent: Terms, consequent: Terms) -> CuratedRule:
    """Making a rule again gives the one that is there."""
    if set(consequent) == set(antecedent) or (kind == "add" and set(consequent) <= set(antecedent)):
        raise InvalidCuratedRuleError("The two sides are the same, so this rule would change nothing.")
    sides = {
        "antecedent": [each.code for each in antecedent],
        "consequent": [each.code for each in consequent],
    }
    if known := owner.curated_rules.filter(kind=kind, **sides).first():
        return known
    if owner.curated_rules.count() >= MOST_CURATED:
        raise InvalidCuratedRuleError(f"An account may have {MOST_CURATED:,} curated rules. Delete some.")
    return CuratedRule.objects.create(owner=owner, kind=kind, **sides)


def delete_curated_rule(*, rule: CuratedRule) -> None:
    rule.delete()
