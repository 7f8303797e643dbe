"""A rule as programs get it, the same from the API, an export and `mir analyze`."""

import math
from collections.abc import Iterator
from typing import Any

from django.db.models import QuerySet

from mir_web.analyses.models import Rule, Tier
from mir_web.analyses.viewer import FIGURES, Viewer

STORED = (
    "id",
    "analysis_id",
    "antecedent",
    "consequent",
    "antecedent_names",
    "consequent_names",
    "verdict",
    "reason",
    "why",
    "score",
    "data_check",
    "confounder",
    "reversed",
    "weakest_item",
    "kinship",
    *FIGURES,
    "shorter_id",
    "shorter_antecedent",
    "tier",
    "card",
    "leads_card",
    "details",
)


def _record(viewer: Viewer, values: dict[str, Any]) -> dict[str, Any]:
    values = viewer.veil_values(values)
    record = {name.removesuffix("_id"): None if values[name] == "" else values[name] for name in STORED}
    return record | {
        "tier": None if viewer.blind else Tier(values["tier"]).name.lower(),
        "withheld": values["withheld"],
    }


def records(viewer: Viewer, rules: QuerySet[Rule]) -> Iterator[dict[str, Any]]:
    return (_record(viewer, values) for values in rules.values(*STORED, "small_cell").iterator(5000))


def json_record(viewer: Viewer, rule: Rule) -> dict[str, Any]:
    """JSON has no infinity, so an infinite measure is null."""
    record = _record(viewer, dict(vars(rule)))
    return record | {name: None for name in FIGURES if record[name] == math.inf}
