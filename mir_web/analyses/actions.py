"""Everything that changes an analysis. Pages, the API and commands check access, and call these."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from django.db import transaction
from django.db.models import QuerySet

from literature.options import JudgingOptions
from miner.extracts.scope import Selection
from miner.options import MiningOptions
from mir_web.accounts import audit
from mir_web.analyses.items import known_concepts, set_concepts
from mir_web.analyses.judging import start_judging
from mir_web.analyses.models import Analysis, AnalysisItem, Rule, Verdict
from mir_web.analyses.steps import mine
from mir_web.cohorts.models import Cohort
from mir_web.evidence.sources import choose_source
from mir_web.home import current_vocabulary
from mir_web.indexing.shares import classify
from mir_web.jobs import control
from mir_web.jobs.models import Status
from mir_web.jobs.steps import StepFunction, enqueue, row_of
from ontology.errors import MirError

if TYPE_CHECKING:
    from django.contrib.auth.models import User


class WrongStateError(MirError):
    """The analysis or its cohort is not at a point where this can be done."""


def start_analysis(
    *, cohort: Cohort, author: User | None, options: Mapping[str, Any], name: str = "", blinded: bool = False
) -> Analysis:
    """`options` has the flags of `mir analyze`, with underscores. Absent or null means the default."""
    mining = MiningOptions.from_dict(options).to_dict()
    analysis = Analysis(cohort=cohort, author=author, name=name, blinded=blinded, mining=mining)
    return launch(analysis, first_step=mine, options=options)


def launch(analysis: Analysis, *, first_step: StepFunction[Analysis], options: Mapping[str, Any]) -> Analysis:
    """Save an analysis of any kind, with the selection, source and method in `options`, and queue it."""
    if not (analysis.cohort.active or analysis.cohort.status == Status.DONE):
        raise WrongStateError("This cohort has not been read, so it cannot be analysed yet.")
    analysis.selection = Selection.from_dict(options).to_dict()
    analysis.judging = JudgingOptions.from_dict(options).to_dict()
    analysis.source = choose_source(options.get("source"))
    with transaction.atomic():
        analysis.save()
        enqueue(first_step, analysis)
    return analysis


def cancel_analysis(*, analysis: Analysis) -> None:
    if not control.stop(analysis):
        raise WrongStateError("Only a queued or running analysis can be cancelled.")


def resume_analysis(*, analysis: Analysis) -> None:
    if not control.resume(analysis):
        raise WrongStateError("Only a cancelled or failed analysis can be resumed.")


def rejudge_analysis(*, analysis: Analysis, options: Mapping[str, Any]) -> None:
    """Judge the same rules again. The source and settings that `options` leaves out stay as they were."""
    if not analysis.mined:
        raise WrongStateError("This analysis has no rules to judge yet.")
    judging = JudgingOptions.from_dict({**analysis.judging, **options})
    source = choose_source(options.get("source") or analysis.source)
    with transaction.atomic():
        row_of(analysis).update(judging=judging.to_dict(), source=source, source_size=None, calibration=None)
        _reopen(analysis.rules.all())
        _reclassify(analysis, analysis.rules.all())
        analysis.evidence.all().delete()
        start_judging(analysis)
    analysis.refresh_from_db()


def edit_analysis(*, analysis: Analysis, name: str | None = None, blinded: bool | None = None) -> None:
    given = {"name": name, "blinded": blinded}
    row_of(analysis).update(**{field: value for field, value in given.items() if value is not None})
    analysis.refresh_from_db()


@transaction.atomic
def delete_analysis(*, analysis: Analysis, user: User) -> None:
    audit.record(user=user, action="delete_analysis", cohort=analysis.cohort, analysis=analysis.pk)
    analysis.steps.delete()
    analysis.delete()


def follow_relinked_item(*, cohort: Cohort, key: str, **_: object) -> None:
    """A researcher has corrected an item's concepts, so the rules that hold it are judged again."""
    corrected = cohort.items.get(key=key)
    for item in AnalysisItem.objects.filter(analysis__cohort=cohort, system=corrected.system, key=key):
        set_concepts(item, corrected.concepts)
        with transaction.atomic():
            analysis = row_of(item.analysis).select_for_update(no_key=True).get()
            item.save()
            touched = Rule.objects.filter(ruleitem__item=item).values("pk")
            _reopen(analysis.rules.filter(pk__in=touched, shorter=None))
            _reclassify(analysis, analysis.rules.filter(pk__in=touched))
            start_judging(analysis)
            if analysis.status in (Status.CANCELLED, Status.FAILED):
                control.stop(analysis, status=Status(analysis.status), message=analysis.message)


def _reclassify(analysis: Analysis, rules: QuerySet[Rule]) -> None:
    """An item's concepts have changed, or the vocabulary may have."""
    concepts = {key: known_concepts(ids) for key, ids in analysis.items.values_list("key", "concepts")}
    found = list(rules.values_list("pk", "kinship", "antecedent", "consequent"))
    classes = classify(current_vocabulary(), (each[2:] for each in found), concepts)
    changed = [
        Rule(pk=pk, kinship=new or "")
        for (pk, old, *_), new in zip(found, classes, strict=True)
        if old != (new or "")
    ]
    Rule.objects.bulk_update(changed, ["kinship"], batch_size=500)


def _reopen(rules: QuerySet[Rule]) -> None:
    """These rules, and those that take their verdicts, are pending again. Reviews stay."""
    blank: dict[str, Any] = {"reason": "", "why": "", "score": None, "evidence_keys": [], "leads_card": False}
    Rule.objects.filter(shorter__in=rules).update(verdict=Verdict.PENDING, **blank)
    rules.update(verdict=Verdict.PENDING, **blank)
