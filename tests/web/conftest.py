"""An owner, two colleagues and an outsider, and a small stored cohort with one analysis."""

from functools import cache

import pytest
from django.contrib.auth.models import User
from rest_framework.test import APIClient

from miner.synthetic import generate_cohort
from mir_web.analyses.actions import start_analysis
from mir_web.cohorts.actions import store_cohort
from mir_web.cohorts.models import Membership, Role
from mir_web.jobs.runner import run_here

PASSWORD = "correct horse battery"


@cache
def generated_cohort():
    return generate_cohort(4000, seed=1, items=120)


@pytest.fixture
def owner(db):
    return User.objects.create_user("owner", password=PASSWORD)


@pytest.fixture
def outsider(owner):
    return User.objects.create_user("outsider", password=PASSWORD)


@pytest.fixture
def cohort(owner):
    return store_cohort(cohort=generated_cohort(), name="General hospital", owner=owner, synthetic=True)


def _member(cohort, role):
    user = User.objects.create_user(role.value, password=PASSWORD)
    Membership.objects.create(cohort=cohort, user=user, role=role)
    return user


@pytest.fixture
def researcher(cohort):
    return _member(cohort, Role.RESEARCHER)


@pytest.fixture
def reviewer(cohort):
    return _member(cohort, Role.REVIEWER)


@pytest.fixture
def analysis(cohort, owner):
    """Mined at the default thresholds, and judged against the bundled sample."""
    analysis = start_analysis(cohort=cohort, author=owner, options={"source": "sample"})
    run_here(analysis, wait=False)
    assert analysis.status == "done", analysis.message
    return analysis


@pytest.fixture
def api():
    """`api(user)` is a client of the API, signed in as that account."""

    def client(user):
        client = APIClient()
        client.force_authenticate(user)
        return client

    return client
