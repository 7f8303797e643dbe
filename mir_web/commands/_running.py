"""Running a stored job in the command's own process, with its progress on the terminal."""

from typing import TYPE_CHECKING

from mir_web.commands._output import progress_bar, say
from ontology.errors import MirError

if TYPE_CHECKING:
    from mir_web.jobs.models import Job


class JobFailedError(MirError):
    pass


def run_to_end(job: "Job") -> None:
    from mir_web.jobs.control import stop
    from mir_web.jobs.models import Status
    from mir_web.jobs.runner import run_here

    told = {""}
    with progress_bar("Starting") as show:

        def watch(job: "Job") -> None:
            show(job.completed, job.total, job.stage or "Working")
            if job.active and job.message not in told:
                told.add(job.message)
                say(job.message)

        try:
            run_here(job, watch=watch)
        except KeyboardInterrupt:
            stop(job)
            raise
    if job.status != Status.DONE:
        raise JobFailedError(job.message or "The job was cancelled.")
