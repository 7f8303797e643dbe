"""What the Explore page and its endpoints do."""

from datetime import timedelta
from typing import TYPE_CHECKING

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from literature.pubmed.access import Access
from literature.sources import CITED_PER_EDGE
from mir_web.evidence import steps
from mir_web.evidence.models import Exploration
from mir_web.evidence.questions import Question
from mir_web.evidence.sources import choose_source, open_source
from mir_web.home import current_vocabulary
from mir_web.jobs.models import ACTIVE, Status
from mir_web.jobs.steps import enqueue
from ontology.errors import MirError

if TYPE_CHECKING:
    from literature.quotes import Quote

# Asking again later is cheap, since PubMed's own answers stay cached.
KEEP_ANSWER = timedelta(days=1)
# Long enough for whoever was waiting to see why; after that, the same question is tried afresh.
KEEP_FAILURE = timedelta(minutes=1)
# One account's questions share the rate limit with everyone's analyses.
MAX_WAITING = 20


class TooManyQuestionsError(MirError):
    pass


def explore(*, question: Question, user: User) -> Exploration:
    """Answered at once from a source on disk. PubMed can take minutes, so ask again until it is done."""
    if question.source != "pubmed":
        return Exploration(status=Status.DONE, answer=question.answer())
    Access.from_environment()  # A missing setting is told now, and not by a worker.
    now = timezone.now()
    expired = Q(finished__lt=now - KEEP_ANSWER) | Q(status=Status.FAILED, finished__lt=now - KEEP_FAILURE)
    own = Exploration.objects.filter(owner=user)
    if asked := own.exclude(expired).filter(question=question.to_dict()).first():
        return asked
    with transaction.atomic():
        Exploration.objects.filter(expired).delete()
        if own.filter(status__in=ACTIVE).count() >= MAX_WAITING:
            raise TooManyQuestionsError(
                f"{MAX_WAITING} of your questions are waiting for PubMed. Let them finish."
            )
        exploration = Exploration.objects.create(owner=user, question=question.to_dict())
        enqueue(steps.answer, exploration)
    return exploration


def read_edge(*, a: str, c: str, ids: str, source: str | None = None) -> "list[Quote]":
    """The sentences that name two nodes of a graph, in the citations whose ids are joined by commas."""
    from literature.quotes import cited_sentences

    wanted = [each for each in ids.split(",") if each][:CITED_PER_EDGE]
    return cited_sentences(open_source(choose_source(source)), current_vocabulary(), a, c, wanted)
