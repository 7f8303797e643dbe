"""The order of an analysis's rules, and the cards into which the flagged queue gathers them."""

import hashlib
import math
from collections.abc import Mapping
from functools import cache
from itertools import product
from typing import Any

import polars as pl

from miner.privacy import MIN_PATIENTS
from mir_web.analyses.models import DataCheck, Tier
from mir_web.disclosure import has_small_cell
from ontology.conventions import family, forced_by_coding, is_convention
from ontology.items import Item

# Diseases seldom go together this tightly unless coders are told to record both.
CONVENTION_ODDS_RATIO = 50


def ranked(
    rules: pl.DataFrame, items: Mapping[str, Item], *, total: int, of_patients: bool = True
) -> pl.DataFrame:
    """Adds `small_cell`, `tier`, `card` and `number`, and sorts by `number`. `row` is the former place.

    Within a tier, rules go by falling `strength`, and those that add nothing follow all that do.
    Rules on documents have neither small cells nor coding conventions.
    """
    families = {key: family(item) for key, item in items.items()}
    conventional = cache(
        lambda a, c: is_convention(items[a], items[c]) or forced_by_coding(items[a], items[c])
    )

    def place(rule: dict[str, Any]) -> tuple[bool, int, int, float | None]:
        small = of_patients and has_small_cell(
            both=rule["count"], left=rule["antecedent_count"], right=rule["consequent_count"], total=total
        )
        links = product(rule["antecedent"], rule["consequent"])
        tight = of_patients and (rule["adjusted_or"] or 0) >= CONVENTION_ODDS_RATIO
        if tight or any(conventional(*link) for link in links):
            tier = Tier.CONVENTION
        elif rule["data_check"] == DataCheck.TOO_FEW or rule["patients"] < MIN_PATIENTS:
            tier = Tier.EXPLORATORY
        else:
            tier = Tier.MAIN
        # Rules that stand in for one unlisted shorter rule are one finding.
        stands_in = rule["shorter_antecedent"] if rule["shorter"] is None else None
        categories = sorted({families[key] for key in (stands_in or rule["antecedent"]) + rule["consequent"]})
        strength = _blurred(rule["strength"]) if small else rule["strength"]
        return small, tier.value, _card(categories), strength

    schema = {"small_cell": pl.Boolean, "tier": pl.Int16, "card": pl.Int64, "strength": pl.Float64}
    places = pl.DataFrame(list(map(place, rules.iter_rows(named=True))), schema=schema, orient="row")
    # A rule and its reverse are equally strong, and the more confident reads better.
    tie_break = pl.col("count") / pl.col("antecedent_count")
    return (
        rules.with_columns(places)
        .with_row_index("row")
        .sort(
            pl.col("shorter").is_not_null(),
            "tier",
            -pl.col("strength").round(6),
            -tie_break,
            "row",
            nulls_last=True,
        )
        .with_row_index("number")
    )


def _card(categories: list[str]) -> int:
    """Six bytes, which a JSON number holds exactly."""
    return int.from_bytes(hashlib.blake2b(repr(categories).encode(), digest_size=6).digest())


def _blurred(strength: float | None) -> float | None:
    """Down to a power of two: its neighbours in the order would otherwise give a withheld figure away."""
    return 2.0 ** math.floor(math.log2(strength)) if strength and math.isfinite(strength) else strength
