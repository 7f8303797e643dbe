"""What goes into a judge and what comes out."""

import hashlib
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Protocol

from literature.graphs import Graph


class Verdict(StrEnum):
    OBVIOUS = "obvious"
    PROBABLE = "probable"
    SPURIOUS = "spurious"
    UNDETERMINED = "undetermined"


class Reason(StrEnum):
    CODING = "coding"
    VOCABULARY = "vocabulary"
    LITERATURE = "literature"
    CONFOUNDED = "confounded"
    CHANCE = "chance"
    UNEXPLAINED = "unexplained"
    NO_LINK = "no_link"
    UNLINKED = "unlinked"
    THIN_LITERATURE = "thin_literature"
    BRIDGE = "bridge"


@dataclass(frozen=True, slots=True)
class End:
    """One item of a rule, as the concepts it is linked to. An unlinked item has none."""

    concepts: tuple[str, ...]
    key: str = ""
    """The item's key in `Records`, which only the thesis methods read."""


@dataclass(frozen=True, slots=True)
class Claim:
    """A rule to judge. A bare pair has one end on each side and no data check."""

    antecedent: tuple[End, ...]
    consequent: tuple[End, ...]
    data_check: str | None = None
    forced: frozenset[tuple[int, int]] = frozenset()
    """The links that coding practice forces, as (antecedent position, consequent position)."""

    @classmethod
    def between(cls, a: str, c: str) -> "Claim":
        return cls((End((a,)),), (End((c,)),))

    def digest(self) -> str:
        """A short key that is equal for claims with the same ends."""
        return hashlib.sha256(repr((self.antecedent, self.consequent)).encode()).hexdigest()[:32]


@dataclass(frozen=True, slots=True)
class Bridge:
    id: str
    name: str


@dataclass(frozen=True, slots=True)
class Evidence:
    """What the literature says of one link or, for the thesis methods, of one rule.

    Within one analysis, equal keys mean equal evidence.
    """

    key: str
    status: Reason
    """`coding`, `vocabulary`, `literature`, `bridge`, `no_link`, `thin_literature` or `unlinked`."""
    why: str
    score: float
    graph: Graph
    bridges: tuple[Bridge, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        return {
            "key": self.key,
            "status": self.status.value,
            "why": self.why,
            "score": self.score,
            "bridges": [{"id": bridge.id, "name": bridge.name} for bridge in self.bridges],
            "graph": self.graph.to_dict(),
        }


@dataclass(frozen=True, slots=True)
class Judgement:
    verdict: Verdict
    reason: Reason
    why: str
    score: float
    """Of the weakest link. Higher is more related."""
    evidence: tuple[Evidence, ...]
    """One per link, antecedent-major; one per rule for the thesis methods."""


class Records(Protocol):
    """What the thesis methods need to know of a cohort. None of it is passed to a source."""

    @property
    def labels(self) -> Mapping[str, str]:
        """Each item's name, by its key."""

    def support(self, any_of: Collection[str], all_of: Collection[str]) -> int:
        """The visits that hold some item of `any_of` and every item of `all_of`."""


class Judge(Protocol):
    def calibrate(self, claims: Sequence[Claim]) -> dict[str, Any]:
        """The thresholds for one analysis, as JSON. Call it once, with all the analysis's claims."""

    def judge(self, claims: Sequence[Claim], calibration: Mapping[str, Any]) -> list[Judgement]:
        """One judgement per claim. The result does not depend on how claims are batched."""
