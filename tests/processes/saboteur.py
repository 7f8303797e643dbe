"""Settings under which a worker is killed outright, once at each of several points of each step."""

import os
import signal
from contextlib import contextmanager

from django.apps import AppConfig

from mir_web.home import folder
from mir_web.settings import *  # noqa: F403
from mir_web.settings import INSTALLED_APPS

INSTALLED_APPS = [*INSTALLED_APPS, "tests.processes.saboteur.Saboteur"]
FATAL_STAGES = ("Storing visits", "Mining rules")


def die_once(point):
    mark = folder("deaths") / point
    if not mark.exists():
        mark.touch()
        os.kill(os.getpid(), signal.SIGKILL)


class Saboteur(AppConfig):
    name = "tests.processes"

    def ready(self):
        from mir_web.jobs.steps import Work

        report, finishing = Work.report, Work.finishing

        def fatal_report(work, stage, *counts):
            report(work, stage, *counts)
            if stage in FATAL_STAGES:
                die_once(stage)

        @contextmanager
        def fatal_finishing(work, **options):
            with finishing(work, **options):
                yield
                die_once(f"before committing {work.step.function.rpartition('.')[2]}")

        Work.report, Work.finishing = fatal_report, fatal_finishing
