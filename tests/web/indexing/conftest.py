import pytest
from django.contrib.auth.models import User

from mir_web.cohorts.models import Membership, Role
from tests.web.indexing.corpus import analysed, stored


@pytest.fixture
def papers(owner):
    return stored(owner)


@pytest.fixture
def mined(papers):
    return analysed(papers, closed=True)


@pytest.fixture
def reader(papers):
    """A reviewer of the citations."""
    user = User.objects.create_user("reader")
    Membership.objects.create(cohort=papers, user=user, role=Role.REVIEWER)
    return user
