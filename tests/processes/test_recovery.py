"""Whatever dies, an analysis finishes by itself with the rules of an undisturbed run."""

import sys
from pathlib import Path
from subprocess import run

import pytest

from mir_web.jobs.runner import KEEPS_DYING
from tests.processes.conftest import OPTIONS
from tests.services import wait_until

pytestmark = pytest.mark.processes

START_KILLER = """
from mir_web.startup import prepare_site
prepare_site()
from mir_web.cohorts.models import Cohort
from mir_web.jobs.steps import enqueue
from tests.jobs.toy_steps import kill_the_worker
job = Cohort.objects.create(name="killer", owner_id=1)
enqueue(kill_the_worker, job)
print(job.pk)
"""


def undisturbed(site, cohort):
    rules = site.rules(site.analyse(cohort, **OPTIONS))
    assert len(rules) > 20
    assert "pending" not in {rule[4] for rule in rules}
    return rules


def descendants(pid):
    children = [
        int(each)
        for path in Path(f"/proc/{pid}/task").glob("*/children")
        for each in path.read_text().split()
    ]
    return children + [each for child in children for each in descendants(child)]


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def test_a_worker_killed_in_each_stage(site, extract):
    site.env["DJANGO_SETTINGS_MODULE"] = "tests.processes.saboteur"
    site.serve()
    cohort = site.upload(extract)
    rules = site.rules(site.analyse(cohort, **OPTIONS))
    deaths = {path.name for path in (site.home / "deaths").iterdir()}
    assert deaths >= {"Storing visits", "Mining rules"}
    assert deaths >= {f"before committing {name}" for name in ("mine", "calibrate", "judge")}
    assert rules == undisturbed(site, cohort)
    assert site.call("GET", f"cohorts/{cohort}/")["visits"] == 4000


def test_serve_killed_and_started_again(site, extract):
    server = site.serve()
    cohort = site.upload(extract)
    analysis = site.analyse(cohort, **OPTIONS)
    site.wait_for(analysis, lambda state: state["stage"])
    family = descendants(server.pid)
    server.kill()
    wait_until(lambda: not any(map(is_running, family)), what="the orphans to end")
    assert not site.is_up()
    site.serve()
    assert site.rules(analysis) == undisturbed(site, cohort)


def test_a_job_that_always_kills_its_worker_fails_and_others_go_on(site, extract):
    started = run([sys.executable, "-c", START_KILLER], env=site.env, capture_output=True, check=True)
    site.serve()
    undisturbed(site, site.upload(extract))
    path = f"cohorts/{int(started.stdout)}/"
    wait_until(lambda: site.call("GET", path)["status"] == "failed", what="the job to fail")
    assert site.call("GET", path)["message"] == KEEPS_DYING


@pytest.mark.services
def test_redis_restarted_empty_and_postgres_restarted(site, extract):
    site.serve()
    cohort = site.upload(extract)
    first = site.analyse(cohort, **OPTIONS)
    site.wait_for(first, lambda state: state["stage"])
    site.postgres.restart()
    site.redis.stop()
    second = site.analyse(cohort, **OPTIONS)  # its message to the workers is never sent
    site.redis.start()
    assert site.rules(first) == site.rules(second) == undisturbed(site, cohort)
