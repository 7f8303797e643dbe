"""A cohort as one columnar file, from which mining starts. It holds no patient or visit ids.

The file is a zip of `cohort.json` and Parquet tables of entries, visits, patients and measurements,
with one of documents where the visits are citations.
"""

import io
import json
import zipfile
from dataclasses import astuple
from typing import IO

import numpy as np
import polars as pl

from miner.cohort import VISIT_SCHEMA, Cohort
from miner.extracts.errors import UnreadableSnapshotError
from miner.transactions import Transactions
from ontology.items import Item, Kind, System

VERSION = 1
_ABOUT = "cohort.json"
_DOCUMENTS = "documents.parquet"
_TABLES = ("entries", "visits", "patients", "measurements")


def save_snapshot(cohort: Cohort, file: IO[bytes]) -> None:
    about = {
        "version": VERSION,
        "items": [astuple(item) for item in cohort.items],
        "sexes": cohort.sexes,
        "calendar": cohort.calendar,
        "same_source": cohort.same_source,
    }
    visits = cohort.visits.with_columns(length=pl.Series(cohort.transactions.lengths, dtype=pl.UInt32))
    if cohort.notes is not None:
        visits = visits.with_columns(notes=cohort.notes)
    frames = (pl.DataFrame({"item": cohort.transactions.items}), visits, cohort.patients, cohort.measurements)
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(_ABOUT, json.dumps(about))
        for name, frame in zip(_TABLES, frames, strict=True):
            archive.writestr(f"{name}.parquet", _packed(frame))
        if cohort.documents is not None:
            archive.writestr(_DOCUMENTS, _packed(cohort.documents))


def _packed(frame: pl.DataFrame) -> memoryview:
    table = io.BytesIO()
    frame.write_parquet(table, compression="lz4", statistics=False)
    return table.getbuffer()


def load_snapshot(file: IO[bytes]) -> Cohort:
    try:
        with zipfile.ZipFile(file) as archive:
            about = json.loads(archive.read(_ABOUT))
            if about["version"] > VERSION:
                raise UnreadableSnapshotError(
                    "This cohort was stored by a later release of MIR. Upgrade to open it."
                )
            entries, visits, patients, measurements = (
                pl.read_parquet(archive.read(f"{name}.parquet")).rechunk() for name in _TABLES
            )
            documents = (
                pl.read_parquet(archive.read(_DOCUMENTS)) if _DOCUMENTS in archive.namelist() else None
            )
    except (zipfile.BadZipFile, KeyError, ValueError, pl.exceptions.PolarsError):
        raise UnreadableSnapshotError("The cohort's snapshot is damaged. Upload the extract again.") from None
    items = tuple(
        Item(key, System(system), code, label, Kind(kind))
        for key, system, code, label, kind in about["items"]
    )
    offsets = np.append(0, np.cumsum(visits["length"].to_numpy(), dtype=np.int64))
    return Cohort(
        transactions=Transactions(offsets, entries["item"].to_numpy(), tuple(item.key for item in items)),
        items=items,
        visits=visits.select(VISIT_SCHEMA.names()),
        patients=patients,
        sexes=tuple(about["sexes"]),
        calendar=about["calendar"],
        measurements=measurements,
        same_source=tuple(map(tuple, about["same_source"])),
        notes=visits.get_column("notes", default=None),
        documents=documents,
    )
