"""Claiming steps and running them."""

import logging
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from typing import Any

from django.apps import apps
from django.conf import settings
from django.db import Error as DatabaseError
from django.db import InterfaceError, OperationalError, connection
from django.db.models import F, QuerySet
from django.utils import timezone
from django.utils.module_loading import import_string

from mir_web.jobs.control import stop
from mir_web.jobs.models import Job, Status, Step
from mir_web.jobs.steps import ClaimLostError, RetryLaterError, Work, lease_end, row_of
from ontology.errors import MirError

logger = logging.getLogger(__name__)

# A step that has lost its worker this many times is what kills them.
MAX_ATTEMPTS = 4
# Renewing this often within a lease survives a few slow or missed renewals.
RENEWALS_PER_LEASE = 5
POLL_SECONDS = 0.2

KEEPS_DYING = (
    f"This job lost its worker {MAX_ATTEMPTS} times, most likely by running out of memory. "
    "Make it smaller, or give the worker more memory, and try again."
)
CRASHED = "This job met an error in MIR itself. The log says where, without any patient data."


def run_next(steps: QuerySet[Step]) -> bool:
    """Run the first of these steps that is due. False when none is."""
    step = _claim(steps)
    if step is None:
        return False
    job = apps.get_model(step.job_model)._default_manager.filter(pk=step.job_id).first()
    if job is None:
        step.delete()
        return True
    row_of(job).filter(status=Status.QUEUED).update(status=Status.RUNNING)
    job.status = Status.RUNNING
    with suppress(ClaimLostError):
        _run(Work(job, step))
    return True


def run_here(job: Job, *, wait: bool = True, watch: Callable[[Any], None] = lambda job: None) -> None:
    """Run a job's steps in this process until it ends or, without `wait`, until none is due."""
    while True:
        ran = run_next(job.steps)
        job.refresh_from_db()
        watch(job)
        if not job.active or not (ran or (wait and job.steps.exists())):
            return
        if not ran:
            time.sleep(POLL_SECONDS)


def _claim(steps: QuerySet[Step]) -> Step | None:
    """A step whose lease has run out is due again, so claiming is also the sweep."""
    while step := steps.filter(due__lte=timezone.now()).order_by("priority", "id").first():
        step.holder = uuid.uuid4()
        unchanged = Step.objects.filter(pk=step.pk, due=step.due)
        if unchanged.update(holder=step.holder, due=lease_end(), attempts=F("attempts") + 1):
            step.attempts += 1
            return step
    return None


def _run(work: Work[Any]) -> None:
    if work.step.attempts > MAX_ATTEMPTS:
        _fail(work, KEEPS_DYING)
        return
    try:
        with _renewing_lease(work):
            import_string(work.step.function).run(work)
        if not work.finished:
            with work.finishing():
                pass
    except RetryLaterError as error:
        with work.holding():
            due = timezone.now() + timedelta(seconds=error.seconds)
            work.claim.update(due=due, holder=None, attempts=F("attempts") - 1)
            row_of(work.job).update(message=str(error))
    except MirError as error:
        _fail(work, str(error))
    except (ClaimLostError, OperationalError, InterfaceError):
        raise  # when the database is away, the lease runs out and the step is tried again
    except Exception:
        logger.exception("%s failed", work.step)
        _fail(work, CRASHED)


def _fail(work: Work[Any], message: str) -> None:
    with work.holding():
        stop(work.job, status=Status.FAILED, message=message)
    work.job.clean_up_after_failure()


@contextmanager
def _renewing_lease(work: Work[Any]) -> Iterator[None]:
    over = threading.Event()

    def renew() -> None:
        while not over.wait(settings.JOB_LEASE_SECONDS / RENEWALS_PER_LEASE):
            with suppress(DatabaseError):
                work.claim.update(due=lease_end())
            connection.close()

    threading.Thread(target=renew, daemon=True).start()
    try:
        yield
    finally:
        over.set()
