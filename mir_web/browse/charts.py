"""The geometry of the charts that the server draws as SVG."""

import math
from dataclasses import dataclass
from typing import Any

from mir_web.analyses.models import Rule
from mir_web.analyses.viewer import Viewer

# More marks than this hide one another.
MOST_MARKS = 600
# The plot's area inside its view box.
LEFT, RIGHT, TOP, BOTTOM = 44, 690, 10, 290
ADJUSTMENTS = {"crude_or": "Crude", "age_sex_or": "By age and sex", "adjusted_or": "Fully adjusted"}


@dataclass(frozen=True)
class LogScale:
    low: float
    high: float
    start: float
    end: float

    def __call__(self, value: float) -> float:
        value = min(max(value, self.low), self.high)
        share = math.log(value / self.low) / math.log(self.high / self.low)
        return round(self.start + share * (self.end - self.start), 1)

    def ticks(self, most: int) -> list[float]:
        """The densest run of round values that fits."""
        powers = range(math.floor(math.log10(self.low)), math.ceil(math.log10(self.high)) + 1)
        for steps in ((1, 2, 5), (1, 3), (1,)):
            values = [step * 10.0**power for power in powers for step in steps]
            values = [value for value in values if self.low <= value <= self.high]
            if len(values) <= most:
                break
        return values


def support_confidence(viewer: Viewer) -> dict[str, Any] | None:
    """Every rule, or rules at even steps through the ranking when there are too many to draw."""
    total = viewer.analysis.rule_count
    step = max(1, math.ceil(total / MOST_MARKS))
    drawn = viewer.with_figures(viewer.rules).filter(number__in=range(0, total, step), support__gt=0)
    rules = list(drawn.values_list("pk", "support", "confidence", "verdict").order_by("-pk"))
    if not rules:
        return None
    supports = [support for _, support, _, _ in rules]
    x = LogScale(min(supports) / 1.25, min(1.0, max(supports) * 2), LEFT, RIGHT)

    def y(confidence: float) -> float:
        return round(BOTTOM - confidence * (BOTTOM - TOP), 1)

    return {
        "sampled": step > 1,
        "marks": [
            (pk, x(support), y(confidence), "undetermined" if viewer.blind else verdict)
            for pk, support, confidence, verdict in rules
        ],
        "x_ticks": [(x(value), f"{100 * value:g}%") for value in x.ticks(8)],
        "y_ticks": [(y(value / 100), f"{value}%") for value in range(0, 101, 25)],
    }


def odds_ratios(rule: Rule) -> dict[str, Any] | None:
    """A small forest plot. Places are percentages of its width."""
    rows: list[dict[str, Any]] = [
        {"name": name, **{end: getattr(rule, field + suffix) for end, suffix in _ENDS.items()}}
        for field, name in ADJUSTMENTS.items()
        if getattr(rule, field) is not None
    ]
    if not rows:
        return None
    finite = [row[end] for row in rows for end in _ENDS if 0 < (row[end] or 0) < math.inf]
    x = LogScale(min([1, *finite]) / 1.3, max([2, *finite]) * 1.3, 0, 100)
    for row in rows:
        row["x"], row["x_low"], row["x_high"] = (
            x(row["value"]),
            x(row["low"] or 0),
            x(row["high"] or math.inf),
        )
    return {"rows": rows, "one": x(1), "ticks": [(x(value), f"{value:g}") for value in x.ticks(5)]}


_ENDS = {"value": "", "low": "_low", "high": "_high"}
