"""A cohort: the patients, visits and items of one extract, in columns."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import numpy.typing as npt
import polars as pl

from miner.transactions import Transactions
from ontology.items import Item

VISIT_SCHEMA = pl.Schema({"patient": pl.UInt32, "age": pl.Float32, "sex": pl.UInt8, "day": pl.Int32})
PATIENT_SCHEMA = pl.Schema({"birth_day": pl.Int32, "sex": pl.UInt8, "end_day": pl.Int32})
# `terms` is the whole of a document's indexing, as `descriptor/subheading` codes with tabs between.
DOCUMENT_SCHEMA = pl.Schema(
    {"id": pl.String, "pmid": pl.Int64, "year": pl.Int16, "title": pl.String, "terms": pl.String}
)
MEASUREMENT_SCHEMA = pl.Schema(
    {"patient": pl.UInt32, "day": pl.Int32, "name": pl.String, "value": pl.Float64}
)


@dataclass(frozen=True, eq=False)
class Cohort:
    """What an extract says. Whatever it does not say is null.

    Row `i` of `visits` describes transaction `i`, and `items[j].key` is `transactions.names[j]`.
    `visits.patient` is a row of `patients`; with no patient ids, each visit is a patient. Ages are years,
    and `sex` indexes `sexes`. Days count from 1970-01-01 when `calendar` is set, and else from each
    patient's own day 0. `end_day` is the end of follow-up.
    """

    transactions: Transactions
    items: tuple[Item, ...]
    visits: pl.DataFrame
    patients: pl.DataFrame
    sexes: tuple[str, ...] = ()
    calendar: bool = True
    measurements: pl.DataFrame = field(default_factory=MEASUREMENT_SCHEMA.to_frame)
    # Groups of items (indexes) that stem from one source code, among which no rule is made.
    same_source: tuple[tuple[int, ...], ...] = ()
    # Each visit's note text, where the owner chose to keep it.
    notes: pl.Series | None = None
    # Set where the visits are citations, row for row. No patient is then involved.
    documents: pl.DataFrame | None = None
    # The extract's own ids, row for row. They are hashed before storage and never enter a snapshot.
    patient_ids: pl.Series | None = None
    visit_ids: pl.Series | None = None

    @cached_property
    def patient_count(self) -> int:
        """Those with a visit, or everyone where all are followed from their own day 0."""
        if not self.calendar:
            return len(self.patients)
        return int(np.count_nonzero(np.bincount(self.visits["patient"].to_numpy())))

    @cached_property
    def patient_counts(self) -> npt.NDArray[np.int64]:
        """The number of distinct patients who have each item."""
        patients = self.visits["patient"].to_numpy()
        if (patients[1:] > patients[:-1]).all():
            return self.transactions.item_counts
        rows = np.repeat(patients, self.transactions.lengths)
        merged = Transactions.from_pairs(
            rows, self.transactions.items, len(self.patients), self.transactions.names
        )
        return merged.item_counts
