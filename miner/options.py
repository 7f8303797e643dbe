"""What a search for rules asks for. Light enough to import in a web process."""

import math
from bisect import bisect_left
from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields, replace
from numbers import Integral
from typing import TYPE_CHECKING, Any, Self

from miner.errors import InvalidOptionError
from miner.privacy import MIN_PATIENTS

if TYPE_CHECKING:
    from miner.cohort import Cohort

# One patient in 1,500 keeps about the thousand commonest diagnoses of a hospital.
DEFAULT_RARITY = 1500
# Longer rules are hard to read, and seldom add to their shorter ones.
DEFAULT_LENGTH = 3
# Weaker associations mostly say that sick patients have many diagnoses.
ANALYSIS_LIFT = 1.5
# For documents: the confidence of Soualmia, Dahamna and Darmoni (2008), and a count above coincidence.
DOCUMENT_CONFIDENCE = 0.7
FEWEST_DOCUMENTS = 3

WHOLE_FIELDS = ("min_count", "min_patients", "max_length", "max_consequent")
ITEM_FIELDS = (
    "require",
    "require_antecedent",
    "require_consequent",
    "exclude",
    "exclude_antecedent",
    "exclude_consequent",
)


def flag(field: str) -> str:
    return "--" + field.replace("_", "-")


@dataclass(frozen=True, slots=True, kw_only=True)
class MiningOptions:
    """Fields are named as the flags of `mir mine`. None leaves one unset, and thresholds are inclusive.

    `require*` and `exclude*` hold codes, or prefixes such as `250*`. A rule must hold at least one of
    the items that each `require*` field names, and none that an `exclude*` field names, on that side.
    """

    min_count: int | None = None
    min_support: float | None = None
    min_confidence: float | None = None
    min_lift: float | None = None
    min_patients: int | None = None
    max_length: int | None = None
    max_consequent: int | None = None
    keep_redundant: bool = False
    closed: bool = False
    require: tuple[str, ...] = ()
    require_antecedent: tuple[str, ...] = ()
    require_consequent: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    exclude_antecedent: tuple[str, ...] = ()
    exclude_consequent: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        for name in ITEM_FIELDS:
            given = getattr(self, name) or ()
            object.__setattr__(self, name, (given,) if isinstance(given, str) else tuple(given))
        for name in WHOLE_FIELDS:
            value = getattr(self, name)
            if value is not None and not (isinstance(value, Integral) and int(value) >= 1):
                raise InvalidOptionError(f"{flag(name)} is a whole number of at least 1, not {value}.", name)
        if self.min_support is not None and not 0 < self.min_support <= 1:
            raise InvalidOptionError(
                f"--min-support is a share of the visits, above 0 and at most 1 (0.01 is 1%), not "
                f"{self.min_support:g}. For a number of visits, use --min-count.",
                "min_support",
            )
        if self.min_support is not None and self.min_count is not None:
            raise InvalidOptionError("Give --min-count or --min-support, not both.", "min_support")
        if self.min_confidence is not None and not 0 <= self.min_confidence <= 1:
            raise InvalidOptionError(
                f"--min-confidence is a share from 0 to 1 (0.65 is 65%), not {self.min_confidence:g}.",
                "min_confidence",
            )
        if self.min_lift is not None and not 0 <= self.min_lift < math.inf:
            raise InvalidOptionError(
                f"--min-lift is a ratio of 0 or more, not {self.min_lift:g}.", "min_lift"
            )

    @classmethod
    def from_dict(cls, values: Mapping[str, Any]) -> Self:
        """Takes the keys that name a field, and leaves the rest."""
        given = ((field.name, values.get(field.name)) for field in fields(cls))
        return cls(**{name: value for name, value in given if value is not None})

    def to_dict(self) -> dict[str, Any]:
        return {name: list(value) if name in ITEM_FIELDS else value for name, value in asdict(self).items()}

    @property
    def has_floor(self) -> bool:
        """Whether anything says how common a rule must be."""
        return any((self.min_count, self.min_support, self.min_patients))

    def count_floor(self, visits: int) -> int:
        """The fewest visits that a rule may rest on."""
        # 7 / 25 rounds to the very float that 0.28 does, while 0.28 * 25 lands above 7. So always divide.
        by_support = bisect_left(range(visits), self.min_support or 0, key=lambda count: count / visits)
        return int(max(1, by_support, self.min_count or 1, self.min_patients or 1))

    def for_mining(self, visits: int) -> Self:
        """Fills in what `mine` assumes when nothing says how common a rule must be."""
        if self.has_floor:
            return self
        count = max(2, math.ceil(visits / DEFAULT_RARITY))
        return replace(self, min_count=count, max_length=self.max_length or DEFAULT_LENGTH)

    def for_analysis(self, cohort: "Cohort") -> Self:
        """Fills in each threshold that `analyze` assumes."""
        if cohort.documents is not None:
            return self._for_documents(len(cohort.documents))
        patients = 0 if self.has_floor else cohort.patient_count
        return replace(
            self,
            min_patients=self.min_patients or max(MIN_PATIENTS, math.ceil(patients / DEFAULT_RARITY)),
            max_length=self.max_length or DEFAULT_LENGTH,
            min_lift=ANALYSIS_LIFT if self.min_lift is None else self.min_lift,
        )

    def _for_documents(self, documents: int) -> Self:
        count = max(FEWEST_DOCUMENTS, math.ceil(documents / DEFAULT_RARITY))
        return replace(
            self,
            min_count=self.min_count if self.has_floor else count,
            max_length=self.max_length or DEFAULT_LENGTH,
            min_confidence=DOCUMENT_CONFIDENCE if self.min_confidence is None else self.min_confidence,
        )
