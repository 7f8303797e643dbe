"""The record of work: jobs, and the steps that they still have to take."""

from datetime import timedelta

from django.db import models
from django.utils import timezone


class Queue(models.TextChoices):
    MINING = "mining"
    LITERATURE = "literature"


class Status(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    WAITING = "waiting"  # for its owner's answer
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


ACTIVE = (Status.QUEUED, Status.RUNNING)


class Job(models.Model):
    status = models.CharField(max_length=12, choices=Status, default=Status.QUEUED)
    stage = models.CharField(max_length=100, blank=True)
    completed = models.BigIntegerField(default=0)
    total = models.BigIntegerField(default=0)
    message = models.TextField(blank=True, help_text="Why the job failed, or what it is waiting for.")
    created = models.DateTimeField(default=timezone.now)
    stage_started = models.DateTimeField(null=True)
    finished = models.DateTimeField(null=True)

    class Meta:
        abstract = True

    @property
    def active(self) -> bool:
        return self.status in ACTIVE

    @property
    def time_left(self) -> timedelta | None:
        """For the current stage, at its pace so far."""
        if self.status != Status.RUNNING or self.message or not self.stage_started:
            return None
        if not 0 < self.completed <= self.total:
            return None
        return (timezone.now() - self.stage_started) * ((self.total - self.completed) / self.completed)

    @property
    def steps(self) -> "models.QuerySet[Step]":
        return Step.objects.filter(job_model=self._meta.label, job_id=self.pk)

    def clean_up_after_failure(self) -> None:
        """Remove whatever a failed job must not leave behind."""


class Step(models.Model):
    """A step that is not done yet. Its row goes in the transaction that stores its results."""

    job_model = models.CharField(max_length=100)
    job_id = models.BigIntegerField()
    function = models.CharField(max_length=200)
    payload = models.JSONField(default=dict)
    queue = models.CharField(max_length=12, choices=Queue)
    priority = models.IntegerField(default=0, help_text="Lower goes first.")
    due = models.DateTimeField(
        null=True,
        default=timezone.now,
        help_text="When it may be claimed: never while null, or after a lease.",
    )
    holder = models.UUIDField(null=True, help_text="The claim that may finish it.")
    attempts = models.IntegerField(default=0)

    class Meta:
        indexes = [
            models.Index(fields=["queue", "priority", "id"]),
            models.Index(fields=["job_model", "job_id"]),
        ]

    def __str__(self) -> str:
        return f"{self.function} of {self.job_model} {self.job_id}"
