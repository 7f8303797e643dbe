"""The fixed panel of conditions that stands for "any other condition"."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from literature.calibrated.profiles import WELL_STUDIED, Floats, Reader, Study

# Rises with any change to the panel or to how links are measured, so that sources calibrate again.
PANEL_VERSION = 2
PANEL_FILE = Path(__file__).parent.parent / "data" / "panel.txt"
# With fewer of its conditions well studied in a source, the panel says too little.
SMALLEST_PANEL = 30
# The root cosine of two unrelated conditions in a mid-sized library, for sources too small for the panel.
_USUAL_ROOT_COSINE = 0.22


@cache
def panel_concepts() -> tuple[str, ...]:
    return tuple(PANEL_FILE.read_text().split())


def read_panel(reader: Reader) -> list[Study]:
    """The panel's well-studied conditions, or none if they are too few."""
    known = [concept for concept in panel_concepts() if concept in reader.vocabulary]
    reader.ask_ahead(known)
    studied = [concept for concept in known if reader.count(concept) >= WELL_STUDIED]
    return [reader.study(concept) for concept in studied] if len(studied) >= SMALLEST_PANEL else []


@dataclass(frozen=True, eq=False)
class Panel:
    members: frozenset[str]
    total: Floats
    """The sum of the members' profiles, each at unit length."""

    @classmethod
    def of(cls, studies: Sequence[Study], width: int) -> "Panel":
        total = np.zeros(width)
        for study in studies:
            total[study.profile.concepts] += study.profile.direction
        return cls(frozenset(study.concept for study in studies), total.round(5))

    def to_dict(self) -> dict[str, Any]:
        return {"members": sorted(self.members), "total": self.total.tolist()}

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> "Panel":
        return cls(frozenset(stored["members"]), np.array(stored["total"]))

    def root_cosine(self, study: Study) -> float:
        """The root of a concept's mean cosine with the members other than itself."""
        if not self.members:
            return _USUAL_ROOT_COSINE
        itself = study.concept in self.members
        summed = float(self.total[study.profile.concepts] @ study.profile.direction)
        return math.sqrt(max(summed - itself, 0) / (len(self.members) - itself))
