"""Writes a generated cohort as a long extract: one row for each diagnosis of each visit."""

import gzip
from pathlib import Path

import numpy as np
import polars as pl

from miner.cohort import Cohort

# Visits written at once, so that memory does not grow with the cohort.
BLOCK = 500_000


def write_extract(cohort: Cohort, path: Path) -> None:
    """Write CSV, gzipped when the name ends in `.gz`."""
    offsets, items = cohort.transactions.offsets, cohort.transactions.items
    codes = pl.Series("icd9_code", cohort.transactions.names)
    visits = cohort.visits.with_row_index("visit").select(
        patient_id=pl.col("patient") + 1,
        visit_id=pl.col("visit") + 1,
        visit_date=pl.col("day").cast(pl.Date),
        age=pl.col("age").floor().cast(pl.UInt8),
        sex=pl.col("sex").cast(pl.UInt32).replace_strict(dict(enumerate(cohort.sexes))),
    )
    with gzip.open(path, "wb", compresslevel=1) if path.suffix == ".gz" else path.open("wb") as file:
        for start in range(0, len(visits), BLOCK):
            bounds = offsets[start : start + BLOCK + 1]
            rows = start + np.repeat(np.arange(len(bounds) - 1), np.diff(bounds))
            table = visits[rows].with_columns(codes.gather(items[bounds[0] : bounds[-1]]))
            file.write(table.write_csv(include_header=start == 0).encode())
