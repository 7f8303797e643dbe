"""How an extract was read, for the user to check."""

from collections import Counter
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np
import numpy.typing as npt

from miner.cohort import Cohort
from miner.extracts.mapping import Layout
from miner.extracts.tables import Table

_LISTED_ROWS = 5
_SAMPLE_VISITS = 5
_SAMPLE_ITEMS = 30


@dataclass(frozen=True)
class Skipped:
    """Rows or cells that gave no item. `rows` are the first few, numbered as a spreadsheet would."""

    reason: str
    count: int
    table: str
    rows: list[int]


@dataclass
class Tally:
    """Gathers what the report will say while the extract is read."""

    rows: int = 0
    missing: int = 0
    skipped: list[Skipped] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)

    def skip(self, reason: str, table: Table, rows: npt.NDArray[Any]) -> None:
        if len(rows):
            first = np.unique(rows)[:_LISTED_ROWS] + table.first_row
            self.skipped.append(Skipped(reason, len(rows), table.name, first.tolist()))

    def remark(self, text: str) -> None:
        if text not in self.remarks:
            self.remarks.append(text)


@dataclass(frozen=True)
class Report:
    """`entries` are distinct pairs of a visit and an item, and `labelled` is the share of them with a name.

    `samples` describe real visits, so they are for those who may see the extract itself.
    """

    layout: str
    tables: list[str]
    rows: int
    patients: int
    patients_without_visits: int
    visits: int
    items: int
    entries: int
    skipped: int
    skipped_reasons: list[Skipped]
    missing: int
    labelled: float
    systems: dict[str, int]
    measurements: list[str]
    remarks: list[str]
    samples: list[dict[str, Any]]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def report_on(cohort: Cohort, layout: Layout, tables: list[str], tally: Tally) -> Report:
    return Report(
        layout=layout.value,
        tables=tables,
        rows=tally.rows,
        skipped=sum(each.count for each in tally.skipped),
        skipped_reasons=tally.skipped,
        missing=tally.missing,
        remarks=tally.remarks,
        **counts_of(cohort),
    )


def counts_of(cohort: Cohort) -> dict[str, Any]:
    """The fields of a report that describe the cohort, and not the files."""
    held = [
        (item, count)
        for item, count in zip(cohort.items, cohort.transactions.item_counts.tolist(), strict=True)
        if count
    ]
    systems: Counter[str] = Counter()
    for item, count in held:
        systems[item.system.value] += count
    return {
        "patients": cohort.patient_count,
        "patients_without_visits": len(cohort.patients) - cohort.patient_count,
        "visits": len(cohort.transactions),
        "items": len(held),
        "entries": systems.total(),
        "labelled": round(sum(count for item, count in held if item.label) / max(systems.total(), 1), 4),
        "systems": dict(systems.most_common()),
        "measurements": cohort.measurements["name"].unique().sort().to_list(),
        "samples": _samples(cohort),
    }


def _samples(cohort: Cohort) -> list[dict[str, Any]]:
    transactions = cohort.transactions
    samples = []
    for row in np.flatnonzero(transactions.lengths)[:_SAMPLE_VISITS].tolist():
        visit = cohort.visits.row(row, named=True)
        held = transactions.items[transactions.offsets[row] : transactions.offsets[row + 1]][:_SAMPLE_ITEMS]
        samples.append(
            {
                "age": None if visit["age"] is None else round(visit["age"], 1),
                "sex": None if visit["sex"] is None else cohort.sexes[visit["sex"]],
                "items": [
                    {"key": cohort.items[each].key, "label": cohort.items[each].label} for each in held
                ],
            }
        )
    return samples
