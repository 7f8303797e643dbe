"""The steps that judge an analysis's rules: one to calibrate, then batches for any number of workers."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from typing import TYPE_CHECKING

from django.db import connection
from django.db.models import F, Min, QuerySet
from django.utils import timezone

from literature.claims import Judge, Judgement
from literature.options import JudgingOptions
from mir_web.analyses.models import FLAGGED, Analysis, Evidence, Rule, Verdict
from mir_web.bulk import BATCH_ROWS, settle
from mir_web.home import current_vocabulary
from mir_web.jobs.models import Queue
from mir_web.jobs.steps import RetryLaterError, Work, enqueue, enqueue_all, row_of, step

if TYPE_CHECKING:
    from literature.sources import Source
    from mir_web.analyses.claims import ClaimMaker

CLAIM_FIELDS = ("analysis", "antecedent", "consequent", "shorter_antecedent", "data_check")
STAGE = "Checking the literature"
# Each is some seconds of work, so that verdicts arrive steadily and a lost worker loses little.
BATCH_RULES = 500
LIVE_BATCH_RULES = 10
# How long pending rules wait before an unreachable source is tried again.
RETRY_SECONDS = 15


def start_judging(analysis: Analysis) -> None:
    """Judge whichever rules are pending. Steps under way are dropped, since their inputs have changed."""
    row_of(analysis).update(judging_started=timezone.now())
    analysis.steps.filter(queue=Queue.LITERATURE).delete()
    enqueue(calibrate, analysis)


@step(queue=Queue.LITERATURE)
def calibrate(work: Work[Analysis]) -> None:
    analysis = work.job
    work.report("Calibrating against the literature")
    own = analysis.rules.filter(shorter=None).order_by("number")
    fields: dict[str, object] = {}
    if analysis.calibration is None:
        with _patiently():
            bench = _bench(analysis, analysis.judging_started)
            claims = [bench.claim(*rule.claim) for rule in own.only(*CLAIM_FIELDS)]
            fields = {
                "calibration": bench.judge.calibrate(claims),
                "source_size": bench.source.size,
                "vocabulary_release": current_vocabulary().release,
            }
    numbers = list(own.filter(verdict=Verdict.PENDING).values_list("number", flat=True))
    size = LIVE_BATCH_RULES if analysis.source == "pubmed" else BATCH_RULES
    batches = (numbers[start : start + size] for start in range(0, len(numbers), size))
    with work.finishing():
        progress = {"stage": STAGE, "stage_started": timezone.now(), "completed": 0, "total": len(numbers)}
        row_of(analysis).update(**fields, **progress)
        enqueue_all(judge, analysis, [{"first": batch[0], "last": batch[-1]} for batch in batches])


@step(queue=Queue.LITERATURE)
def judge(work: Work[Analysis]) -> None:
    analysis = work.job
    batch = analysis.rules.filter(number__range=(work.payload["first"], work.payload["last"]))
    rules = list(batch.filter(verdict=Verdict.PENDING, shorter=None).only(*CLAIM_FIELDS, "card", "verdicts"))
    with _patiently():
        bench = _bench(analysis, analysis.judging_started)
        claims = [bench.claim(*rule.claim) for rule in rules]
        judgements = dict(zip(rules, bench.judge.judge(claims, analysis.calibration or {}), strict=True))
    evidence = _new_evidence(analysis, list(judgements.values()))
    by_key = {rule.pk: judgement for rule, judgement in judgements.items()}
    longer = Rule.objects.filter(shorter__in=by_key).only("shorter", "shorter_antecedent", "verdicts")
    judgements |= {rule: by_key[rule.shorter_id or 0] for rule in longer}
    with work.finishing():
        Evidence.objects.bulk_create(evidence, ignore_conflicts=True)
        _store_verdicts(judgements, analysis.method)
        _choose_leaders(analysis.rules.filter(card__in={rule.card for rule in rules}))
        row_of(analysis).update(completed=F("completed") + len(rules))
    if analysis.rule_count > BATCH_ROWS and not analysis.steps.exists():
        settle(Rule, Evidence)


@dataclass(frozen=True)
class _Bench:
    source: "Source"
    judge: Judge
    claim: "ClaimMaker"


@lru_cache(maxsize=2)
def _bench(analysis: Analysis, _round: datetime | None) -> _Bench:
    """Kept between a worker's batches, because a judge remembers the links that it has seen."""
    from literature.judging import make_judge
    from mir_web.analyses.claims import ClaimMaker, CohortRecords
    from mir_web.evidence.sources import open_source

    source = open_source(analysis.source)
    options = JudgingOptions.from_dict(analysis.judging)
    judge = make_judge(source, current_vocabulary(), options, CohortRecords(analysis))
    return _Bench(source, judge, ClaimMaker(analysis))


@contextmanager
def _patiently() -> Iterator[None]:
    """A failed look-up is never a verdict."""
    from literature.sources import SourceUnavailableError

    try:
        yield
    except SourceUnavailableError as error:
        message = f"{error} The rules stay pending, and MIR keeps trying."
        raise RetryLaterError(message, seconds=RETRY_SECONDS) from None


def _digest(key: str) -> str:
    return hashlib.blake2b(key.encode(), digest_size=16).hexdigest()


def _new_evidence(analysis: Analysis, judgements: Sequence[Judgement]) -> list[Evidence]:
    found = {_digest(each.key): each for judgement in judgements for each in judgement.evidence}
    stored = set(analysis.evidence.filter(key__in=found).values_list("key", flat=True))
    return [Evidence(analysis=analysis, key=key, data=found[key].to_dict()) for key in found.keys() - stored]


def _store_verdicts(judgements: dict[Rule, Judgement], method: str) -> None:
    """One statement run many times: `bulk_update` spends longer building its own than judging takes."""
    rows = [
        (
            judgement.verdict.value,
            judgement.reason.value,
            f"It adds nothing to a shorter rule, and takes that rule's verdict. {judgement.why}"
            if rule.shorter_antecedent
            else judgement.why,
            judgement.score,
            json.dumps([_digest(each.key) for each in judgement.evidence]),
            json.dumps(rule.verdicts | {method: judgement.verdict.value}),
            rule.pk,
        )
        for rule, judgement in judgements.items()
    ]
    with connection.cursor() as cursor:
        cursor.executemany(
            f"UPDATE {Rule._meta.db_table} SET verdict = %s, reason = %s, why = %s, score = %s,"
            " evidence_keys = %s, verdicts = %s WHERE id = %s",
            rows,
        )


def _choose_leaders(cards: QuerySet[Rule]) -> None:
    """Batches finish in any order, so each looks again at the whole of every card that it touched."""
    flagged = cards.filter(verdict__in=FLAGGED, shorter=None)
    leaders = list(flagged.values("card").annotate(first=Min("number")).values_list("first", flat=True))
    cards.filter(leads_card=True).exclude(number__in=leaders).update(leads_card=False)
    cards.filter(number__in=leaders, leads_card=False).update(leads_card=True)
