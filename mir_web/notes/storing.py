"""Writing a cohort's new labels into its snapshot, its items and its visits. It can be done twice."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.core.files.storage import default_storage
from django.db import connection

import miner.cohort
from miner.extracts import save_snapshot
from miner.notes.labelling import is_label
from mir_web.cohorts.models import CohortItem, Visit
from mir_web.jobs.steps import ClaimLostError, Work, row_of
from mir_web.notes.models import Labelling
from ontology.release import swap_in

# Other writers wait for one batch at most.
_VISITS_AT_ONCE = 2000


def store_labels(work: Work[Labelling], contents: miner.cohort.Cohort) -> None:
    labelling = work.job
    cohort = labelling.cohort
    snapshot = io.BytesIO()
    save_snapshot(contents, snapshot)
    items = _item_rows(labelling, contents)
    # Items keep their numbers, so the visits' rows make sense at every point in between.
    with _holding_cohort(work):
        CohortItem.objects.bulk_create(
            items,
            update_conflicts=True,
            unique_fields=["cohort", "number"],
            update_fields=["visits", "patients"],
        )
        row_of(cohort).update(item_count=len(contents.items), entry_count=len(contents.transactions.items))
        swap_in(Path(default_storage.path(cohort.snapshot_name)), snapshot.getvalue())
    _rewrite_visits(work, contents)
    given = [item for item in items if item.visits and is_label(item.as_item(), labelling.name)]
    with work.finishing():
        row_of(labelling).update(items=[{"key": item.key, "visits": item.visits} for item in given])


@contextmanager
def _holding_cohort(work: Work[Labelling]) -> Iterator[None]:
    """A transaction during which the cohort cannot be deleted."""
    with work.holding():
        if not row_of(work.job.cohort).filter(hidden=False).update(hidden=False):
            raise ClaimLostError
        yield


def _item_rows(labelling: Labelling, contents: miner.cohort.Cohort) -> list[CohortItem]:
    """The labels, and any item of an interrupted labelling that reached the snapshot alone.

    They get no concept: "never" or "former" would be linked to the very thing that it denies.
    """
    visits, patients = contents.transactions.item_counts.tolist(), contents.patient_counts.tolist()
    return [
        CohortItem(
            cohort=labelling.cohort,
            number=number,
            key=item.key,
            system=item.system,
            code=item.code,
            label=item.label,
            kind=item.kind,
            visits=visits[number],
            patients=patients[number],
        )
        for number, item in enumerate(contents.items)
        if is_label(item, labelling.name) or number >= labelling.cohort.item_count
    ]


def _rewrite_visits(work: Work[Labelling], contents: miner.cohort.Cohort) -> None:
    assert contents.notes is not None
    offsets, items = contents.transactions.offsets, contents.transactions.items
    noted = contents.notes.is_not_null().arg_true().to_list()
    table = connection.ops.quote_name(Visit._meta.db_table)
    for start in range(0, len(noted), _VISITS_AT_ONCE):
        work.report("Storing the labels", start, len(noted))
        rows = [
            (
                " ".join(map(str, items[offsets[visit] : offsets[visit + 1]].tolist())),
                work.job.cohort_id,
                visit,
            )
            for visit in noted[start : start + _VISITS_AT_ONCE]
        ]
        with _holding_cohort(work), connection.cursor() as cursor:
            cursor.executemany(f"UPDATE {table} SET items = %s WHERE cohort_id = %s AND number = %s", rows)
