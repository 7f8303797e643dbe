"""Requests made up from the schema. `MIR_FUZZ_EXAMPLES=100` gives a longer, unseeded run."""

import json
import os

import pytest
import schemathesis
from django.core import signals
from django.core.wsgi import get_wsgi_application
from django.db import close_old_connections, transaction
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis.checks import not_a_server_error
from schemathesis.core.failures import FailureGroup
from schemathesis.specs.openapi import checks

from mir_web.accounts.tokens import issue_token
from mir_web.cohorts import actions
from mir_web.cohorts.models import Cohort

LONG_RUN = int(os.environ.get("MIR_FUZZ_EXAMPLES", 0))
CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
]


@pytest.fixture
def known(owner, analysis, api):
    """Things that exist, by collection and by parameter name. Made-up ones would get nothing but 404."""
    rule = analysis.rules.earliest("number").pk
    return {
        **dict.fromkeys(["cohorts", "cohort"], analysis.cohort_id),
        **dict.fromkeys(["analyses", "analysis"], analysis.pk),
        **dict.fromkeys(["rules", "rule"], rule),
        "reviews": api(owner).post("/api/v1/reviews/", {"rule": rule, "answer": "probable"}).json()["id"],
        "number": 0,
        "source": "sample",
        "a": "Obesity",
        "c": "Gout",
    }


@pytest.fixture
def schema(api, owner, known, monkeypatch):
    schema = schemathesis.openapi.from_dict(json.loads(api(owner).get("/api/schema/?format=json").content))
    schema.app = get_wsgi_application()
    # Each request is rolled back. That brings no file back, and needs the connection to stay open.
    monkeypatch.setattr(actions, "erase_cohort", lambda cohort: Cohort.objects.filter(pk=cohort.pk).delete())
    for signal in (signals.request_started, signals.request_finished):
        signal.disconnect(close_old_connections)
    yield schema
    for signal in (signals.request_started, signals.request_finished):
        signal.connect(close_old_connections)


def aim(case, known):
    known = known | {"id": known.get(case.path.split("/")[3], 1)}
    for part in (case.path_parameters, case.query, case.body):
        if isinstance(part, dict):
            part.update({name: known[name] for name in part.keys() & known.keys()})


def probe(operation, known, tokens):
    modes = schemathesis.GenerationMode

    @settings(
        max_examples=LONG_RUN or 5,
        derandomize=not LONG_RUN,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(
        st.one_of([operation.as_strategy(generation_mode=mode) for mode in (modes.POSITIVE, modes.NEGATIVE)]),
        st.sampled_from([True, True, True, False]),
        st.sampled_from(tokens),
    )
    def ask(case, aimed, token):
        if aimed:
            aim(case, known)
        with transaction.atomic():
            case.call_and_validate(headers={"Authorization": f"Token {token}"}, checks=CHECKS)
            transaction.set_rollback(True)

    ask()


def test_no_request_gets_a_server_error_or_a_reply_outside_the_schema(owner, reviewer, schema, known):
    tokens = [issue_token(user=user) for user in (owner, reviewer)]
    faults = []
    for operation in (result.ok() for result in schema.get_all_operations()):
        try:
            probe(operation, known, tokens)
        except FailureGroup as error:
            faults.append(f"{operation.label}: {error.message}")
    assert not faults, "\n\n".join(faults)
