"""The audit trail: uploads, exports, sharing, deletion, and changes to accounts."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from django.db.models import Q, QuerySet

from mir_web.accounts.models import AuditEvent

if TYPE_CHECKING:
    from django.contrib.auth.models import User

    from mir_web.cohorts.models import Cohort


def record(*, user: User | None, action: str, cohort: Cohort | None = None, **details: Any) -> None:
    """Note that `user` did `action`. The details outlive the cohort, so they must not quote its records."""
    AuditEvent.objects.create(
        user=user,
        username=user.username if user else "",
        action=action,
        cohort_number=cohort.pk if cohort else None,
        cohort_name=cohort.name if cohort else "",
        cohort_owner_id=cohort.owner_id if cohort else None,
        details=details,
    )


def events_for(user: User) -> QuerySet[AuditEvent]:
    """What `user` did, and what anyone did to their cohorts, newest first."""
    return AuditEvent.objects.filter(Q(user=user) | Q(cohort_owner=user)).order_by("-pk")
