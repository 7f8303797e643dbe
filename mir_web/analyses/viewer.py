"""What one account may see of one analysis. Pages, the API and exports all look through this."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from django.core.exceptions import PermissionDenied
from django.db.models import Count, QuerySet
from django.http import Http404
from django.shortcuts import get_object_or_404

from miner.options import ITEM_FIELDS
from miner.privacy import MIN_PATIENTS
from mir_web.analyses.models import Analysis, AnalysisItem, Rule, Verdict
from mir_web.cohorts.models import Role
from mir_web.disclosure import is_small
from mir_web.jobs.models import Status

if TYPE_CHECKING:
    from django.contrib.auth.models import AnonymousUser, User

ODDS_RATIOS = tuple(
    f"{name}_or{end}" for name in ("crude", "age_sex", "adjusted") for end in ("", "_low", "_high")
)
COUNTS = ("count", "patients", "antecedent_count", "consequent_count")
FIGURES = (
    *COUNTS,
    "support",
    "confidence",
    "lift",
    "leverage",
    "conviction",
    "odds_ratio",
    "p_value",
    *ODDS_RATIOS,
)
# The verdict, and what would give it away.
JUDGEMENT = (
    "verdict",
    "reason",
    "why",
    "score",
    "data_check",
    "confounder",
    "reversed",
    "leads_card",
    "kinship",
)
JUDGEMENT_OF_SHORTER = ("shorter_id", "shorter_antecedent")


@dataclass(frozen=True)
class Viewer:
    analysis: Analysis
    role: Role
    # A reviewer of a blinded analysis gets none of MIR's verdicts.
    blind: bool = False

    @classmethod
    def of(cls, user: User | AnonymousUser, analysis_id: int) -> Viewer:
        """Raises Http404 for an outsider, just as for an analysis that does not exist."""
        analysis = get_object_or_404(Analysis.objects.select_related("cohort"), pk=analysis_id)
        return cls.on(analysis, analysis.cohort.role_of(user))

    @classmethod
    def on(cls, analysis: Analysis, role: Role | None) -> Viewer:
        if role is None:
            raise Http404
        return cls(analysis, role, blind=analysis.blinded and role == Role.REVIEWER)

    @classmethod
    def of_rule(cls, user: User | AnonymousUser, rule_id: int) -> tuple[Viewer, Rule]:
        """The rule comes as stored: pass it through `veil` before showing it."""
        rule = get_object_or_404(Rule, pk=rule_id)
        viewer = cls.of(user, rule.analysis_id)
        if viewer.masked and rule.patients < MIN_PATIENTS:
            raise Http404
        rule.analysis = viewer.analysis
        return viewer, rule

    @property
    def guarded(self) -> bool:
        """Whether the account is only a reviewer."""
        return self.role == Role.REVIEWER

    @property
    def masked(self) -> bool:
        """Whether small counts are withheld."""
        return self.analysis.cohort.masks_for(self.role)

    def unblinded(self) -> Viewer:
        """For a rule on which the reviewer has given their own answer."""
        return replace(self, blind=False)

    def require_researcher(self) -> None:
        if self.role == Role.REVIEWER:
            raise PermissionDenied("Only the cohort's owner and its researchers can do this.")

    @property
    def rules(self) -> QuerySet[Rule]:
        return self.shown(Rule.objects.filter(analysis=self.analysis))

    def shown(self, rules: QuerySet[Rule]) -> QuerySet[Rule]:
        """Those of `rules` that an account in this role is shown, in order."""
        rules = rules.order_by("card", "number") if self.blind else rules.order_by("number")
        return rules.filter(patients__gte=MIN_PATIENTS) if self.masked else rules

    @property
    def items(self) -> QuerySet[AnalysisItem]:
        items = self.analysis.items.all()
        return items.filter(patients__gte=MIN_PATIENTS) if self.masked else items

    def with_figures(self, rules: QuerySet[Rule]) -> QuerySet[Rule]:
        """The rules that may be plotted, sorted or filtered by their figures."""
        return rules.filter(small_cell=False) if self.masked else rules

    def veil(self, rule: Rule) -> Rule:
        """Blank what this account may not see; `withheld` says if that includes figures. Never save it."""
        self.veil_values(vars(rule))
        return rule

    def veil_values(self, values: dict[str, Any]) -> dict[str, Any]:
        values["withheld"] = self.masked and values["small_cell"]
        if values["withheld"]:
            values.update(dict.fromkeys(FIGURES), details={})
        elif self.masked:
            values["details"] = _without_small_counts(values["details"])
            # A long rule's odds ratios rest on a table of their own, which exact values would give away.
            if len(values["antecedent"]) > 1:
                values.update({name: _rounded(values[name]) for name in ODDS_RATIOS}, p_value=None)
        if self.blind:
            values.update(dict.fromkeys(JUDGEMENT + JUDGEMENT_OF_SHORTER), verdicts={})
        return values

    def evidence(self, rule: Rule) -> list[dict[str, Any]]:
        return [] if self.blind else rule.evidence()

    def verdict_counts(self) -> dict[str, int] | None:
        if self.blind:
            return None
        counts = self.rules.order_by().values_list("verdict").annotate(Count("number"))
        return dict.fromkeys(Verdict.values, 0) | dict(counts)

    @property
    def parameters(self) -> dict[str, Any]:
        """By flag name. Items that the researcher named may be rare, so a reviewer gets none of them."""
        analysis = self.analysis
        given = {**analysis.selection, **analysis.mining, "source": analysis.source, **analysis.judging}
        return {name: value for name, value in given.items() if not (self.guarded and name in ITEM_FIELDS)}

    @property
    def message(self) -> str:
        """A search that failed or found nothing explains itself with counts and items."""
        if self.guarded and self.analysis.status == Status.FAILED:
            return "The analysis failed. The cohort's researchers can see why."
        if self.guarded and self.analysis.found_nothing:
            return "No rule meets the thresholds."
        return self.analysis.message


def _rounded(ratio: float | None) -> float | None:
    return None if ratio is None else float(f"{ratio:.2g}")


def _without_small_counts(details: dict[str, Any]) -> dict[str, Any]:
    """Details derive from one another, so one small count withholds every number among them."""
    if any(type(value) is int and is_small(value) for value in details.values()):
        return {name: value if isinstance(value, str) else None for name, value in details.items()}
    return details
