"""The patients of a study as bit vectors, with the events that each had and was expected to have."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from miner.errors import SearchTooLargeError
from miner.kernels import in_threads, thread_count
from miner.risk.baseline import Study
from miner.risk.cox import Floats
from miner.risk.expectation import fit_age_and_sex
from miner.risk.itemset_tables import Indexes, Sets
from miner.risk.kernels import FIGURES, Bits, Patients, tally_sets
from miner.transactions import Transactions
from ontology.items import Item

# The bit vectors of 1,000 common items in 16 million patients.
MAX_BYTES = 2 * 10**9
# Itemsets that a thread counts at a time.
CHUNK = 10_000


@dataclass(frozen=True, eq=False)
class Groups:
    """Itemsets, each with the patients it covers and their observed and expected events."""

    sets: Sets
    patients: Indexes
    observed: Indexes
    expected: Floats

    def __len__(self) -> int:
        return len(self.sets)

    def __getitem__(self, rows: Indexes | NDArray[np.bool_]) -> "Groups":
        return Groups(self.sets[rows], self.patients[rows], self.observed[rows], self.expected[rows])

    @property
    def ratio(self) -> Floats:
        """Observed over expected events."""
        return np.divide(self.observed, self.expected, out=np.zeros(len(self)), where=self.observed > 0)

    @property
    def mean_residual(self) -> Floats:
        return (self.observed - self.expected) / self.patients


@dataclass(frozen=True, eq=False)
class Population:
    """Only items that reach `min_patients` are kept, rarest first.

    `bits` has a row for each item and a last one of everybody, which is the row that padding selects.
    `case_bits` is the same over the patients who had the outcome.
    """

    transactions: Transactions
    items: tuple[Item, ...]
    min_patients: int
    event: NDArray[np.bool_]
    expected: Floats
    bits: Bits
    case_bits: Bits

    @classmethod
    def of(cls, study: Study, min_patients: int) -> Self:
        counts = study.transactions.item_counts
        kept = np.argsort(counts, kind="stable")[(counts < min_patients).sum() :]
        if len(kept) * len(study) > 8 * MAX_BYTES:
            raise SearchTooLargeError(f"{len(kept):,} items are common enough. Raise --min-patients.")
        numbers = np.full(len(counts), -1)
        numbers[kept] = np.arange(len(kept))
        rows, held = study.transactions.pairs()
        items = numbers[held]
        rows, items = rows[items >= 0], items[items >= 0]
        of_case, case_number = study.event[rows], np.cumsum(study.event) - 1
        names = [study.transactions.names[item] for item in kept]
        return cls(
            transactions=Transactions.from_pairs(rows, items, len(study), names),
            items=tuple(study.items[item] for item in kept),
            min_patients=min_patients,
            event=study.event,
            expected=fit_age_and_sex(study).expected,
            bits=_vectors(rows, items, len(study), len(kept)),
            case_bits=_vectors(case_number[rows[of_case]], items[of_case], study.cases, len(kept)),
        )

    def groups(self, sets: Sets) -> Groups:
        """Counts unpadded sets of one length. It is quickest when neighbours share all but the last item."""
        sets = np.require(sets, np.int32, ["C", "W"])
        tallies = np.empty((len(sets), FIGURES))
        rows = self.transactions
        patients = Patients(self.bits, rows.offsets, rows.items, self.event.astype(np.float64), self.expected)

        def count(start: int) -> None:
            part = slice(start, start + CHUNK)
            room = np.empty_like(self.bits[0]), np.zeros((len(self.items), FIGURES))
            tally_sets(sets[part], patients, *room, tallies[part])

        in_threads(count, range(0, len(sets), CHUNK), thread_count(None))
        return Groups(sets, tallies[:, 0].astype(np.int64), tallies[:, 1].astype(np.int64), tallies[:, 2])

    def covered(self, sets: Sets) -> NDArray[np.bool_]:
        """For each patient, whether they have every item of any of the sets."""
        packed = np.bitwise_or.reduce(covers(self.bits, sets)).view(np.uint8)
        return np.unpackbits(packed, count=len(self.event), bitorder="little").view(np.bool_)


def covers(bits: Bits, sets: Sets) -> Bits:
    """For each set, the bit vector of those who have every item."""
    cover = bits[sets[:, 0]]
    for column in sets.T[1:]:
        cover &= bits[column]
    return cover


def sizes(vectors: Bits) -> Indexes:
    counts: Indexes = np.bitwise_count(vectors).sum(axis=-1, dtype=np.int64)
    return counts


def _vectors(rows: Indexes, items: Indexes, n_rows: int, n_items: int) -> Bits:
    bits = np.zeros((n_items + 1, (n_rows + 63) // 64), np.uint64)
    rows, items = np.append(rows, np.arange(n_rows)), np.append(items, np.full(n_rows, n_items))
    # Each bit is set once, so adding is the same as or-ing, and far quicker in NumPy.
    np.add.at(
        bits.ravel(), items * bits.shape[1] + (rows >> 6), np.uint64(1) << (rows & 63).astype(np.uint64)
    )
    return bits
