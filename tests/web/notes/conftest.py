import pytest

from tests.web.notes.made import noted_cohort, trained_model


@pytest.fixture
def model(owner):
    return trained_model(owner)


@pytest.fixture
def ward(owner):
    return noted_cohort(owner)
