"""Turns the cells of code, flag and attribute columns into items."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import numpy.typing as npt
import polars as pl

from miner.extracts import arrays, cells, names, revisions, systems, tokens
from miner.extracts.arrays import Indexes
from miner.extracts.catalogue import Catalogue, plain_text
from miner.extracts.errors import AmbiguousExtractError, Question
from miner.extracts.mapping import NO_COLUMN, Mapping
from miner.extracts.names import Role
from miner.extracts.plan import Dictionary, Form, Part
from miner.extracts.report import Tally
from miner.extracts.revisions import LOCAL, SYSTEMS, UNSETTLED, Choices
from miner.extracts.scanning import NO_ANSWER, Cells, Scan
from miner.extracts.tokens import Tokens
from ontology import codes
from ontology.items import Kind, System

# What a cell gives in place of an item's number.
_BLANK, _MISSING, _DAMAGED, _PLACEHOLDER, _OTHER_KIND, _UNCLEAR, _HEADER = range(-7, 0)
_REASONS = {
    _DAMAGED: "code damaged by a spreadsheet (as in 1.24171E+14)",
    _PLACEHOLDER: "not a diagnosis (such as ZZZ1 or V99)",
    _OTHER_KIND: "code of a procedure, drug or test",
    _UNCLEAR: "neither yes nor no",
    _HEADER: "column names repeated",
}
# How the NCHS surveys and HCUP say "no diagnosis", "left unseen" or "illegible".
_PLACEHOLDERS = re.compile(r"ZZZ.*|0+|0+\.0+|nodx|invl|incn", re.IGNORECASE)
# Enough of a column's cells to tell its code system.
_CELLS_JUDGED = 1000
_LABELS_COMPARED = 50


@dataclass(frozen=True)
class Entries:
    """Row `rows[k]` holds item `items[k]`. `filled` rows have a cell that is written but gave none."""

    rows: Indexes
    items: Indexes
    filled: Indexes


@dataclass
class Coder:
    """Codes one group of columns. `visits` and `days` describe each run of the scan."""

    part: Part
    scan: Scan
    cells: Cells
    visits: Indexes
    days: pl.Series
    dictionaries: Sequence[Dictionary]
    mapping: Mapping
    catalogue: Catalogue
    tally: Tally

    def entries(self) -> Entries:
        listed = self._tokens
        choices = self._choices()
        if self._are_icd:
            listed = revisions.without_second_coding(listed, choices)
        size = len(self.cells.texts)
        rows, parts = arrays.expand(self.cells.rows, self.cells.values, listed.owners, listed.parts, size)
        if self._versions is None and UNSETTLED not in choices[listed.weights > 0]:
            numbers = [self._item(token, choice) for token, choice in enumerate(choices.tolist())]
            items = np.array(numbers, np.int32)[parts]
        else:
            pairs = parts * len(SYSTEMS) + self._entry_choices(rows, parts, choices)
            table = arrays.occurrences(pairs, len(choices) * len(SYSTEMS)).astype(np.int32)
            for pair in np.flatnonzero(table).tolist():
                table[pair] = self._item(*divmod(pair, len(SYSTEMS)))
            items = table[pairs]
        if (is_other := self._is_of_other_kind()) is not None:
            items[is_other[self.scan.run_of_row[rows]]] = _OTHER_KIND
        if items.min(initial=0) >= 0:
            return Entries(rows, items, rows[:0])
        lost = items < 0
        lost_rows, causes = rows[lost], items[lost]
        for cause, reason in _REASONS.items():
            self.tally.skip(reason, self.part.table, lost_rows[causes == cause])
        if self.cells.group.form is Form.CODES and self.part.row_is_visit:
            self.tally.missing += int((causes == _MISSING).sum())
        counted = (causes != _BLANK) & (causes != _HEADER) if self.part.row_is_visit else causes > _MISSING
        return Entries(rows[~lost], items[~lost], lost_rows[counted])

    @property
    def _column(self) -> str:
        return self.cells.group.columns[0]

    @property
    def _is_condition(self) -> bool:
        return self.cells.group.kind is Kind.CONDITION

    @cached_property
    def _texts(self) -> pl.Series:
        """The distinct cells, with a dictionary's own ids replaced by its codes."""
        texts = self.cells.texts
        if names.item_kind(self._column) or names.rank(Role.ANY_CODE, self._column) is not None:
            texts = cells.without_thousands(texts)
        for each in self.dictionaries:
            if each.code and names.squash(each.key) == names.squash(self._column):
                texts = texts.replace(_lookup(each, each.key, each.code))
        return texts

    @cached_property
    def _counts(self) -> Indexes:
        return arrays.occurrences(self.cells.values, len(self.cells.texts))

    @cached_property
    def _system(self) -> System | None:
        """The whole column's system, if a standard one. Either ICD revision stands for both."""
        if not self._is_condition or self.cells.group.form is Form.ATTRIBUTES:
            return None
        if self.mapping.system and self.cells.group.form is Form.CODES:
            return self.mapping.system
        commonest = self._texts.to_frame("text").with_columns(count=self._counts)
        commonest = commonest.top_k(_CELLS_JUDGED, by=["count", "text"])
        cleaned = (
            (cells.written_out(plain_text(text).strip('"')), count) for text, count in commonest.iter_rows()
        )
        written = systems.words_of(
            {text: count for text, count in cleaned if text and not cells.is_missing(text)}
        )
        words = {word: count for word, count in written.items() if not _PLACEHOLDERS.fullmatch(word)}
        column = self._column if self.cells.group.form is Form.CODES else ""
        trusted = names.item_kind(column) is not None or names.rank(Role.ANY_CODE, column) is not None
        if systems.are_snomed(words):
            return System.SNOMED
        if systems.are_icd(words, column, trusted=trusted) and not self._is_labelled_otherwise(words):
            return System.ICD9
        return System.CCS if "ccs" in names.squash(column) and all(map(str.isdigit, words)) else None

    def _is_labelled_otherwise(self, words: dict[str, int]) -> bool:
        """Local codes may look like ICD's, but then the extract's names for them are quite different."""
        if "icd" in self._column.lower() or any("." in word for word in words) or self._versions is not None:
            return False
        agree = []
        for word in list(words)[:_LABELS_COMPARED]:
            # An abbreviation, or a name in another script, says nothing either way.
            if stems := _stems(self._labels.get(_label_key(word), "")):
                titles = " ".join(codes.title(*each) or "" for each in systems.icd_spellings(word).items())
                agree.append(not stems.isdisjoint(_stems(titles)))
        return bool(agree) and sum(agree) < len(agree) / 5

    @cached_property
    def _are_icd(self) -> bool:
        return self._system in codes.ICD_SYSTEMS

    @cached_property
    def _tokens(self) -> Tokens:
        group = self.cells.group
        separator = "\0" if group.separator == NO_COLUMN or group.form is not Form.CODES else group.separator
        are_codes = self._are_icd or self._system is System.SNOMED
        listed = tokens.split(self._texts, self._counts, separator=separator, are_codes=are_codes)
        listed, restored = tokens.with_zeros_restored(listed) if self._are_icd else (listed, 0)
        if restored:
            self.tally.remark(
                f"The ICD-9 codes of {self.part.table.name} have lost their leading zeros. "
                f"{restored:,} entries show it, but others may pass for different codes (04111 for 411.1). "
                "If you can, export the file again with its codes as text."
            )
        return listed

    @cached_property
    def _versions(self) -> Choices | None:
        """The system that the version column gives each run."""
        if Role.VERSION not in self.part.roles or self.cells.group.form is not Form.CODES:
            return None

        def read(texts: pl.Series) -> pl.Series:
            called = (systems.system_called(text or "") for text in texts)
            return pl.Series([SYSTEMS.index(system) for system in called], dtype=pl.UInt8)

        return cells.by_distinct(self.scan.heads[Role.VERSION], read).fill_null(UNSETTLED).to_numpy()

    def _is_of_other_kind(self) -> npt.NDArray[np.bool_] | None:
        """The runs that the version column says are not diagnoses, if there are any."""
        if self._versions is None or not self._is_condition:
            return None

        def read(texts: pl.Series) -> pl.Series:
            return pl.Series([systems.names_other_kind(text or "") for text in texts], dtype=pl.Boolean)

        is_other = cells.by_distinct(self.scan.heads[Role.VERSION], read).fill_null(False)
        return is_other.to_numpy() if is_other.any() else None

    def _choices(self) -> Choices:
        if self._are_icd:
            return revisions.revisions_of(
                self._tokens, self.mapping.system, systems.system_in_name(self._column)
            )
        system = self._system
        if self.cells.group.kind is Kind.PROCEDURE and self.cells.group.form is Form.CODES:
            return np.array([_procedure_system(text or "") for text in self._tokens.texts], np.uint8)
        return np.full(len(self._tokens.texts), SYSTEMS.index(system) or LOCAL, np.uint8)

    def _entry_choices(self, rows: Indexes, parts: Indexes, by_token: Choices) -> Choices:
        runs = self.scan.run_of_row[rows]
        choices = by_token[parts]
        if self._versions is not None:
            given = self._versions[runs]
            choices = np.where(given == UNSETTLED, choices, given)
        if (choices == UNSETTLED).any():
            days = self.days.cast(pl.Float64).to_numpy()
            revisions.settle(choices, revisions.Setting(self.visits[runs], days[runs]))
        if len(unsettled := np.flatnonzero(choices == UNSETTLED)):
            table = self.part.table
            asked = (
                f"Is {self._tokens.texts[parts[unsettled[0]]]} in row "
                f"{rows[unsettled[0]] + table.first_row} of {table.name} an ICD-9 or an ICD-10 code? "
                "Neither the other codes nor a date tells."
            )
            raise AmbiguousExtractError(Question("system", asked, tuple(map(str, codes.ICD_SYSTEMS))))
        return choices

    def _item(self, token: int, choice: int) -> int:
        text, weight = self._tokens.texts[token], int(self._tokens.weights[token])
        system, group = SYSTEMS[choice] or System.LOCAL, self.cells.group
        if text is None:
            return _DAMAGED
        if not text or not weight:
            return _BLANK
        if cells.is_missing(text) or (self._are_icd and text[0] == "-" and text[1:].isdigit()):
            return _MISSING
        if group.form is Form.FLAGS and text == NO_ANSWER:
            return _UNCLEAR
        if group.form is Form.CODES and text in group.columns and not self.part.table.is_baskets:
            return _HEADER
        if (
            self._is_condition
            and (self._are_icd or system in codes.ICD_SYSTEMS)
            and _PLACEHOLDERS.fullmatch(text)
        ):
            return _MISSING if text.startswith("0") else _PLACEHOLDER
        spell = codes.canonical_procedure if group.kind is Kind.PROCEDURE else codes.canonical
        code = spell(system, text) if system is not System.LOCAL else None
        if code is None:
            is_words = (
                group.form is not Form.CODES or not re.search(r"\d", text) or re.search(r"[^\W\d]{4}| ", text)
            )
            system, code = System.TEXT if is_words else System.LOCAL, text
        elif system is System.ICD9 and code.startswith("V99"):
            return _PLACEHOLDER
        elif system is System.ICD10 and self._is_condition and code.endswith("X"):
            # I10X is padded, and W19X was cut short after its placeholder.
            code = code[:3] + code[3:].rstrip("X").rstrip(".")
        is_titled = self._is_condition and system in codes.ICD_SYSTEMS and codes.is_known(system, code)
        label = "" if is_titled else self._labels.get(_label_key(text), "")
        return self.catalogue.add(group.kind, system, code, label, weight)

    @cached_property
    def _labels(self) -> dict[str, str]:
        """Names from the table itself, and failing that from the dictionaries of this kind of item."""
        given: dict[str, str] = {}
        for each in self.dictionaries:
            if each.table.kind is self.cells.group.kind:
                given |= _lookup(each, each.code or each.key, each.label)
        texts = self._texts.to_list() if self.cells.labels else []
        given |= {texts[value]: label for value, label in self.cells.labels.items()}
        wanted = set(map(_label_key, self._texts))
        keys = ((_label_key(code), label) for code, label in given.items())
        return {
            key: plain_text(label) for key, label in keys if key in wanted and not cells.is_missing(label)
        }


def _lookup(dictionary: Dictionary, key: str, value: str) -> dict[str, str]:
    return dict(dictionary.table.load({"key": key, "value": value}).drop_nulls().iter_rows())


def _label_key(code: str) -> str:
    return code.strip().removesuffix(".0").replace(".", "").casefold()


def _stems(text: str) -> set[str]:
    return {word[:4] for word in re.findall(r"[a-z]{4,}", text.lower())}


def _procedure_system(text: str) -> int:
    for system in codes.ICD_SYSTEMS:
        if (code := codes.canonical_procedure(system, text)) and codes.procedure_title(system, code):
            return SYSTEMS.index(system)
    return SYSTEMS.index(System.SNOMED) if systems.is_snomed(text) else LOCAL
