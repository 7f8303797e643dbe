"""Which part of a cohort is mined, and at what level of detail."""

from collections import abc
from dataclasses import dataclass
from datetime import date
from enum import StrEnum
from typing import Any, Self

from miner.extracts.errors import InvalidSelectionError
from ontology.items import Kind


class Level(StrEnum):
    CODE = "code"
    CATEGORY = "category"
    CCS = "ccs"
    MESH = "mesh"


class Unit(StrEnum):
    VISIT = "visit"
    PATIENT = "patient"


@dataclass(frozen=True, kw_only=True)
class Selection:
    """The fields are the commands' flag names. Ranges include both ends, and ages are whole years."""

    level: Level = Level.CODE
    unit: Unit = Unit.VISIT
    min_age: float | None = None
    max_age: float | None = None
    only_sex: str | None = None
    from_date: date | None = None
    to_date: date | None = None
    only_kinds: tuple[Kind, ...] = ()

    def __post_init__(self) -> None:
        if self.min_age is not None and self.max_age is not None and self.min_age > self.max_age:
            raise InvalidSelectionError("The lowest age is above the highest.")
        if self.from_date and self.to_date and self.from_date > self.to_date:
            raise InvalidSelectionError("The first date is after the last.")

    @classmethod
    def from_dict(cls, values: abc.Mapping[str, Any]) -> Self:
        """Take a selection's fields from `values`, which may hold other options too."""
        given: dict[str, Any] = {}
        for name, parse in _PARSERS.items():
            if values.get(name) not in (None, "", [], ()):
                try:
                    given[name] = parse(values[name])
                except (TypeError, ValueError):
                    raise InvalidSelectionError(f"{values[name]!r} is not a valid {name}.") from None
        return cls(**given)

    def to_dict(self) -> dict[str, Any]:
        values = {name: getattr(self, name) for name in _PARSERS}
        values["only_kinds"] = [str(kind) for kind in self.only_kinds] or None
        return {
            name: str(value) if isinstance(value, date | StrEnum) else value
            for name, value in values.items()
            if value is not None
        }


def _date(value: object) -> date:
    return date.fromisoformat(str(value)[:10])


_PARSERS: dict[str, abc.Callable[[Any], object]] = {
    "level": Level,
    "unit": Unit,
    "min_age": float,
    "max_age": float,
    "only_sex": str,
    "from_date": _date,
    "to_date": _date,
    "only_kinds": lambda kinds: tuple(map(Kind, [kinds] if isinstance(kinds, str) else kinds)),
}
