"""The truth about a synthetic cohort: what a correct analysis must find in it."""

from dataclasses import dataclass
from types import MappingProxyType


@dataclass(frozen=True)
class PlantedRule:
    """Whoever has the whole antecedent gains the consequent with probability `chance`.

    A chronic consequent needs a chronic antecedent, and never starts before it.
    """

    antecedent: tuple[str, ...]
    consequent: str
    chance: float


DIABETES = "250.00"

# Hazard ratios for the onset of diabetes. They multiply.
PLANTED_RISKS = MappingProxyType({"790.29": 4.0, "278.00": 2.5, "272.1": 2.5})

# Cataract and diverticulosis: both climb steeply with age, and are independent at any one age.
CONFOUNDED_PAIR = ("366.10", "562.10")

# Applied in order, so a rule comes after those that bring about its antecedent.
PLANTED_RULES = (
    PlantedRule(("278.00",), "401.9", 0.5),
    PlantedRule(("278.00",), "327.23", 0.25),
    PlantedRule(("278.00", "790.29"), "272.0", 0.9),
    PlantedRule((DIABETES,), "357.2", 0.3),
    PlantedRule(("305.1",), "496", 0.4),
    PlantedRule(("303.90",), "571.2", 0.35),
    PlantedRule(("311",), "300.00", 0.4),
    PlantedRule(("477.9",), "493.90", 0.4),
    PlantedRule(("272.4",), "414.01", 0.4),
    PlantedRule(("427.31",), "428.0", 0.5),
    PlantedRule(("585.9",), "285.9", 0.55),
    PlantedRule(("414.01",), "410.90", 0.1),
    PlantedRule(("427.31",), "434.91", 0.2),
    PlantedRule(("428.0",), "786.05", 0.35),
    PlantedRule(("733.00",), "820.8", 0.14),
    PlantedRule(("311",), "780.52", 0.2),
    PlantedRule(("574.20",), "577.0", 0.3),
    PlantedRule(("303.90",), "577.0", 0.18),
    PlantedRule(("453.40",), "415.19", 0.35),
    PlantedRule(("486",), "786.2", 0.35),
    PlantedRule(("487.1",), "780.60", 0.5),
    PlantedRule(("558.9",), "276.51", 0.3),
    PlantedRule(("599.0",), "038.9", 0.12),
    PlantedRule(("038.9",), "584.9", 0.4),
    PlantedRule(("V22.1",), "648.83", 0.2),
    PlantedRule(("244.9",), "354.0", 0.12),
    PlantedRule(("274.9",), "592.0", 0.2),
)
