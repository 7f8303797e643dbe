"""Writing what an extract says: the snapshot, the linked items, the patients and the visits."""

import json
from contextlib import AbstractContextManager
from itertools import pairwise
from tempfile import TemporaryFile
from typing import Any, Protocol

import numpy as np
import polars as pl
from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage

import miner.cohort
from miner.extracts import save_snapshot
from miner.extracts.report import Report
from mir_web.bulk import BATCH_ROWS, insert_rows
from mir_web.cohorts.models import Cohort, CohortItem, Patient, Visit
from mir_web.cohorts.pseudonyms import pseudonyms
from mir_web.home import current_vocabulary
from ontology.linker import linker_for


class Supervisor(Protocol):
    """A job's `Work`. Either method may raise, to stop the writing."""

    def report(self, stage: str, completed: int = 0, total: int = 0) -> None: ...

    def holding(self) -> AbstractContextManager[None]: ...


def write_contents(cohort: Cohort, contents: miner.cohort.Cohort, work: Supervisor) -> dict[str, Any]:
    """Store `contents` in an empty cohort. Returns the fields to set on it once all is written."""
    work.report("Linking items to MeSH")
    _write_items(cohort, contents, work)
    _write_snapshot(cohort, contents)
    total = len(contents.patients) + len(contents.visits)
    for start in range(0, len(contents.patients), BATCH_ROWS):
        work.report("Storing patients", start, total)
        insert_rows(Patient, _patient_rows(cohort, contents, start), work.holding)
    for start in range(0, len(contents.visits), BATCH_ROWS):
        work.report("Storing visits", len(contents.patients) + start, total)
        insert_rows(Visit, _visit_rows(cohort, contents, start), work.holding)
    return {
        "patient_count": contents.patient_count,
        "visit_count": len(contents.visits),
        "item_count": len(contents.items),
        "entry_count": len(contents.transactions.items),
        "sexes": list(contents.sexes),
        "calendar": contents.calendar,
        "has_notes": contents.notes is not None,
    }


def lasting_report(report: Report | None) -> dict[str, Any]:
    """A reading's report as JSON, without its sample visits."""
    fields = report.to_dict() if report else {}
    return {name: value for name, value in fields.items() if name != "samples"}


def _write_snapshot(cohort: Cohort, contents: miner.cohort.Cohort) -> None:
    with TemporaryFile(dir=settings.FILE_UPLOAD_TEMP_DIR) as file:
        save_snapshot(contents, file)
        default_storage.save(cohort.snapshot_name, File(file))


def _write_items(cohort: Cohort, contents: miner.cohort.Cohort, work: Supervisor) -> None:
    linkings = linker_for(current_vocabulary()).link_items(contents.items)
    texts = {
        name: [str(getattr(item, name)) for item in contents.items]
        for name in ("key", "system", "code", "label", "kind")
    }
    frame = pl.DataFrame(
        {
            **texts,
            "visits": contents.transactions.item_counts,
            "patients": contents.patient_counts,
            "concepts": [json.dumps(linking.concepts) for linking in linkings],
            "linked_by": [str(linking.how) if linking.concepts else "" for linking in linkings],
            "confidence": [float(linking.confidence) for linking in linkings],
        }
    )
    for start in range(0, len(frame), BATCH_ROWS):
        insert_rows(CohortItem, _numbered(cohort, frame, start), work.holding)


def _numbered(cohort: Cohort, frame: pl.DataFrame, start: int, ids: pl.Series | None = None) -> pl.DataFrame:
    """The batch of `frame` that begins at `start`, with its keys and the hashes of its ids."""
    batch = frame.slice(start, BATCH_ROWS).with_row_index("number", start)
    batch = batch.with_columns(cohort_id=pl.lit(cohort.pk, pl.Int64))
    if ids is None:
        return batch
    hashes = pseudonyms(cohort, ids.slice(start, BATCH_ROWS).cast(pl.String).to_list())
    return batch.with_columns(pseudonym=pl.Series(hashes, dtype=pl.Int64))


def _patient_rows(cohort: Cohort, contents: miner.cohort.Cohort, start: int) -> pl.DataFrame:
    return _numbered(
        cohort, contents.patients.select("birth_day", "sex", "end_day"), start, contents.patient_ids
    )


def _visit_rows(cohort: Cohort, contents: miner.cohort.Cohort, start: int) -> pl.DataFrame:
    visits = contents.visits.select("age", "sex", "day", patient_number="patient")
    offsets = contents.transactions.offsets[start : start + BATCH_ROWS + 1]
    numbers = pl.Series(contents.transactions.items[offsets[0] : offsets[-1]]).cast(pl.String) + " "
    # All the batch's items as one text, cut where each visit ends.
    text = numbers.str.join("").item()
    ends = np.append(0, numbers.str.len_bytes().cum_sum().to_numpy())[offsets - offsets[0]].tolist()
    items = pl.Series([text[first:last] for first, last in pairwise(ends)], dtype=pl.String)
    return _numbered(cohort, visits, start, contents.visit_ids).with_columns(
        items=items.str.strip_chars_end()
    )
