"""The fixed panel of conditions that stands for "any other condition"."""

import base64
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from literature.calibrated.profiles import WELL_STUDIED, Profile, Reader, Study
from literature.mentions import Indices, offsets_of

# Rises with any change to the panel or to how links are measured, so that sources calibrate again.
PANEL_VERSION = 1
PANEL_FILE = Path(__file__).parent.parent / "data" / "panel.txt"
# With fewer of its conditions well studied in a source, the panel says too little.
SMALLEST_PANEL = 30
# The mean and deviation of a root cosine with the panel in a mid-sized library, for sources too small for it.
_USUAL_LIKENESS = (0.22, 0.07)


@cache
def panel_concepts() -> tuple[str, ...]:
    return tuple(PANEL_FILE.read_text().split())


def read_panel(reader: Reader) -> list[Study]:
    """The panel's well-studied conditions, or none if they are too few."""
    known = [concept for concept in panel_concepts() if concept in reader.vocabulary]
    studied = [concept for concept in known if reader.count(concept) >= WELL_STUDIED]
    return [reader.study(concept) for concept in studied] if len(studied) >= SMALLEST_PANEL else []


@dataclass(frozen=True, eq=False)
class PanelProfiles:
    """The panel's profiles at unit length, one after another."""

    offsets: Indices
    concepts: Indices
    weights: NDArray[np.float32]

    @classmethod
    def of(cls, studies: Sequence[Study]) -> "PanelProfiles":
        profiles = [study.profile for study in studies if len(study.profile.concepts)]
        return cls(
            offsets_of(np.array([len(profile.concepts) for profile in profiles], np.int64)),
            np.concatenate([np.empty(0, np.int64), *(profile.concepts for profile in profiles)]),
            np.concatenate([np.empty(0), *(profile.direction for profile in profiles)]).astype(np.float32),
        )

    def to_dict(self) -> dict[str, Any]:
        return {
            "offsets": self.offsets.tolist(),
            "concepts": base64.b64encode(self.concepts.astype("<u4").tobytes()).decode(),
            "weights": base64.b64encode(self.weights.astype("<f4").tobytes()).decode(),
        }

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> "PanelProfiles":
        return cls(
            np.array(stored["offsets"]),
            np.frombuffer(base64.b64decode(stored["concepts"]), "<u4").astype(np.int64),
            np.frombuffer(base64.b64decode(stored["weights"]), "<f4"),
        )

    def likeness(self, profile: Profile, width: int) -> tuple[float, float]:
        """The mean and deviation of a profile's root cosine with the panel's."""
        if len(self.offsets) <= SMALLEST_PANEL:
            return _USUAL_LIKENESS
        dense = np.zeros(width, np.float32)
        dense[profile.concepts] = profile.direction
        cosines = np.add.reduceat(dense[self.concepts] * self.weights, self.offsets[:-1])
        # A panel condition is not "another condition" to itself.
        roots = np.sqrt(cosines[cosines < 0.999])
        return (float(roots.mean()), max(float(roots.std()), 0.02)) if len(roots) else _USUAL_LIKENESS
