"""Requests that schemathesis makes up from the schema. `MIR_FUZZ_EXAMPLES=200` gives a longer, unseeded run."""

import json
import os
import traceback

import pytest
import schemathesis
from django.core import signals
from django.core.wsgi import get_wsgi_application
from django.db import close_old_connections, transaction
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.renderers import OpenApiJsonRenderer
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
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
def one_connection():
    """A WSGI request would close the connection that holds the test's transaction."""
    for signal in (signals.request_started, signals.request_finished):
        signal.disconnect(close_old_connections)
    yield
    for signal in (signals.request_started, signals.request_finished):
        signal.connect(close_old_connections)


def aim(case, ids):
    """Made-up ids would get nothing but 404, so point the request at things that exist."""
    collection = case.path.split("/")[3]
    known = ids | {"id": ids.get(collection, 1)}
    for part in (case.path_parameters, case.query, case.body):
        if isinstance(part, dict):
            part.update({name: known[name] for name in part.keys() & known.keys()})


def test_no_request_gets_a_server_error_or_a_reply_outside_the_schema(
    owner, reviewer, analysis, one_connection, api, monkeypatch
):
    # Each request is rolled back, which would not bring files back.
    monkeypatch.setattr(actions, "erase_cohort", lambda cohort: Cohort.objects.filter(pk=cohort.pk).delete())
    rule = analysis.rules.earliest("number").pk
    review = api(owner).post("/api/v1/reviews/", {"rule": rule, "answer": "probable"}).json()["id"]
    ids = {
        **dict.fromkeys(["cohorts", "cohort"], analysis.cohort_id),
        **dict.fromkeys(["analyses", "analysis"], analysis.pk),
        **dict.fromkeys(["rules", "rule"], rule),
        "reviews": review,
        "number": 0,
        "source": "sample",
        "a": "Obesity",
        "c": "Gout",
    }
    tokens = [issue_token(user=user) for user in (owner, reviewer)]
    schema = schemathesis.openapi.from_dict(
        json.loads(OpenApiJsonRenderer().render(SchemaGenerator().get_schema(public=True)))
    )
    schema.app = get_wsgi_application()
    faults = []
    for operation in (result.ok() for result in schema.get_all_operations()):
        modes = list(GenerationMode) if LONG_RUN else [GenerationMode.POSITIVE]

        @settings(
            max_examples=LONG_RUN or 4,
            derandomize=not LONG_RUN,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        )
        @given(
            st.one_of([operation.as_strategy(generation_mode=mode) for mode in modes]),
            st.sampled_from([True, True, True, False]),
            st.sampled_from(tokens),
        )
        def ask(case, aimed, token):
            if aimed:
                aim(case, ids)
            with transaction.atomic():
                case.call_and_validate(headers={"Authorization": f"Token {token}"}, checks=CHECKS)
                transaction.set_rollback(True)

        try:
            ask()
        except (Exception, BaseExceptionGroup) as error:
            faults.append(f"{operation.label}: {''.join(traceback.format_exception(error))[-1800:]}")
    assert not faults, "\n\n".join(faults)
