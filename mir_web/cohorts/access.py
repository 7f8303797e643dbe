"""The gate in front of every page and endpoint of a cohort."""

from django.contrib.auth.models import AnonymousUser, User
from django.core.exceptions import PermissionDenied
from django.http import Http404

from mir_web.cohorts.models import Cohort, Role

# Each role may do all that the ones before it may.
RANKS = (Role.REVIEWER, Role.RESEARCHER, Role.OWNER)


def open_cohort(user: User | AnonymousUser, pk: int, least: Role = Role.REVIEWER) -> tuple[Cohort, Role]:
    """The cohort and the user's role in it. To an outsider it does not exist."""
    cohort = Cohort.objects.select_related("owner").filter(pk=pk).first()
    role = cohort.role_of(user) if cohort else None
    if cohort is None or role is None:
        raise Http404
    if RANKS.index(role) < RANKS.index(least):
        raise PermissionDenied(f"A {role} of this cohort may not do that.")
    return cohort, role
