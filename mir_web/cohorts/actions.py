"""Everything that changes a cohort, but for who shares it. Pages, endpoints and commands all come here."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import AbstractContextManager
from datetime import timedelta
from typing import TYPE_CHECKING, Any

from django.db import transaction
from django.utils import timezone

from literature.pairs import require_concept
from mir_web.accounts import audit
from mir_web.cohorts import steps, uploads
from mir_web.cohorts.erasing import erase_cohort
from mir_web.cohorts.models import MAX_NAME_LENGTH, Cohort, CohortItem
from mir_web.cohorts.sharing import adopt_ownerless
from mir_web.cohorts.signals import item_relinked
from mir_web.files import erase_folder
from mir_web.home import current_vocabulary
from mir_web.jobs.models import Status
from mir_web.jobs.steps import enqueue, row_of
from ontology.errors import MirError

if TYPE_CHECKING:
    from django.contrib.auth.models import User
    from django.core.files import File

    import miner.cohort
    from miner.extracts.mapping import Mapping
    from miner.extracts.report import Report

# By then a worker that was still writing to a deleted cohort has noticed.
LAST_SWEEP_AFTER = timedelta(minutes=10)
# A combination code needs two or three, and each costs look-ups.
MAX_CONCEPTS = 8


class NotUnderPreviewError(MirError):
    """Only a reading that waits for its owner can be corrected or confirmed."""


class InvalidConceptsError(MirError):
    field = "concepts"


class _Unsupervised:
    def report(self, stage: str, completed: int = 0, total: int = 0) -> None:
        pass

    def holding(self) -> AbstractContextManager[None]:
        return transaction.atomic()


@transaction.atomic
def _begin(*, name: str, **fields: Any) -> Cohort:
    """A hidden cohort, which is swept away unless its maker lives to reveal it."""
    cohort = Cohort.objects.create(name=name[:MAX_NAME_LENGTH], hidden=True, **fields)
    steps.plan_sweep(cohort)
    return cohort


def store_cohort(
    *,
    cohort: miner.cohort.Cohort,
    name: str,
    owner: User | None,
    report: Report | None = None,
    synthetic: bool = False,
) -> Cohort:
    """Store a cohort here and now. With no owner it goes to the first account, whenever that is made."""
    from mir_web.cohorts.storing import lasting_report, write_contents

    stored = _begin(name=name, owner=owner, synthetic=synthetic, report=lasting_report(report))
    try:
        fields = write_contents(stored, cohort, _Unsupervised())
    except BaseException:
        erase_cohort(stored)
        raise
    with transaction.atomic():
        row_of(stored).update(**fields, hidden=False, status=Status.DONE, finished=timezone.now())
        steps.call_off_sweep(stored)
        adopt_ownerless()
        stored.refresh_from_db()
        audit.record(user=None, action="upload", cohort=stored)
    return stored


def upload_cohort(
    *,
    files: Sequence[File[Any]],
    owner: User,
    name: str = "",
    mapping: Mapping | None = None,
    preview: bool = False,
) -> Cohort:
    """Hand the files to a worker. With `preview`, the reading then waits for `confirm_reading`."""
    names = [uploads.name_of(file) for file in files]
    size = sum(file.size for file in files)
    cohort = _begin(
        # Several files may be named one for each patient, so none of them names the cohort.
        name=name or (names[0] if len(names) == 1 else f"Extract of {timezone.now():%Y-%m-%d %H:%M}"),
        owner=owner,
        file_names=names,
        corrections=mapping.to_dict() if mapping else {},
        confirmed=not preview,
    )
    try:
        uploads.save_files(cohort, files)
    except BaseException:
        erase_cohort(cohort)
        raise
    with transaction.atomic():
        row_of(cohort).update(hidden=False)
        audit.record(user=owner, action="upload", cohort=cohort, files=len(files), bytes=size)
        enqueue(steps.read_upload, cohort)
    cohort.refresh_from_db()
    return cohort


@transaction.atomic
def correct_reading(*, cohort: Cohort, mapping: Mapping) -> None:
    """Read the files again, with `mapping` in place of any earlier corrections."""
    idle = row_of(cohort).filter(confirmed=False, hidden=False, status__in=(Status.WAITING, Status.FAILED))
    if not idle.update(
        corrections=mapping.to_dict(), questions=[], report={}, stage="", completed=0, total=0
    ):
        raise NotUnderPreviewError(
            "The files are still being read."
            if cohort.active
            else "The files were deleted once read. Upload them again to read them another way."
        )
    cohort.steps.delete()
    enqueue(steps.read_upload, cohort)
    steps.plan_sweep(cohort)
    cohort.refresh_from_db()


def confirm_reading(*, cohort: Cohort) -> None:
    """Accept the preview, and delete the uploaded files."""
    if cohort.status == Status.DONE:
        return
    previewed = row_of(cohort).filter(hidden=False, status=Status.WAITING, questions=[])
    if not previewed.update(confirmed=True, status=Status.DONE, tables=[], finished=timezone.now()):
        raise NotUnderPreviewError("There is no finished reading to confirm.")
    erase_folder(cohort.upload_folder)
    steps.call_off_sweep(cohort)
    cohort.refresh_from_db()


def rename_cohort(*, cohort: Cohort, name: str) -> None:
    cohort.name = name
    cohort.save(update_fields=["name"])


def delete_cohort(*, cohort: Cohort, user: User | None) -> None:
    """Remove the cohort's rows and files, with its analyses and their reviews."""
    with transaction.atomic():
        if not row_of(cohort).filter(hidden=False).update(hidden=True):
            return
        cohort.steps.delete()
        steps.plan_sweep(cohort, after=LAST_SWEEP_AFTER)
        audit.record(user=user, action="delete", cohort=cohort)
    erase_cohort(cohort)


def relink_item(*, item: CohortItem, concepts: Sequence[str], user: User) -> None:
    """Give an item these concepts, by id or name, or none. The rules that hold it are judged again."""
    if item.cohort.status != Status.DONE:
        raise InvalidConceptsError("Confirm the reading before you correct its concepts.")
    if len(concepts) > MAX_CONCEPTS:
        raise InvalidConceptsError(f"An item may have {MAX_CONCEPTS} concepts at most.")
    vocabulary = current_vocabulary()
    found = [require_concept(vocabulary, text) for text in concepts]
    before, item.concepts = item.concepts, list(dict.fromkeys(found))
    item.linked_by, item.confidence = CohortItem.BY_HAND, 1
    with transaction.atomic():
        item.save(update_fields=["concepts", "linked_by", "confidence"])
        if item.concepts != before:
            audit.record(user=user, action="relink", cohort=item.cohort, item=item.number)
            item_relinked.send(Cohort, cohort=item.cohort, key=item.key)
