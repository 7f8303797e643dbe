from datetime import timedelta

import pytest
from django.utils import timezone

from mir_web.cohorts.models import Cohort
from mir_web.jobs import control
from mir_web.jobs.models import Step
from mir_web.jobs.runner import CRASHED, KEEPS_DYING, MAX_ATTEMPTS, run_here, run_next
from mir_web.jobs.steps import enqueue, enqueue_all
from mir_web.logs import WithholdingFormatter
from tests.jobs import toy_steps


@pytest.fixture
def job(db):
    return Cohort.objects.create(name="")


def test_a_job_is_done_when_its_last_step_is(job):
    enqueue_all(toy_steps.add_one, job, [{"mark": mark} for mark in "abc"])
    run_next(job.steps)
    job.refresh_from_db()
    assert job.status == "running"
    run_here(job)
    assert (job.status, job.name, job.steps.count()) == ("done", "abc", 0)


def test_jobs_take_turns(job):
    later = Cohort.objects.create(name="")
    enqueue_all(toy_steps.add_one, job, [{}] * 5)
    enqueue_all(toy_steps.add_one, later, [{}] * 5)
    for _ in range(4):
        run_next(Step.objects.all())
    assert [each.item_count for each in Cohort.objects.all()] == [2, 2]


def test_a_refusal_is_shown_and_not_logged(job, caplog):
    enqueue(toy_steps.refuse, job)
    run_here(job)
    assert (job.status, job.message, caplog.text) == ("failed", "Row 3 is no good.", "")


def test_a_crash_is_logged_without_the_values_that_caused_it(job, caplog, monkeypatch):
    monkeypatch.delenv("MIR_DEBUG")
    enqueue(toy_steps.crash, job)
    run_here(job)
    assert (job.status, job.message) == ("failed", CRASHED)
    (record,) = caplog.records
    assert toy_steps.PATIENT in str(record.exc_info[1])
    logged = WithholdingFormatter().format(record)
    assert toy_steps.PATIENT not in logged
    assert all(word in logged for word in ("ValueError", "KeyError", "toy_steps.py"))


def test_waiting_does_not_use_up_attempts(job):
    enqueue(toy_steps.put_off, job)
    for _ in range(2 * MAX_ATTEMPTS):
        assert run_next(job.steps)
    job.refresh_from_db()
    assert (job.status, job.message) == ("running", "Not yet.")


def test_a_cancelled_step_stores_nothing_until_it_is_resumed(job):
    enqueue(toy_steps.cancelled_meanwhile, job)
    run_here(job)
    assert (job.status, job.item_count) == ("cancelled", 0)
    assert not run_next(job.steps)
    Cohort.objects.update(name="spared")
    assert control.resume(job)
    run_here(job)
    assert (job.status, job.item_count) == ("done", 1)
    assert not control.resume(job)
    assert not control.stop(job)


def test_a_step_that_ran_twice_is_stored_once(job):
    enqueue(toy_steps.overtaken, job)
    run_here(job)
    assert (job.status, job.item_count) == ("done", 1)


def test_a_leased_step_is_left_alone_until_the_lease_runs_out(job):
    enqueue(toy_steps.add_one, job)
    job.steps.update(due=timezone.now() + timedelta(minutes=1), attempts=1)
    assert not run_next(job.steps)
    job.steps.update(due=timezone.now())
    assert run_next(job.steps)


def test_a_step_that_keeps_losing_its_worker_fails_the_job(job):
    enqueue(toy_steps.add_one, job)
    job.steps.update(attempts=MAX_ATTEMPTS)
    run_here(job)
    assert (job.status, job.message, job.item_count) == ("failed", KEEPS_DYING, 0)


def test_the_steps_of_a_deleted_job_are_dropped(job):
    enqueue(toy_steps.add_one, job)
    Cohort.objects.all().delete()
    assert run_next(Step.objects.all())
    assert not Step.objects.exists()


def test_time_left_follows_the_pace_so_far():
    job = Cohort(
        status="running", completed=10, total=40, stage_started=timezone.now() - timedelta(minutes=5)
    )
    assert job.time_left.total_seconds() == pytest.approx(15 * 60, abs=60)
    job.message = "PubMed is down."
    assert job.time_left is None
