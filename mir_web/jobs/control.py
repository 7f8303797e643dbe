"""Stopping a job and starting it again. Its remaining steps are kept in between."""

from django.db import transaction
from django.utils import timezone

from mir_web.jobs.models import ACTIVE, Job, Queue, Status
from mir_web.jobs.steps import row_of, wake_after_commit


@transaction.atomic
def stop(job: Job, *, status: Status = Status.CANCELLED, message: str = "") -> bool:
    """False when the job was not active."""
    if (
        not row_of(job)
        .filter(status__in=ACTIVE)
        .update(status=status, message=message, finished=timezone.now())
    ):
        return False
    job.steps.update(due=None, holder=None)
    job.refresh_from_db()
    return True


@transaction.atomic
def resume(job: Job) -> bool:
    """False when the job was neither cancelled nor failed."""
    stopped = row_of(job).filter(status__in=(Status.CANCELLED, Status.FAILED))
    if not stopped.update(status=Status.QUEUED, message="", finished=None, stage_started=timezone.now()):
        return False
    steps = job.steps.update(due=timezone.now(), attempts=0)
    for queue in Queue:
        wake_after_commit(queue, steps)
    job.refresh_from_db()
    return True
