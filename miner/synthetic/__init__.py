"""Seeded synthetic cohorts with a known truth, for the demo, tests and benchmarks."""

from miner.synthetic.generator import DEFAULT_ITEMS, generate_cohort
from miner.synthetic.planted import CONFOUNDED_PAIR, DIABETES, PLANTED_RISKS, PLANTED_RULES, PlantedRule
from miner.synthetic.writing import write_extract

__all__ = [
    "CONFOUNDED_PAIR",
    "DEFAULT_ITEMS",
    "DIABETES",
    "PLANTED_RISKS",
    "PLANTED_RULES",
    "PlantedRule",
    "generate_cohort",
    "write_extract",
]
