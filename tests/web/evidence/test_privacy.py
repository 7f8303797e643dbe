import logging

import pytest
from django.core.files.base import ContentFile
from django.utils import timezone

from literature.options import METHODS
from mir_web.analyses.actions import start_analysis
from mir_web.cohorts.actions import upload_cohort
from mir_web.jobs.runner import run_here
from tests.stand_in.eutils import API_KEY

NAME = "Zebulon Quackenbush"


@pytest.fixture
def named_cohort(owner):
    """The name is in an item that links to a concept and in one that does not, and both are in rules."""
    visits = [[f"chest pain says {NAME}", f"{NAME} again", "obesity"]] * 40 + [["asthma", "cough"]] * 60
    rows = [f"{patient},{complaint}" for patient, visit in enumerate(visits) for complaint in visit]
    extract = ContentFile("\n".join(["patient_id,complaint", *rows]).encode(), "complaints.csv")
    cohort = upload_cohort(files=[extract], owner=owner)
    run_here(cohort, wait=False)
    return cohort


@pytest.mark.parametrize("method", METHODS)
def test_no_request_log_or_error_holds_a_name_or_the_key(
    named_cohort, owner, pubmed, no_panel, no_backoff, caplog, capfd, method
):
    caplog.set_level(logging.DEBUG)
    pubmed.down = True
    analysis = start_analysis(cohort=named_cohort, author=owner, options={"method": method, "max_length": 2})
    run_here(analysis, wait=False)
    waiting = analysis.message
    pubmed.down = False
    pubmed.fail(0.2)
    analysis.steps.update(due=timezone.now())
    run_here(analysis, wait=False)

    assert "PubMed is not available" in waiting
    assert analysis.status == "done"
    assert any(NAME.lower() in str(rule.antecedent).lower() for rule in analysis.rules.all())
    sent = str(pubmed.log).lower()
    assert "chest pain" in sent
    told = "".join(
        [waiting, caplog.text, *capfd.readouterr(), *(request.path for request in pubmed.log)]
    ).lower()
    assert [word for word in ("zebul", "quack") if word in sent + told] == []
    assert API_KEY not in told
