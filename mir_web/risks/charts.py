"""The geometry of the Risk page's charts. Places in a table's cell are percentages of its width."""

import math
from collections.abc import Sequence
from typing import Any

from miner.risk.options import Summary
from mir_web.analyses.models import Rule
from mir_web.browse.charts import LogScale
from mir_web.risks.findings import SHARES, Curves

YEAR = 365.25
# Follow-up shorter than this reads better in days.
YEARS_FROM_DAYS = 2 * YEAR
MOST_TICKS = 6
# The curves' plot area inside their view box.
LEFT, RIGHT, TOP, BOTTOM = 40, 332, 10, 220


def forest(rules: Sequence[Rule]) -> dict[str, Any]:
    """Veiled rules on one logarithmic axis. An infinite figure is stored as null, and drawn at the edge."""
    names = ("relative_risk_low", "relative_risk", "relative_risk_high")
    intervals = [
        [rule.details[name] or math.inf for name in names] if rule.details.get(names[0]) else []
        for rule in rules
    ]
    finite = [value for interval in intervals for value in interval if value < math.inf]
    x = LogScale(min([1, *finite]) / 1.15, max([2, *finite]) * 1.15, 0, 100)
    ticks = range(1, int(x.high) + 1) if x.high < MOST_TICKS else x.ticks(MOST_TICKS)
    return {
        "rows": [
            {"rule": rule, "interval": interval, "places": list(map(x, interval))}
            for rule, interval in zip(rules, intervals, strict=True)
        ],
        "ticks": [(x(value), f"{value:g}") for value in ticks],
    }


def incidence(curves: Curves) -> dict[str, Any] | None:
    if not curves.covered:
        return None
    points = [*curves.covered, *curves.others]
    last_day = max(day for day, _ in points)
    unit, days_in_unit = ("Years", YEAR) if last_day >= YEARS_FROM_DAYS else ("Days", 1)
    highest = max(0.001, *(share for _, share in points))
    y_step, x_step = _round_step(highest), _round_step(last_day / days_in_unit)
    y_steps = math.ceil(round(highest / y_step, 6))

    def x(day: float) -> float:
        return round(LEFT + day / last_day * (RIGHT - LEFT), 1)

    def y(share: float) -> float:
        return round(BOTTOM - share / (y_step * y_steps) * (BOTTOM - TOP), 1)

    covered, others = (dict(curve) for curve in curves)
    x_values = [step * x_step for step in range(int(last_day / days_in_unit / x_step) + 1)]
    return {
        "unit": unit,
        "left": LEFT,
        "right": RIGHT,
        "covered": " ".join(f"{x(day)},{y(share)}" for day, share in curves.covered),
        "others": " ".join(f"{x(day)},{y(share)}" for day, share in curves.others),
        "dots": [(x(day), y(share)) for day, share in curves.covered[1:]],
        "x_ticks": [(x(value * days_in_unit), f"{value:g}") for value in x_values],
        "y_ticks": [(y(step * y_step), f"{100 * step * y_step:g}%") for step in range(y_steps + 1)],
        "table": [
            (f"{day / days_in_unit:.{int(unit == 'Years')}f}", covered.get(day), others.get(day))
            for day in sorted(covered.keys() | others.keys())[1:]
        ],
    }


def comparison(rows: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
    def bars(row: dict[str, Any]) -> list[tuple[float | None, int]]:
        return [(row[name], round(100 * min(1, row[name] or 0))) for name in SHARES]

    return [row | {"label": Summary(row["summary"]).label, "bars": bars(row)} for row in rows]


def _round_step(span: float) -> float:
    """1, 2 or 5 times a power of ten, so that few of them reach across `span`."""
    power = 10.0 ** math.floor(math.log10(span / MOST_TICKS))
    return next(step * power for step in (1, 2, 5, 10) if step * power * MOST_TICKS >= span)
