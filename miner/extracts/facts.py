"""Turns the text that describes a row into ids, days, ages and sexes."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import polars as pl

from miner.extracts import cells, dates, demographics
from miner.extracts.arrays import Indexes
from miner.extracts.errors import InvalidMappingError, UnreadableExtractError
from miner.extracts.mapping import DateOrder, Mapping
from miner.extracts.names import Role
from miner.extracts.plan import Part, Plan
from miner.extracts.report import Tally
from miner.extracts.scanning import MEASURED

# `span` is a length of follow-up, where `end` is its last day.
FACTS = pl.Schema(
    {"patient": pl.String, "visit": pl.String, "day": pl.Int32, "age": pl.Float32, "sex": pl.UInt8}
    | {"birth": pl.Int32, "end": pl.Int32, "span": pl.Int32}
)
_TIMES = (Role.DATE, Role.BIRTH, Role.END)
_NO_ID = ["", "?", ".", "-", "NULL", "null", "NA", "N/A", "n/a", "NaN", "nan", "None", "<NA>", "\\N", "#N/A"]
_MOST_SEXES = 255


class Interpreter:
    """Reads every table of an extract with one calendar and one list of sexes."""

    def __init__(self, plan: Plan, mapping: Mapping, tally: Tally) -> None:
        self._parts = plan.parts
        self._mapping = mapping
        self._tally = tally
        self.sexes: list[str] = []
        timed = [(part, role) for role in (Role.DATE, Role.END) for part in plan.parts if role in part.roles]
        self.calendar = not timed or not _counts_days(*timed[0])

    def facts(self, part: Part, texts: pl.DataFrame, rows: Indexes | None = None) -> pl.DataFrame:
        """`texts` has a column for each role. `rows` says where in the table each of its rows lies."""
        roles = part.roles
        rows = np.arange(len(texts)) if rows is None else rows
        found = {
            str(role): _ids(texts[role], part, role, rows)
            for role in (Role.PATIENT, Role.VISIT)
            if role in roles
        }
        for role, name in ((Role.DATE, "day"), (Role.BIRTH, "birth"), (Role.END, "end")):
            if role not in roles:
                continue
            is_offset = _counts_days(part, role)
            if is_offset != self.calendar or role is Role.END:
                found["span" if is_offset and self.calendar else name] = self._days(
                    part, role, texts[role], rows
                )
                if not is_offset and not self.calendar:
                    del found[name]
        if Role.AGE in roles:
            found["age"] = demographics.read_ages(
                texts[Role.AGE], roles[Role.AGE], texts.get_column(Role.AGE_UNIT, default=None)
            )
        if Role.AGE_YEAR in roles and "birth" not in found:
            year = self._days(part, Role.AGE_YEAR, texts[Role.AGE_YEAR], rows)
            found["birth"] = (year - (found.pop("age") + 0.5) * dates.DAYS_PER_YEAR).round()
        if Role.SEX in roles:
            found["sex"] = cells.by_distinct(texts[Role.SEX], lambda distinct: self._sexes(distinct, part))
        columns = {
            name: found[name].cast(kind) if name in found else pl.Series(dtype=kind).clear(len(rows))
            for name, kind in FACTS.items()
        }
        measured = {name: cells.numbers(texts[name]) for name in texts.columns if name.startswith(MEASURED)}
        return pl.DataFrame(columns | measured)

    def _sexes(self, texts: pl.Series, part: Part) -> pl.Series:
        sexes = demographics.read_sexes(texts, part.roles[Role.SEX])
        self.sexes += sorted(set(sexes.drop_nulls()) - set(self.sexes))
        if len(self.sexes) > _MOST_SEXES:
            raise InvalidMappingError(
                f"{_where(part, Role.SEX)} has too many different values to be one of sexes."
            )
        return pl.Series([None if sex is None else self.sexes.index(sex) for sex in sexes], dtype=pl.UInt8)

    def _days(self, part: Part, role: Role, texts: pl.Series, rows: Indexes) -> pl.Series:
        if _counts_days(part, role):
            days = dates.read_offsets(texts, part.roles[role])
        else:
            days = dates.read_dates(texts, _where(part, role), lambda: self._order)
        if days.null_count() > texts.null_count():
            lost = days.is_null().arg_true()
            lost = lost.filter(cells.evaluate(texts.gather(lost).cast(pl.String), cells.tidy).is_not_null())
            if len(lost):
                self._tally.remark(
                    f"In {_where(part, role)}, values that are not dates were left out: {len(lost):,}, "
                    f"the first in row {rows[lost[0]] + part.table.first_row}."
                )
        return days

    @cached_property
    def _order(self) -> DateOrder | None:
        """The order that the user gave, or else the one that all the extract's other dates show."""
        shown = {
            dates.order_shown(
                pl.Series(part.table.sample(part.roles[role]), dtype=pl.String), _where(part, role)
            )
            for part in self._parts
            for role in _TIMES
            if role in part.roles
        } - {None}
        return self._mapping.date_order or (shown.pop() if len(shown) == 1 else None)


def _where(part: Part, role: Role) -> str:
    return f"column {part.roles[role]} of {part.table.name}"


def _counts_days(part: Part, role: Role) -> bool:
    column = part.roles[role]
    return role in (Role.DATE, Role.END) and dates.are_offsets(column, part.table.sample(column))


def _ids(texts: pl.Series, part: Part, role: Role, rows: Indexes) -> pl.Series:
    """Ids as text, without the padding, `.0` or exponent that a program gave them."""
    if texts.str.contains_any([" ", "\t", "\xa0", ".", "+"]).any():
        texts = texts.str.strip_chars().str.replace(r"^(\d+)\.0+$", "${1}")
        scientific = texts.str.contains(cells.EXPONENT).arg_true()
        written = [cells.written_out(text) for text in texts.gather(scientific)]
        if None in written:
            place = scientific[written.index(None)]
            raise UnreadableExtractError(
                f"A spreadsheet has rounded the ids in {_where(part, role)}: "
                f"row {rows[place] + part.table.first_row} holds {texts[place]}. "
                "Export the file again, with that column as text."
            )
        if written:
            texts = texts.scatter(scientific, written)
    is_missing = texts.is_in([*_NO_ID, part.roles[role]])
    return texts.set(is_missing.fill_null(False), None) if is_missing.any() else texts


def fill_from(facts: pl.DataFrame, others: Sequence[pl.DataFrame], key: str) -> pl.DataFrame:
    """Fill what `facts` leaves null from the rows of `others` that have the same id."""
    for other in others:
        filled = [name for name in FACTS if name != key and facts[name].has_nulls() and other[name].count()]
        if not filled:
            continue
        # Visits may be numbered from 1 for each patient.
        by_both = key == "visit" and other["patient"].count() and facts["patient"].count()
        keys = [key, "patient"] if by_both and other[key].is_duplicated().any() else [key]
        filled = [name for name in filled if name not in keys]
        known = (
            other.select(*keys, *filled).drop_nulls(key).group_by(keys).agg(pl.all().first(ignore_nulls=True))
        )
        joined = facts.select(keys).join(known, on=keys, how="left", maintain_order="left")
        facts = facts.with_columns(pl.col(name).fill_null(joined[name]) for name in filled)
    return facts
