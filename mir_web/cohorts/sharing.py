"""Who holds a cohort: its owner, and those with whom it is shared."""

from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.http import HttpRequest

from mir_web.accounts import audit
from mir_web.accounts.actions import create_account, find_account, invitation_path
from mir_web.accounts.models import AuditEvent
from mir_web.cohorts.models import Cohort, Membership
from mir_web.jobs.models import Status
from ontology.errors import MirError


class CannotShareError(MirError):
    """The cohort is not ready, or the account is its owner's."""


@transaction.atomic
def share_cohort(*, cohort: Cohort, username: str, role: str, new_account: bool = False) -> Membership:
    """Give an account a role, or change the one it has."""
    if cohort.status != Status.DONE:
        raise CannotShareError("A cohort can be shared once it has been read and confirmed.")
    if new_account:
        user = create_account(username=username, password=None, by=cohort.owner)
    else:
        user = find_account(username)
    if user == cohort.owner:
        raise CannotShareError("You own this cohort already.")
    membership, _ = Membership.objects.update_or_create(cohort=cohort, user=user, defaults={"role": role})
    audit.record(user=cohort.owner, action="share", cohort=cohort, account=user.username, role=role)
    return membership


@transaction.atomic
def unshare_cohort(*, membership: Membership) -> None:
    membership.delete()
    cohort = membership.cohort
    audit.record(user=cohort.owner, action="unshare", cohort=cohort, account=membership.user.username)


def invitation_url(membership: Membership, request: HttpRequest) -> str | None:
    owner = membership.cohort.owner
    path = invitation_path(user=membership.user, by=owner) if owner else None
    return path and request.build_absolute_uri(path)


def adopt_ownerless() -> None:
    """Give the first account, if there is one yet, the cohorts that commands stored for nobody."""
    if first := User.objects.order_by("pk").first():
        ownerless = Cohort.objects.filter(owner=None)
        AuditEvent.objects.filter(cohort_number__in=ownerless.values("pk")).update(cohort_owner=first)
        ownerless.update(owner=first)


def adopt_on_first_account(*, created: bool, raw: bool, **_: Any) -> None:
    if created and not raw:
        adopt_ownerless()
