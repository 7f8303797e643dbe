"""The indexing check of a stored cohort, as its page, its endpoints and its download give it."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from django.http import Http404

from mir_web.cohorts.access import open_cohort
from mir_web.cohorts.models import Cohort, Role
from mir_web.home import current_vocabulary
from mir_web.indexing.curation import rules_of
from mir_web.jobs.models import Status
from ontology.errors import MirError
from ontology.vocabulary import Vocabulary

if TYPE_CHECKING:
    from django.contrib.auth.models import User

    from mir_web.indexing.checking import Checker


class NotCheckableError(MirError):
    pass


class Check:
    """Its counts may be small, so it is not for reviewers. It never names a visit, even to the owner."""

    def __init__(self, user: User, cohort_id: int) -> None:
        from mir_web.indexing.checking import flagged_rows

        self.cohort, self.role = open_cohort(user, cohort_id, Role.RESEARCHER)
        if self.cohort.status != Status.DONE:
            raise NotCheckableError("This cohort has not been read, so it cannot be checked yet.")
        self.checker = _checker(self.cohort)
        self.rules = rules_of(user)
        self.findings = self.checker.findings(self.rules)
        self.flagged = flagged_rows(self.findings)

    def rows(self, key: str = "") -> Sequence[int]:
        """The numbers of the documents with one finding, or with any."""
        if not self.cohort.of_citations:
            raise NotCheckableError("The check counts the visits of medical records, and does not list them.")
        if not key:
            return self.flagged.to_array()
        for finding in self.findings:
            if finding.key == key:
                return finding.rows.to_array()
        raise Http404

    def documents(self, rows: Sequence[int]) -> list[dict[str, Any]]:
        return self.checker.documents(self.findings, rows)


def _checker(cohort: Cohort) -> Checker:
    from mir_web.indexing.checking import Checker

    if cohort.of_citations:
        return _of_citations(cohort, cohort.salt, current_vocabulary())
    return Checker(cohort.load(), current_vocabulary(), dict(cohort.items.values_list("key", "concepts")))


@lru_cache(maxsize=2)
def _of_citations(cohort: Cohort, _salt: str, vocabulary: Vocabulary) -> Checker:
    """Kept while someone pages through it. Medical records are not: they must go when they are deleted."""
    from mir_web.indexing.checking import Checker

    return Checker(cohort.load(), vocabulary)
