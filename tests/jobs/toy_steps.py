"""Steps that misbehave. Any job serves; these use a cohort's row, and count in `item_count`."""

import os
import signal

from django.db.models import F

from mir_web.jobs.control import stop
from mir_web.jobs.models import Queue
from mir_web.jobs.steps import RetryLaterError, row_of, step
from ontology.errors import MirError

PATIENT = "Ms Example-Patient"


def count(work):
    with work.finishing():
        row_of(work.job).update(
            item_count=F("item_count") + 1, name=work.job.name + work.payload.get("mark", "")
        )


@step(queue=Queue.MINING)
def add_one(work):
    count(work)


@step(queue=Queue.MINING)
def refuse(work):
    raise MirError("Row 3 is no good.")


@step(queue=Queue.MINING)
def crash(work):
    try:
        int(PATIENT)
    except ValueError as error:
        raise KeyError(PATIENT) from error


@step(queue=Queue.MINING)
def put_off(work):
    raise RetryLaterError("Not yet.", seconds=0)


@step(queue=Queue.MINING)
def cancelled_meanwhile(work):
    if work.job.name != "spared":
        stop(work.job)
    count(work)


@step(queue=Queue.MINING)
def overtaken(work):
    """Stalls past its lease, so that another worker takes the step and finishes it first."""
    from django.utils import timezone

    from mir_web.jobs.runner import run_next

    if work.step.attempts == 1:
        work.claim.update(due=timezone.now())
        assert run_next(work.job.steps)
    count(work)


@step(queue=Queue.MINING)
def kill_the_worker(work):
    os.kill(os.getpid(), signal.SIGKILL)
