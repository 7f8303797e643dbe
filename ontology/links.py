"""What linking a label or a code to MeSH gives."""

from dataclasses import dataclass
from enum import StrEnum

# No link is made below this confidence.
CONFIDENCE_FLOOR = 0.5


class How(StrEnum):
    EXACT = "exact"
    WORDING = "wording"
    ABBREVIATION = "abbreviation"
    CROSS_REFERENCE = "cross-reference"
    BROADER = "broader"
    PARENT_CODE = "parent code"
    APPROXIMATE = "approximate"
    NONE = "none"


@dataclass(frozen=True, slots=True)
class Linking:
    """Main concept first. `confidence` orders links from 0 to 1, and is not a probability."""

    concepts: tuple[str, ...]
    how: str
    confidence: float


UNLINKED = Linking((), How.NONE, 0.0)
# The label is understood, and names nothing that the patient has, so no weaker match may be tried.
NOTHING_TO_LINK = Linking((), How.NONE, 1.0)


def linking(concepts: tuple[str, ...], how: How, confidence: float) -> Linking:
    """The link, unless it is too weak to make."""
    if confidence < CONFIDENCE_FLOOR:
        return UNLINKED
    return Linking(concepts, how, round(confidence, 2)) if concepts else NOTHING_TO_LINK
