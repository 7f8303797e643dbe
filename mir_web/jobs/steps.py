"""What the writer of a step uses."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, Generic, TypeVar

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from mir_web.jobs.models import ACTIVE, Job, Queue, Status, Step

J = TypeVar("J", bound=Job)


class RetryLaterError(Exception):
    """The step cannot go on yet. The job shows the message, and the try does not count against it."""

    def __init__(self, message: str, *, seconds: float) -> None:
        super().__init__(message)
        self.seconds = seconds


class ClaimLostError(Exception):
    """The job was cancelled or deleted, or the step was given to another worker."""


def lease_end() -> datetime:
    return timezone.now() + timedelta(seconds=settings.JOB_LEASE_SECONDS)


def row_of(job: Job) -> QuerySet[Any]:
    return type(job)._default_manager.filter(pk=job.pk)


@dataclass
class Work(Generic[J]):
    """A claimed step, as its function sees it."""

    job: J
    step: Step
    finished: bool = False

    @property
    def payload(self) -> Any:
        return self.step.payload

    @property
    def claim(self) -> QuerySet[Step]:
        return Step.objects.filter(pk=self.step.pk, holder=self.step.holder)

    @contextmanager
    def holding(self) -> Iterator[None]:
        """A transaction that takes place only while the step is still this worker's."""
        with transaction.atomic():
            # The job's row is locked first, by everyone, so that its steps finish one at a time.
            row_of(self.job).select_for_update(no_key=True).values_list("pk").first()
            if not self.claim.update(due=lease_end()):
                raise ClaimLostError
            yield

    def report(self, stage: str, completed: int = 0, total: int = 0) -> None:
        with self.holding():
            row_of(self.job).exclude(stage=stage).update(stage=stage, stage_started=timezone.now())
            row_of(self.job).update(completed=completed, total=total)

    @contextmanager
    def finishing(self, *, then: Status = Status.DONE) -> Iterator[None]:
        """The transaction that stores the step's results. With no step left, the job's status is `then`."""
        with self.holding():
            row_of(self.job).exclude(message="").update(message="")
            yield
            self.claim.delete()
            if not self.job.steps.exists():
                row_of(self.job).filter(status__in=ACTIVE).update(
                    status=then, stage="", finished=timezone.now()
                )
        self.finished = True


@dataclass(frozen=True)
class StepFunction(Generic[J]):
    run: Callable[[Work[J]], None]
    queue: Queue

    @property
    def path(self) -> str:
        return f"{self.run.__module__}.{self.run.__name__}"


def step(*, queue: Queue) -> Callable[[Callable[[Work[J]], None]], StepFunction[J]]:
    return lambda run: StepFunction(run, queue)


def enqueue(function: StepFunction[J], job: J, **payload: Any) -> None:
    enqueue_all(function, job, [payload])


def enqueue_all(function: StepFunction[J], job: J, payloads: Sequence[Mapping[str, Any]]) -> None:
    """One step per payload, taken in this order, and in turns with other jobs' steps."""
    with transaction.atomic():
        row_of(job).exclude(status__in=ACTIVE).update(status=Status.QUEUED, message="", finished=None)
        Step.objects.bulk_create(
            Step(
                job_model=job._meta.label,
                job_id=job.pk,
                function=function.path,
                payload=payload,
                queue=function.queue,
                priority=priority,
            )
            for priority, payload in enumerate(payloads)
        )
        wake_after_commit(function.queue, len(payloads))


def wake_after_commit(queue: str, steps: int) -> None:
    from mir_web.jobs.broker import wake

    transaction.on_commit(lambda: wake(queue, steps))
