"""Notes with their labels: read from a table, freed of copies, and dealt into folds."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from miner.extracts import names
from miner.extracts.containers import Scratch, find_files
from miner.extracts.formats import is_json, open_tables
from miner.extracts.mapping import Layout
from miner.extracts.names import Role
from miner.extracts.tables import Table
from miner.notes.errors import UnusableNotesError

# Labelled sets run to a few thousand notes. This much text takes some gigabytes to train on.
MAX_NOTES = 100_000
MAX_CHARACTERS = 200_000_000
# A column with more values, or longer ones, holds ids or text.
MAX_LABELS = 200
MAX_LABEL_LENGTH = 100
# Two patients may both have "Never smoked", but a longer note that comes twice is a copy.
LONGEST_STOCK_PHRASE = 200
FOLDS = 5

_LABEL_COLUMNS = ("label", "labels", "class", "category", "target")
_LISTED_COLUMNS = 12
# A header may stand under a title and a few remarks.
_HEADER_ROWS = 10
_WORDING = pl.col("text").str.to_lowercase().str.replace_all(r"\s+", " ")
_IS_LONG = pl.col("text").str.len_chars() > LONGEST_STOCK_PHRASE


@dataclass(frozen=True, eq=False)
class LabelledNotes:
    """`frame` has the texts `text`, `label` and `patient`. `left_out` counts the rows dropped, by reason."""

    frame: pl.DataFrame
    left_out: dict[str, int] = field(default_factory=dict)

    @classmethod
    def of(
        cls,
        texts: Sequence[str | None],
        labels: Sequence[str | None],
        patients: Sequence[str | None] | None = None,
    ) -> Self:
        """Without `patients`, each note is taken for a patient of its own."""
        columns = {"text": texts, "label": labels, "patient": patients or [None] * len(texts)}
        return cls(pl.DataFrame(columns, dict.fromkeys(columns, pl.String)))._tidied()

    def __len__(self) -> int:
        return len(self.frame)

    @property
    def texts(self) -> list[str]:
        return self.frame["text"].to_list()

    @property
    def labels(self) -> NDArray[np.str_]:
        return np.array(self.frame["label"].to_list())

    @property
    def patients(self) -> NDArray[np.int64]:
        """For each note, the first row of its patient."""
        first = pl.when(pl.col("patient").is_null()).then("row").otherwise(pl.min("row").over("patient"))
        return self.frame.with_row_index("row").select(first).to_series().to_numpy().astype(np.int64)

    def folds(self) -> NDArray[np.int64]:
        """Each note's fold. A patient's notes share one, and each label is spread evenly over them all."""
        firsts, patient = np.unique(self.patients, return_inverse=True)
        shuffled = np.random.default_rng(0).permutation(len(firsts))
        dealt = shuffled[np.argsort(self.labels[firsts[shuffled]], kind="stable")]
        return np.asarray(np.argsort(dealt)[patient] % FOLDS)

    def take(self, rows: NDArray[np.bool_]) -> Self:
        return type(self)(self.frame.filter(rows))

    def apart_from(self, training: "LabelledNotes") -> Self:
        """Test notes, less those that the training notes hold too, with their labels spelled as there."""
        seen = _IS_LONG & _WORDING.is_in(training.frame.select(_WORDING).to_series().implode())
        fresh = self._without(seen, "also among the training notes")
        labels = pl.concat([training.frame, fresh.frame]).select(_first_spelling()).tail(len(fresh))
        return replace(fresh, frame=fresh.frame.with_columns(labels))

    def _tidied(self) -> Self:
        cells = pl.all().str.replace_all("\0", " ", literal=True).str.strip_chars().replace("", None)
        frame = self.frame.select(cells).filter(pl.any_horizontal(pl.all().is_not_null()))
        frame = frame.with_columns(pl.col("label").str.replace_all(r"\s+", " "))
        is_copy = _IS_LONG & ~_WORDING.is_first_distinct()
        return (
            replace(self, frame=frame.with_columns(_first_spelling()))
            ._without(pl.col("text").is_null(), "no text")
            ._without(pl.col("label").is_null(), "no label")
            ._without(is_copy & (pl.col("label") == pl.first("label").over(_WORDING)), "a copy")
            ._without(is_copy, "a copy under another label; the first label stands")
        )

    def _without(self, unwanted: pl.Expr, reason: str) -> Self:
        kept = self.frame.filter(~unwanted)
        dropped = {reason: len(self) - len(kept)} if len(kept) < len(self) else {}
        return type(self)(kept, self.left_out | dropped)


def _first_spelling() -> pl.Expr:
    return pl.first("label").over(pl.col("label").str.to_lowercase())


def read_labelled(
    path: Path, *, text: str = "", label: str = "", patient: str = "", scratch: Path | None = None
) -> LabelledNotes:
    """Read any table that an extract can be. A column that is not named is recognised by its name."""
    with Scratch(scratch) as unpacked:
        files = find_files([path], unpacked)
        if is_json(files[0]):
            raise UnusableNotesError(f"{files[0].name} is JSON. Save the notes as CSV, xlsx or Parquet.")
        table, columns = _table_of_notes(open_tables(files, Layout.NOTES), text, label, patient)
        with table.reading() as rows:
            cells = {new: pl.nth(table.columns.index(old)) for new, old in columns.items()}
            size = rows.select(
                notes=cells["text"].count(), characters=cells["text"].str.len_bytes().cast(int).sum()
            )
            notes, characters = size.collect(engine="streaming").row(0)
        if notes > MAX_NOTES or characters > MAX_CHARACTERS:
            raise UnusableNotesError(
                f"{table.name} is over the limit of {MAX_NOTES:,} notes or {MAX_CHARACTERS // 10**6} MB of "
                "text. Train on a sample."
            )
        found = LabelledNotes.of(*(column.to_list() for column in table.load(columns)))
    _check_labels(found, table.name, columns["label"])
    return found


def _table_of_notes(tables: list[Table], text: str, label: str, patient: str) -> tuple[Table, dict[str, str]]:
    usable, faults = [], []
    for table in (_headed_by(each, label or "label") for each in tables):
        try:
            usable.append((table, _columns(table, text, label, patient)))
        except UnusableNotesError as fault:
            faults.append(fault)
    if len(usable) > 1:
        first, second, *_ = (table.name for table, _ in usable)
        raise UnusableNotesError(f"Both {first} and {second} hold labelled notes. Give one table.")
    if not usable:
        raise faults[0]
    return usable[0]


def _headed_by(table: Table, column: str) -> Table:
    """Where every cell is text, a header looks like any row. The one that names a wanted column is it."""
    rows = [table.columns, *table.head[:_HEADER_ROWS]]
    place = next((at for at, row in enumerate(rows) if names.squash(column) in map(names.squash, row)), 0)
    return replace(table, columns=tuple(rows[place]), scan=lambda: table.scan().slice(place))


def _columns(table: Table, text: str, label: str, patient: str) -> dict[str, str]:
    found = {
        "text": table.find(text) if text else table.find("text") or _named_as(Role.NOTES, table),
        "label": next(filter(None, map(table.find, [label] if label else _LABEL_COLUMNS)), None),
        "patient": table.find(patient) if patient else _named_as(Role.PATIENT, table),
    }
    for role, asked in (("text", text or "text"), ("label", label or "label"), ("patient", patient)):
        if asked and not found[role]:
            listed = ", ".join(column[:40] for column in table.columns[:_LISTED_COLUMNS])
            raise UnusableNotesError(
                f"{table.name} has no column “{asked}”. Name the {role} column (--{role}) among: {listed}."
            )
    if found["text"] == found["label"]:
        raise UnusableNotesError("The text and the label must be two different columns.")
    return {role: column for role, column in found.items() if column}


def _named_as(role: Role, table: Table) -> str | None:
    ranks = {column: rank for column in table.columns if (rank := names.rank(role, column)) is not None}
    best = [column for column, rank in ranks.items() if rank == min(ranks.values())]
    # Of `summary` and `report`, only the user knows which is the note.
    return best[0] if best and (len(best) == 1 or role is Role.PATIENT) else None


def _check_labels(notes: LabelledNotes, name: str, column: str) -> None:
    labels = notes.frame["label"].unique().to_list()
    if not labels:
        raise UnusableNotesError(f"No row of {name} has both a text and a label.")
    if len(labels) > MAX_LABELS or max(map(len, labels)) > MAX_LABEL_LENGTH:
        raise UnusableNotesError(
            f"Column “{column}” of {name} does not look like labels: there may be {MAX_LABELS} different "
            f"ones, of {MAX_LABEL_LENGTH} characters at most."
        )
