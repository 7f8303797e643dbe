"""Searching, filtering and sorting an analysis's rules, the same way for pages, the API and exports."""

from collections.abc import Sequence
from typing import Any

import django_filters as filters
from django import forms
from django.db.models import F, QuerySet

from literature.claims import Reason
from mir_web.analyses.models import FLAGGED, AnalysisItem, DataCheck, Rule, RuleItem, Verdict
from mir_web.analyses.viewer import Viewer
from mir_web.indexing.shares import BASES, CLASSES
from mir_web.reviews.models import Review

SORTS = {
    "rank": "Strongest first",
    "patients": "Most patients",
    "count": "Most visits",
    "confidence": "Highest confidence",
    "lift": "Highest lift",
    "adjusted_or": "Highest adjusted odds ratio",
}
REASONS = [(reason.value, reason.value.replace("_", " ").capitalize()) for reason in Reason]
REVIEW_STATES = [("mine", "Reviewed by me"), ("not_mine", "Not reviewed by me")]
REVIEW_STATES += [("any", "Reviewed by anyone"), ("none", "Reviewed by no one")]
# Each word of a search is a subquery.
MOST_WORDS = 8

Rules = QuerySet[Rule]


class Floor(filters.Filter):  # type: ignore[misc]
    field_class = forms.FloatField

    def filter(self, rules: Rules, value: float | None) -> Rules:
        if value is None:
            return rules
        viewer: Viewer = self.parent.viewer
        return viewer.with_figures(rules).filter(**{f"{self.field_name}__gte": value})


class WholeFloor(Floor):
    field_class = forms.IntegerField  # type: ignore[assignment]


class RuleFilter(filters.FilterSet):  # type: ignore[misc]
    """`RuleFilter(query, viewer=, user=).qs`. Its rules come as stored: pass each through `viewer.veil`."""

    q = filters.CharFilter(method="search", label="Search by name, code or concept", max_length=200)
    item = WholeFloor(method="holding", min_value=1, max_value=2**63 - 1, label="Holds this item")
    verdict = filters.ChoiceFilter(choices=[*Verdict.choices, ("flagged", "Flagged")], method="by_verdict")
    reason = filters.ChoiceFilter(choices=REASONS)
    data_check = filters.ChoiceFilter(choices=DataCheck.choices)
    kinship = filters.ChoiceFilter(choices=list(CLASSES.items()), label="Relation in MeSH")
    basis = filters.ChoiceFilter(
        choices=[(each, each.capitalize()) for each in BASES], method="by_basis", label="Exactness"
    )
    review = filters.ChoiceFilter(choices=REVIEW_STATES, method="by_review", label="Review")
    queue = filters.BooleanFilter(method="in_queue", label="Only the flagged queue's cards")
    min_patients = WholeFloor("patients", label="Patients, at least")
    min_count = WholeFloor("count", label="Visits, at least")
    min_confidence = Floor("confidence", label="Confidence, at least")
    min_lift = Floor("lift", label="Lift, at least")
    min_adjusted_or = Floor("adjusted_or", label="Adjusted odds ratio, at least")
    sort = filters.ChoiceFilter(
        choices=list(SORTS.items()), method="in_order", label="Sort", empty_label=None
    )

    def __init__(self, data: Any, *, viewer: Viewer, user: Any, analyses: Sequence[int] = ()) -> None:
        """`analyses` widens the search to others that the account sees in the same way."""
        self.analyses = analyses or [viewer.analysis.pk]
        super().__init__(data, viewer.shown(Rule.objects.filter(analysis__in=self.analyses)))
        self.viewer, self.user = viewer, user

    @property
    def form(self) -> forms.Form:
        form: forms.Form = super().form
        if self.viewer.blind:
            for name in ("verdict", "reason", "data_check", "kinship", "queue"):
                refusal = {"invalid_choice": "This analysis is blinded, so its verdicts cannot be searched."}
                form.fields[name] = forms.ChoiceField(
                    required=False, widget=forms.HiddenInput, error_messages=refusal
                )
        return form

    def search(self, rules: Rules, _name: str, text: str) -> Rules:
        """Each word must be in some item of the rule."""
        for word in text.casefold().split()[:MOST_WORDS]:
            items = AnalysisItem.objects.filter(analysis__in=self.analyses, words__contains=word)
            rules = rules.filter(pk__in=RuleItem.objects.filter(item__in=items).values("rule"))
        return rules

    def holding(self, rules: Rules, _name: str, item: int) -> Rules:
        return rules.filter(pk__in=RuleItem.objects.filter(item=item).values("rule"))

    def by_verdict(self, rules: Rules, _name: str, verdict: str) -> Rules:
        return rules.filter(verdict__in=FLAGGED) if verdict == "flagged" else rules.filter(verdict=verdict)

    def by_basis(self, rules: Rules, _name: str, basis: str) -> Rules:
        rules = self.viewer.with_figures(rules)
        return (rules.filter if basis == "exact" else rules.exclude)(count=F("antecedent_count"))

    def by_review(self, rules: Rules, _name: str, state: str) -> Rules:
        reviewed = Review.objects.current().filter(analysis__in=self.analyses)
        if state in ("mine", "not_mine"):
            reviewed = reviewed.filter(reviewer=self.user)
        keep = rules.filter if state in ("mine", "any") else rules.exclude
        return keep(pk__in=reviewed.values("rule"))

    def in_queue(self, rules: Rules, _name: str, wanted: bool) -> Rules:
        return rules.filter(leads_card=True) if wanted else rules

    def in_order(self, rules: Rules, _name: str, sort: str) -> Rules:
        if sort == "rank":
            return rules
        return self.viewer.with_figures(rules).order_by(F(sort).desc(nulls_last=True), *rules.query.order_by)
