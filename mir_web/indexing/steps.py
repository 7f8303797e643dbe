"""The step that makes a cohort of the citations on a concept."""

from django.utils import timezone

from literature.sources import SourceUnavailableError
from miner.extracts.errors import UnreadableExtractError
from miner.extracts.mapping import Mapping
from mir_web.cohorts.models import Cohort
from mir_web.evidence.sources import open_source
from mir_web.evidence.steps import GIVE_UP_AFTER, RETRY_SECONDS
from mir_web.home import current_vocabulary
from mir_web.jobs.models import Queue
from mir_web.jobs.steps import RetryLaterError, Work, row_of, step


@step(queue=Queue.LITERATURE)
def collect(work: Work[Cohort]) -> None:
    from mir_web.cohorts.storing import lasting_report, write_contents
    from mir_web.indexing.documents import read_documents

    cohort, vocabulary = work.job, current_vocabulary()
    concept, name = work.payload["concept"], vocabulary.name(work.payload["concept"])
    work.report("Reading the citations")
    try:
        source = open_source(work.payload["source"])
        citations = source.abstracts(((concept,),), work.payload["limit"])
        [total] = source.counts([concept])
    except SourceUnavailableError as error:
        if timezone.now() - cohort.created > GIVE_UP_AFTER:
            raise
        raise RetryLaterError(f"{error} MIR keeps trying.", seconds=RETRY_SECONDS) from None
    if not citations:
        raise UnreadableExtractError(f"This literature has no citation on {name}. Try a broader concept.")
    reading = read_documents([(source.name, citations)], Mapping.from_dict(cohort.corrections), vocabulary)
    report = lasting_report(reading.report)
    report["remarks"].append(f"Read {len(citations):,} of the {total:,} citations on {name} ({source.name}).")
    cohort.erase_contents()
    fields = write_contents(cohort, reading.cohort, work)
    with work.finishing():
        row_of(cohort).update(**fields, mapping=reading.mapping.to_dict(), report=report)
