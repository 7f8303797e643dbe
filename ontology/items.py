"""An item: one thing that a visit can hold, such as a diagnosis."""

from dataclasses import dataclass
from enum import StrEnum


class System(StrEnum):
    """Where an item's code comes from."""

    ICD9 = "ICD9CM"
    ICD10 = "ICD10CM"
    SNOMED = "SNOMED"
    CCS = "CCS"
    MESH = "MESH"
    LOCAL = "LOCAL"
    TEXT = "TEXT"


class Kind(StrEnum):
    CONDITION = "condition"
    MEDICATION = "medication"
    PROCEDURE = "procedure"
    MEASUREMENT = "measurement"


@dataclass(frozen=True, slots=True)
class Item:
    """`key` is how the item prints, and is unique in a cohort. `label` is empty when no name is known."""

    key: str
    system: System
    code: str
    label: str = ""
    kind: Kind = Kind.CONDITION

    @property
    def name(self) -> str:
        return self.label or self.key
