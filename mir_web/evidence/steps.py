"""An exploration of live PubMed, on a worker."""

from datetime import timedelta

from django.utils import timezone

from literature.sources import SourceUnavailableError
from mir_web.evidence.models import Exploration
from mir_web.evidence.questions import Question
from mir_web.jobs.models import Queue
from mir_web.jobs.steps import RetryLaterError, Work, row_of, step

RETRY_SECONDS = 15
# Nobody waits longer than this for a page.
GIVE_UP_AFTER = timedelta(hours=1)


@step(queue=Queue.LITERATURE)
def answer(work: Work[Exploration]) -> None:
    work.report("Reading PubMed")
    try:
        found = Question(**work.job.question).answer()
    except SourceUnavailableError as error:
        if timezone.now() - work.job.created > GIVE_UP_AFTER:
            raise
        raise RetryLaterError(f"{error} MIR keeps trying.", seconds=RETRY_SECONDS) from None
    with work.finishing():
        row_of(work.job).update(answer=found)
