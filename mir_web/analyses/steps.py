"""The step that mines an analysis's rules."""

from miner.errors import NothingFoundError
from mir_web.analyses.items import selected_cohort
from mir_web.analyses.models import Analysis
from mir_web.indexing.shares import describe_collection
from mir_web.jobs.models import Queue, Status
from mir_web.jobs.steps import RetryLaterError, Work, row_of, step
from ontology.errors import MirError

COHORT_POLL_SECONDS = 0.5


class UnreadCohortError(MirError):
    pass


def wait_for_cohort(analysis: Analysis) -> None:
    """An analysis may be started straight after an upload."""
    cohort = analysis.cohort
    if cohort.active:
        raise RetryLaterError("Waiting for the cohort to be read.", seconds=COHORT_POLL_SECONDS)
    if cohort.status != Status.DONE:
        raise UnreadCohortError("The cohort has not been read. Its own page or endpoint says why.")


@step(queue=Queue.MINING)
def mine(work: Work[Analysis]) -> None:
    from miner.options import MiningOptions
    from miner.precedence import recorded_first
    from miner.search import mine_rules
    from mir_web.analyses.storing import check_rule_count, store_rules

    analysis = work.job
    wait_for_cohort(analysis)
    work.report("Mining rules")
    cohort = selected_cohort(analysis)
    options = MiningOptions.from_dict(analysis.mining).for_analysis(cohort)
    try:
        mined = mine_rules(cohort, options)
    except NothingFoundError as nothing:
        # An empty result is an answer, and its message says which threshold to lower.
        with work.finishing():
            row_of(analysis).update(mining=options.to_dict(), message=str(nothing))
        return
    check_rule_count(len(mined.frame))
    order = recorded_first(cohort, mined.frame)
    rules = mined.frame.hstack(order) if order["first"].is_not_null().any() else mined.frame
    summary = {"searched": float(mined.searched), "collection": describe_collection(cohort)}
    store_rules(work, cohort, rules, mining=mined.options.to_dict(), summary=summary)
