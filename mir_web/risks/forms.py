"""The form that starts a risk analysis. Fields are named as the flags of `mir risk`."""

from collections.abc import Mapping
from typing import Any

from django import forms

from miner.risk.options import RiskOptions, Summary
from mir_web.browse.forms import ItemsField, JudgingForm, StartForm, real_field, whole_field
from mir_web.cohorts.models import Cohort

DEFAULTS = RiskOptions(outcome=("any",))


class RiskForm(StartForm):
    SECTIONS = (
        (
            "Which rules to look for",
            "All four summaries are made, and the page compares them.",
            "min_patients max_length top summary alpha delta exclude",
        ),
        (
            "Which patients to follow",
            "Ages and the first date are those at baseline. The last date ends follow-up.",
            "level only_sex min_age max_age from_date to_date only_kinds",
        ),
        *JudgingForm.SECTIONS,
    )
    MAIN = "outcome baseline cut source method name blinded"

    outcome = ItemsField("Outcome")
    baseline = forms.CharField(
        label="Baseline",
        required=False,
        help_text="Days after each patient’s day 0 or first visit, or a date such as 2015-01-31.",
        widget=forms.TextInput({"placeholder": DEFAULTS.baseline}),
    )
    cut = forms.CharField(label="Measurements and their cut points", required=False)
    max_length = whole_field("Most items in a rule", DEFAULTS.max_length)
    top = whole_field("Most rules in a summary", DEFAULTS.top)
    summary = forms.ChoiceField(
        label="Summary shown first",
        required=False,
        choices=[(each.value, each.label) for each in Summary],
        initial=DEFAULTS.summary.value,
    )
    alpha = real_field("Alpha of APRX-COLLECTION", DEFAULTS.alpha, "False rules per true one.")
    delta = real_field("Delta of RPGlobal", DEFAULTS.delta, "The share of patients that may differ.")
    exclude = ItemsField("Leave out these items")

    def __init__(self, data: Any, *, cohort: Cohort, like: Mapping[str, Any]) -> None:
        """`like` has the parameters of an earlier analysis, to start from."""
        initial = {**like, "cut": "; ".join(like.get("cut", ()))}
        super().__init__(data, cohorts=Cohort.objects.filter(pk=cohort.pk), initial=initial)
        wanted = " ".join([self.MAIN, *(names for *_, names in self.SECTIONS)]).split()
        self.fields = {name: self.fields[name] for name in wanted}
        outcome, cut = self.fields["outcome"], self.fields["cut"]
        outcome.help_text = (
            "A code or a name. 250* is every code that starts with 250. Commas separate several."
        )
        outcome.widget.attrs |= {"list": "outcomes", "required": True, "autocomplete": "off"}
        if measured := cohort.report.get("measurements"):
            cut.help_text = (
                "Such as bmi=25,30; sbp=140. A name alone is cut in thirds. "
                f"This cohort has {', '.join(measured)}."
            )
        else:
            cut.widget = forms.HiddenInput()

    def clean_cut(self) -> list[str]:
        return str(self.cleaned_data["cut"]).split(";")

    def clean_summary(self) -> str:
        return str(self.cleaned_data["summary"] or DEFAULTS.summary)
