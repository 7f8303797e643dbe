"""The work on cohorts that workers do: reading an upload, and sweeping up afterwards."""

from dataclasses import asdict
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from miner.extracts.errors import AmbiguousExtractError
from miner.extracts.mapping import Mapping
from mir_web.accounts import audit
from mir_web.cohorts.erasing import erase_broken_uploads, erase_cohort
from mir_web.cohorts.models import Cohort, Sweep
from mir_web.cohorts.uploads import scratch_folder, uploaded_paths
from mir_web.files import erase_folder
from mir_web.indexing.recognition import describe_files, read_files
from mir_web.jobs.models import Queue, Status, Step
from mir_web.jobs.steps import RetryLaterError, Work, enqueue, row_of, step

# How long an owner has to confirm a preview: overnight, and no longer, since the raw files wait with it.
ABANDONED_AFTER = timedelta(hours=24)
# An upload that has not grown for this long has lost its process.
BROKEN_AFTER = timedelta(hours=1)


@step(queue=Queue.MINING)
def read_upload(work: Work[Cohort]) -> None:
    """Read and store the upload. A preview shows what was stored, so confirming it takes no time."""
    from mir_web.cohorts.storing import lasting_report, write_contents

    cohort, row = work.job, row_of(work.job)
    paths, scratch = uploaded_paths(cohort), scratch_folder(cohort)
    mapping = Mapping.from_dict(cohort.corrections)
    work.report("Reading the extract")
    cohort.erase_contents()
    erase_broken_uploads(older_than=BROKEN_AFTER)
    if not cohort.confirmed and not cohort.tables:
        row.update(tables=describe_files(paths, scratch=scratch))
    try:
        reading = read_files(paths, mapping, scratch=scratch)
    except AmbiguousExtractError as error:
        if cohort.confirmed:
            raise
        with work.finishing(then=Status.WAITING):
            row.update(questions=[asdict(question) for question in error.questions])
        return
    fields = write_contents(cohort, reading.cohort, work)
    with work.finishing(then=Status.WAITING):
        row.update(**fields, mapping=reading.mapping.to_dict(), report=lasting_report(reading.report))
        if cohort.confirmed:
            enqueue(forget_upload, cohort)


@step(queue=Queue.MINING)
def forget_upload(work: Work[Cohort]) -> None:
    """A step of its own, so that the files outlast a killed reading and are gone once the cohort is done."""
    erase_folder(work.job.upload_folder)
    call_off_sweep(work.job)


@step(queue=Queue.MINING)
def sweep(work: Work[Sweep]) -> None:
    gone = Cohort(pk=work.job.cohort_number, salt=work.job.salt, hidden=True)
    cohort = Cohort.objects.filter(pk=gone.pk).first() or gone
    if cohort.hidden:
        erase_cohort(cohort)
    elif cohort.active:
        raise RetryLaterError("The upload is still being read.", seconds=BROKEN_AFTER.total_seconds())
    elif row_of(cohort).filter(confirmed=False).update(hidden=True):
        audit.record(user=None, action="delete", cohort=cohort, reason="never confirmed")
        erase_cohort(cohort)
    else:
        erase_folder(cohort.upload_folder)
    erase_broken_uploads(older_than=BROKEN_AFTER)
    with work.finishing():
        row_of(work.job).delete()


@transaction.atomic
def plan_sweep(cohort: Cohort, *, after: timedelta = ABANDONED_AFTER) -> None:
    call_off_sweep(cohort)
    job = Sweep.objects.create(cohort_number=cohort.pk, salt=cohort.salt)
    enqueue(sweep, job)
    job.steps.update(due=timezone.now() + after)


@transaction.atomic
def call_off_sweep(cohort: Cohort) -> None:
    sweeps = Sweep.objects.filter(cohort_number=cohort.pk)
    Step.objects.filter(job_model=Sweep._meta.label, job_id__in=sweeps.values("pk")).delete()
    sweeps.delete()
