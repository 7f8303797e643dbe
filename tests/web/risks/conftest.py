from functools import cache

import pytest

from miner.synthetic import generate_cohort
from mir_web.cohorts.actions import store_cohort
from mir_web.jobs.runner import run_here
from mir_web.risks.actions import start_risk_analysis


@cache
def followed_cohort():
    return generate_cohort(20_000, seed=0, items=120)


@pytest.fixture
def cohort(owner):
    return store_cohort(cohort=followed_cohort(), name="General hospital", owner=owner, synthetic=True)


@pytest.fixture
def run_risk(cohort, owner):
    def run(cohort=cohort, blinded=False, **options):
        options = {"outcome": "250*", "source": "sample", "max_length": 2, **options}
        analysis = start_risk_analysis(cohort=cohort, author=owner, options=options, blinded=blinded)
        run_here(analysis, wait=False)
        return analysis

    return run


@pytest.fixture
def analysis(run_risk):
    analysis = run_risk()
    assert analysis.status == "done", analysis.message
    return analysis
