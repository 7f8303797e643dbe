"""What a risk analysis found, as one account may see it. The page and the API both read it from here."""

import json
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple, TypedDict, cast

from django.contrib.auth.models import AnonymousUser, User
from django.http import Http404

from miner.risk.options import Summary
from mir_web.analyses.models import Analysis, Rule
from mir_web.analyses.viewer import Viewer
from mir_web.disclosure import is_small

# Days from baseline, each with the share of patients who have had the outcome by then.
Curve = Sequence[tuple[int, float]]

SHARES = ("patient_coverage", "case_coverage", "high_risk_coverage", "risk_retained")
SCORES = ("compression", "overlap", *SHARES)
# What a reviewer gets of a score: exact ones could be subtracted from one another to leave a small count.
GUARDED_DIGITS = 2


class Findings(TypedDict):
    """A risk analysis's `summary`. Rules are named by `rule_key`."""

    outcome: str
    cases: int
    prevalent: int
    unfollowed: int
    tested: int
    significant: int
    summaries: Mapping[Summary, list[str]]
    comparison: list[dict[str, Any]]
    curves: Mapping[str, tuple[Curve, Curve]]
    guarded_curves: Mapping[str, tuple[Curve, Curve]]


class Curves(NamedTuple):
    covered: Curve
    others: Curve


def rule_key(items: Sequence[str]) -> str:
    return json.dumps(list(items))


class RiskReport:
    """Until the analysis is mined, only `viewer` and `ready` are of use."""

    def __init__(self, user: User | AnonymousUser, analysis_id: int) -> None:
        self.viewer = Viewer.of(user, analysis_id)
        if self.viewer.analysis.kind != Analysis.Kinds.RISK:
            raise Http404
        self.ready = self.viewer.analysis.mined
        self._found = cast(Findings, self.viewer.analysis.summary)

    def study(self) -> dict[str, Any]:
        found, patients = self._found, self.viewer.analysis.patient_count
        left_out = found["prevalent"], found["unfollowed"]
        # The two add up to what the cohort has more than the study, so either would give the other away.
        prevalent, unfollowed = (None, None) if self._hides(*left_out) else left_out
        return {
            "outcome": found["outcome"],
            "patients": None if self._hides(patients) else patients,
            "cases": None if self._hides(found["cases"], patients - found["cases"]) else found["cases"],
            "prevalent": prevalent,
            "unfollowed": unfollowed,
            "tested": found["tested"],
            "significant": found["significant"],
        }

    def rules(self, summary: Summary) -> list[Rule]:
        """In the order picked, and as stored: show them through the viewer."""
        return [self._rules[key] for key in self._found["summaries"][summary] if key in self._rules]

    def comparison(self) -> list[dict[str, Any]]:
        return [self._guarded(row) if self.viewer.guarded else row for row in self._found["comparison"]]

    def curves(self, rule: Rule) -> Curves:
        """A reviewer's curves never step by a small count, and a rule whose figures are withheld has none."""
        key = rule_key(rule.antecedent)
        if not self.viewer.guarded:
            return Curves(*self._found["curves"][key])
        return Curves([], []) if rule.small_cell else Curves(*self._found["guarded_curves"][key])

    @cached_property
    def _rules(self) -> dict[str, Rule]:
        return {rule_key(rule.antecedent): rule for rule in self.viewer.rules}

    def _hides(self, *counts: int) -> bool:
        return self.viewer.guarded and any(map(is_small, counts))

    def _guarded(self, row: dict[str, Any]) -> dict[str, Any]:
        cases = self._found["cases"]
        totals = {
            "patient_coverage": self.viewer.analysis.patient_count,
            "case_coverage": cases,
            "high_risk_coverage": (cases + 1) // 2,
        }
        covered = {name: round(row[name] * total) for name, total in totals.items()}
        # A summary of few rules has those rules' own figures.
        telling = any(rule.small_cell for rule in self.rules(row["summary"]))
        if telling or self._hides(*covered.values(), *(totals[name] - covered[name] for name in totals)):
            return row | dict.fromkeys(SCORES[1:])
        return row | {name: round(row[name], GUARDED_DIGITS) for name in SCORES}
