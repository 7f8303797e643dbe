"""A whole risk analysis, from a study to its rules, summaries and curves."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import polars as pl

from miner.risk.baseline import Study
from miner.risk.comparison import Scores, compare
from miner.risk.cox import Floats
from miner.risk.incidence import Point, cumulative_incidence, grid_of
from miner.risk.itemset_tables import PAD
from miner.risk.options import RiskOptions, Summary
from miner.risk.population import Groups, Population
from miner.risk.rules import RuleSet, find_rules, p_values, relative_risks
from miner.risk.summaries import summarise


@dataclass(frozen=True, eq=False)
class Assessment:
    """The rules of one study. Each summary is worked out when first asked for."""

    study: Study
    options: RiskOptions
    found: RuleSet
    _summaries: dict[Summary, Groups] = field(default_factory=dict)

    def rules(self) -> pl.DataFrame:
        """Every rule, the surest first."""
        return self._frame(self.found.rules).sort("relative_risk_low", descending=True, maintain_order=True)

    def summary(self, summary: Summary | None = None) -> pl.DataFrame:
        """The rules of a summary, in the order in which it picked them."""
        return self._frame(self._picked(summary or self.options.summary))

    def comparison(self) -> list[Scores]:
        return compare(self.found, {summary: self._picked(summary) for summary in Summary})

    def curves(self, keys: list[str], *, guarded: bool = True) -> tuple[list[Point], list[Point]]:
        """Cumulative incidence among the patients who have all these items, and among everyone else."""
        population, days, event = self.found.population, self.study.days, self.study.event
        covered = population.covered(np.array([[self._numbers[key] for key in keys]], np.int32))
        inside, outside = (
            cumulative_incidence(days[who], event[who], self._grid, guarded=guarded)
            for who in (covered, ~covered)
        )
        return inside, outside

    @cached_property
    def _grid(self) -> Floats:
        return grid_of(self.study.days)

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {item.key: number for number, item in enumerate(self.found.population.items)}

    def _picked(self, summary: Summary) -> Groups:
        if summary not in self._summaries:
            self._summaries[summary] = summarise(self.found, summary, self.options)
        return self._summaries[summary]

    def _frame(self, groups: Groups) -> pl.DataFrame:
        items = self.found.population.items
        risk, low, high = relative_risks(groups.observed, groups.expected, self.study.cases)
        rows, columns = np.nonzero(groups.sets != PAD)
        entries = pl.DataFrame(
            {"items": [item.key for item in items], "names": [item.name for item in items]},
            schema={"items": pl.String, "names": pl.String},
        )[groups.sets[rows, columns]]
        lists = entries.with_columns(row=rows).sort("row", "items").group_by("row", maintain_order=True).all()
        return lists.drop("row").with_columns(
            patients=groups.patients,
            observed=groups.observed,
            expected=groups.expected,
            relative_risk=risk,
            relative_risk_low=low,
            relative_risk_high=high,
            p_value=p_values(groups),
            redundant=self.found.redundant(groups),
        )


def assess_risk(study: Study, options: RiskOptions) -> Assessment:
    population = Population.of(study, options.patient_floor(len(study)))
    return Assessment(study, options, find_rules(population, options.max_length))
