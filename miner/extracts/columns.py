"""Picks a table's column for each role: the one that the mapping names, or else the conventional one."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, fields
from fnmatch import fnmatchcase

from miner.extracts import cells, dates, names, systems
from miner.extracts.errors import AmbiguousExtractError, InvalidMappingError, Question
from miner.extracts.mapping import NO_COLUMN, Mapping, Shape
from miner.extracts.names import Role
from miner.extracts.tables import Table

# More columns than this make a message unreadable.
_LISTED_COLUMNS = 40
# A complaint or a diagnosis in words is shorter than this; a note is longer.
_SHORTEST_NOTE = 60
_MOST_SEXES = 10
# In more rows than a few, a column with so few values holds classes and not ids.
_FEW_ROWS, _MOST_CLASSES = 20, 12
# The share of a flag column that may say neither yes nor no.
_UNCLEAR_SHARE = 0.25


def is_named(table: Table, name: str) -> bool:
    return names.squash(name) in (names.squash(table.name), names.squash(table.title))


def listing(values: Iterable[str]) -> str:
    values = list(dict.fromkeys(values))
    return ", ".join(values[:_LISTED_COLUMNS]) + (", …" if len(values) > _LISTED_COLUMNS else "")


def matching(table: Table, reference: str) -> list[str]:
    """The table's columns that `column`, `table:column` or a pattern names."""
    prefix, _, rest = reference.partition(":")
    if reference not in table.columns and rest:
        if not is_named(table, prefix):
            return []
        reference = rest
    if reference not in table.columns and re.search(r"[*?]", reference):
        return [column for column in table.columns if fnmatchcase(column.lower(), reference.lower())]
    return [column] if (column := table.find(reference)) else []


@dataclass(frozen=True)
class Chooser:
    mapping: Mapping

    def references(self, field: str) -> tuple[str, ...] | None:
        """What the mapping's field names: None if it is unset, and nothing if it says `none`."""
        value = getattr(self.mapping, field, None)
        if value is None:
            return None
        return tuple(
            each for each in ((value,) if isinstance(value, str) else value) if each.lower() != NO_COLUMN
        )

    def mapped(self, table: Table, field: str) -> tuple[str, ...]:
        found = (
            column for reference in self.references(field) or () for column in matching(table, reference)
        )
        return tuple(dict.fromkeys(found))

    def check(self, tables: Sequence[Table]) -> None:
        """Refuse a mapping that names what the extract does not have."""
        wanted = self.mapping.table
        if wanted and not any(is_named(table, wanted) for table in tables):
            known = listing(table.name for table in tables)
            raise InvalidMappingError(f"The extract has no table {wanted!r}. Its tables are {known}.")
        for field in _COLUMN_FIELDS:
            for reference in self.references(field) or ():
                if not any(matching(table, reference) for table in tables):
                    known = listing(column for table in tables for column in table.columns)
                    raise InvalidMappingError(
                        f"The extract has no column {reference!r} (given as {field}). "
                        f"Its columns are {known}."
                    )

    def free(self, table: Table) -> list[str]:
        """The columns to which the mapping gives no meaning."""
        taken = {column for field in _COLUMN_FIELDS for column in self.mapped(table, field)}
        return [column for column in table.columns if column not in taken]

    def choose(self, table: Table, role: Role) -> str | None:
        if self.references(role) is not None:
            return next(iter(self.mapped(table, role)), None)
        found = conventional(table, role, self.free(table))
        if role is Role.END and found and names.rank(role, found) == names.BARE_TIME:
            # A bare "time" is follow-up only beside an outcome.
            return found if self.choose(table, Role.EVENT) else None
        return found


_COLUMN_FIELDS = [
    field.name for field in fields(Mapping) if field.metadata["shape"] in (Shape.COLUMN, Shape.COLUMNS)
]


def conventional(table: Table, role: Role, among: Iterable[str] | None = None) -> str | None:
    """The column whose name and values best fit the role."""
    fits = _FITS.get(role, lambda _table, _column: True)
    ranked = [
        (rank, column)
        for column in (table.columns if among is None else among)
        if (rank := names.rank(role, column)) is not None and fits(table, column)
    ]
    if not ranked:
        return None
    best = sorted((column for rank, column in ranked if rank == min(ranked)[0]), key=_preference)
    if role in (Role.PATIENT, Role.VISIT) and len({len(set(table.sample(column))) for column in best}) > 1:
        raise AmbiguousExtractError(
            Question(role, f"Which column of {table.name} identifies the {role}?", tuple(best))
        )
    return best[0]


def _preference(column: str) -> tuple[bool, int, str]:
    """The start of a stay comes before its end, and a plain name before a qualified one."""
    return names.squash(column).startswith("disch"), len(names.squash(column)), names.squash(column)


def _holds_ids(table: Table, column: str) -> bool:
    """Under a name such as EPISODE, DISCHARGE or PT there may be a class, a date or a flag."""
    values = table.sample(column)
    distinct = set(values)
    if len(values) > _FEW_ROWS and len(distinct) == 2 and cells.are_flags(distinct):
        return False
    if not names.may_be_class(column):
        return bool(values)
    is_class = len(values) > _FEW_ROWS and len(distinct) <= min(_MOST_CLASSES, len(values) / 5)
    return bool(values) and not is_class and not dates.are_written_dates(values[:_FEW_ROWS])


def _holds_times(table: Table, column: str) -> bool:
    values = table.sample(column)
    if dates.are_written_dates(values):
        return True
    if names.squash(column) == "day" and (table.find("month") or table.find("year")):
        return False
    is_clock_or_duration = (
        re.search(r"(?<!date)time$|.day$", names.squash(column))
        and names.rank(Role.DATE, column) != names.DAY_OFFSET
    )
    return dates.are_numbers(values) and not is_clock_or_duration


def _holds_ends(table: Table, column: str) -> bool:
    values = table.sample(column)
    if names.rank(Role.END, column) == names.BARE_TIME:
        return dates.are_numbers(values)
    is_flag = cells.are_flags(values)
    return not values or dates.are_written_dates(values) or (dates.are_numbers(values) and not is_flag)


def _holds_versions(table: Table, column: str) -> bool:
    values = table.sample(column)
    if set(values) <= {"0", "1"} and not re.search("vrsn|version", column.lower()):
        return False
    if any(map(systems.names_other_kind, set(values))):
        return True
    return 2 * sum(systems.system_called(value) is not None for value in values) > len(values)


def _holds_age_units(table: Table, column: str) -> bool:
    """A bare "units" counts only right beside the age."""
    place = table.columns.index(column)
    beside = table.columns[max(place - 1, 0) : place + 2]
    return names.rank(Role.AGE_UNIT, column) != names.BARE_UNIT or (
        "age" in map(names.squash, beside) and set(table.sample(column)) <= {"1", "2", "3"}
    )


def _holds_numbers(table: Table, column: str) -> bool:
    values = table.sample(column)
    return dates.are_numbers(values) and not cells.are_flags(values)


def _holds_measurements(table: Table, column: str) -> bool:
    # In a survey, a weight with no height beside it is the sampling weight.
    is_alone = names.squash(column) == "weight" and not any(
        re.match("height|bmi", each, re.I) for each in table.columns
    )
    return _holds_numbers(table, column) and not is_alone


def _holds_notes(table: Table, column: str) -> bool:
    values = table.sample(column)
    return (
        sum(map(len, values)) > _SHORTEST_NOTE * len(values)
        or sum(" " in value for value in values) > len(values) / 2
    )


def holds_flags(table: Table, column: str) -> bool:
    """A few answers such as "not sure" do no harm, but any other number makes it a column of numbers."""
    counts = Counter(table.sample(column))
    others = [value for value in counts if cells.answer(value) is None]
    if any(dates.are_numbers([value]) for value in others) or names.is_for_remarks(column):
        return False
    return bool(counts) and sum(counts[value] for value in others) <= _UNCLEAR_SHARE * counts.total()


def measurement_columns(table: Table, among: Iterable[str]) -> tuple[str, ...]:
    return tuple(column for column in among if conventional(table, Role.MEASUREMENT, [column]))


_FITS: dict[Role, Callable[[Table, str], bool]] = {
    Role.PATIENT: _holds_ids,
    Role.VISIT: _holds_ids,
    Role.DATE: _holds_times,
    Role.AGE_UNIT: _holds_age_units,
    Role.END: _holds_ends,
    Role.EVENT: holds_flags,
    Role.SEX: lambda table, column: len(set(table.sample(column))) <= _MOST_SEXES,
    Role.VERSION: _holds_versions,
    Role.TEST: lambda table, column: not dates.are_numbers(table.sample(column)),
    Role.RESULT: _holds_numbers,
    Role.MEASUREMENT: _holds_measurements,
    Role.NOTES: _holds_notes,
}
