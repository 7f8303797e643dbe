"""What a risk analysis asks for. Light enough to import in a web process."""

import math
import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from datetime import date
from enum import StrEnum
from itertools import pairwise
from typing import Any, Self

from miner.errors import InvalidOptionError
from miner.options import DEFAULT_RARITY, flag
from miner.privacy import MIN_PATIENTS


class Summary(StrEnum):
    BUS = "bus"
    TOPK = "topk"
    RPGLOBAL = "rpglobal"
    APRX = "aprx"

    @property
    def label(self) -> str:
        return {"bus": "BUS", "topk": "TopK", "rpglobal": "RPGlobal", "aprx": "APRX-COLLECTION"}[self]


# A longer rule, or a longer summary, is no longer something that a person reads.
MAX_LENGTH, MAX_TOP = 6, 200
# A century, in days.
MAX_BASELINE_DAYS = 36_525
LIST_FIELDS = ("outcome", "exclude", "cut")


@dataclass(frozen=True, slots=True)
class Cut:
    """Where to divide a measurement into bands. With no points, it is divided into thirds."""

    name: str
    points: tuple[float, ...]

    @classmethod
    def parse(cls, text: str) -> Self:
        name, _, listed = text.rpartition("=") if "=" in text else (text, "", "")
        try:
            points = tuple(map(float, listed.replace(",", " ").split()))
        except ValueError:
            points = (math.nan,)
        if (
            not name.strip()
            or not all(map(math.isfinite, points))
            or any(a >= b for a, b in pairwise(points))
        ):
            raise InvalidOptionError(
                f"A cut is a measurement and its rising cut points, such as bmi=25,30, not {text!r}.", "cut"
            )
        return cls(name.strip(), points)


@dataclass(frozen=True, slots=True, kw_only=True)
class RiskOptions:
    """Fields are named as the flags of `mir risk`.

    `outcome` and `exclude` hold codes, names, or prefixes such as `250*`. `baseline` is a date, or a number
    of days: after day 0 where the extract has offsets, and else after each patient's first visit.
    """

    outcome: tuple[str, ...]
    baseline: str = "0"
    cut: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    min_patients: int | None = None
    max_length: int = 4
    summary: Summary = Summary.BUS
    top: int = 20
    alpha: float = 0.2
    delta: float = 0.2

    def __post_init__(self) -> None:
        for name in LIST_FIELDS:
            given = getattr(self, name) or ()
            texts = (text.strip() for text in ((given,) if isinstance(given, str) else given))
            object.__setattr__(self, name, tuple(dict.fromkeys(filter(None, texts))))
        object.__setattr__(self, "baseline", str(self.baseline).strip() or "0")
        if not self.outcome:
            raise InvalidOptionError("Name the outcome: a code, a name, or a prefix such as 250*.", "outcome")
        if self.summary not in tuple(Summary):
            raise InvalidOptionError(f"--summary is one of {', '.join(Summary)}.", "summary")
        object.__setattr__(self, "summary", Summary(self.summary))
        if self.min_patients is not None and self.min_patients < MIN_PATIENTS:
            message = f"--min-patients is at least {MIN_PATIENTS}: a smaller group could single a person out."
            raise InvalidOptionError(message, "min_patients")
        ranges = {"max_length": (1, MAX_LENGTH), "top": (1, MAX_TOP), "alpha": (0.01, 1), "delta": (0.01, 1)}
        for name, (low, high) in ranges.items():
            if not low <= (value := getattr(self, name)) <= high:
                raise InvalidOptionError(f"{flag(name)} is from {low} to {high}, not {value}.", name)
        if len({cut.name.casefold() for cut in self.cuts()}) < len(self.cut):
            raise InvalidOptionError("Cut each measurement once, with all its points: bmi=25,30.", "cut")
        self.baseline_time()

    @classmethod
    def from_dict(cls, values: Mapping[str, Any]) -> Self:
        """Takes the keys that name a field, and leaves the rest."""
        given = {
            field.name: values[field.name] for field in fields(cls) if values.get(field.name) is not None
        }
        return cls(**{"outcome": (), **given})

    def to_dict(self) -> dict[str, Any]:
        lists = {name: list(getattr(self, name)) for name in LIST_FIELDS}
        return asdict(self) | lists | {"summary": str(self.summary)}

    def cuts(self) -> tuple[Cut, ...]:
        return tuple(map(Cut.parse, self.cut))

    def baseline_time(self) -> date | int:
        if re.fullmatch(r"[-+]?[0-9]{1,5}", self.baseline) and abs(int(self.baseline)) <= MAX_BASELINE_DAYS:
            return int(self.baseline)
        try:
            return date.fromisoformat(self.baseline)
        except ValueError:
            message = f"--baseline is a number of days, or a date as 2015-01-31, not {self.baseline!r}."
            raise InvalidOptionError(message, "baseline") from None

    def patient_floor(self, patients: int) -> int:
        """The fewest patients that a rule may cover."""
        return self.min_patients or max(MIN_PATIENTS, math.ceil(patients / DEFAULT_RARITY))
