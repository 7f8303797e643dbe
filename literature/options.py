"""The settings of a judge. Field names are the flag names, with underscores."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from typing import Any, Self

from ontology.errors import MirError

METHODS = ("calibrated", "terms", "mesh", "umls")
RANKINGS = ("enrichment", "average_mi", "minimum_mi")
# The MeSH branches of each kind of partner that `discover` can be held to.
PARTNER_KINDS = {
    "conditions": ("C", "F03"),
    "substances": ("D",),
    "treatments": ("E02", "E03", "E04"),
    "processes": ("G",),
}

# Inclusive limits. The panel has too few pairs to place a false-bridge rate under 0.5%.
_RANGES: dict[str, tuple[float, float]] = {
    "before": (1800, 9999),
    "false_bridge_rate": (0.005, 0.5),
    "levels": (1, 2),
    "obvious_support": (1, 10**9),
    "top_terms": (1, 200),
    "abstracts": (1, 9999),
    "literature_weight": (0, 1),
}


class InvalidJudgingOptionError(MirError):
    """A setting is outside its range."""


@dataclass(frozen=True, slots=True, kw_only=True)
class JudgingOptions:
    method: str = "calibrated"
    before: int | None = None
    """Leave out this year, later years and undated citations."""
    hide_direct: bool = False
    """Ignore the citations that hold both ends, and judge on bridges alone."""
    levels: int = 2
    """With 2, a link that no single concept bridges is searched one level further."""
    false_bridge_rate: float = 0.055
    """`calibrated`: the share of random pairs of conditions that may get a bridge."""
    obvious_support: int | None = None
    """Thesis methods: the citations that make a rule obvious. Unset, the median over the rules."""
    top_terms: int = 15
    """Thesis methods: the length of each side's list."""
    abstracts: int = 1000
    """Thesis methods: the abstracts read for each side."""
    literature_weight: float = 0.5
    """Thesis methods: lambda, the weight of the literature against the records in a term's utility."""
    stemming: bool = True
    """Thesis methods: merge words by Porter's stemmer."""
    cohort_dictionary: bool = True
    """Thesis methods: keep only words of the cohort's item names. Otherwise, all of MeSH's words."""

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            raise InvalidJudgingOptionError(f"--method must be one of {', '.join(METHODS)}.")
        for name, (low, high) in _RANGES.items():
            value = getattr(self, name)
            if value is not None and not low <= value <= high:
                flag = name.replace("_", "-")
                raise InvalidJudgingOptionError(f"--{flag} must be from {low} to {high}, not {value}.")

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_dict(cls, values: Mapping[str, Any]) -> Self:
        """Takes the settings found in `values`; other keys and nulls are passed over."""
        names = (field.name for field in fields(cls))
        return cls(**{name: values[name] for name in names if values.get(name) is not None})
