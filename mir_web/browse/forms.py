"""The forms that start, judge again and edit an analysis. Fields are named as the flags of `mir analyze`."""

import re
from collections.abc import Iterator
from typing import Any

from django import forms
from django.db.models import QuerySet

from literature.options import JudgingOptions
from miner.extracts.scope import Level, Unit
from miner.options import ANALYSIS_LIFT, DEFAULT_LENGTH
from mir_web.browse.wording import SOURCES
from mir_web.cohorts.models import Cohort
from mir_web.evidence.sources import usable_source_names
from ontology.errors import MirError
from ontology.items import Kind

DEFAULTS = JudgingOptions()
NO_LITERATURE = (
    "This server has only the small bundled sample, which is good for a try-out. For real verdicts, set "
    "NCBI_EMAIL to use PubMed, or load a library with “mir load_literature”."
)
METHODS = [
    ("calibrated", "Calibrated (recommended)"),
    ("terms", "Thesis: shared words"),
    ("mesh", "Thesis: shared MeSH headings"),
    ("umls", "Thesis: Semantic Network"),
]
LEVELS = [
    (Level.CODE.value, "Full codes"),
    (Level.CATEGORY.value, "ICD categories"),
    (Level.CCS.value, "CCS groups"),
    (Level.MESH.value, "MeSH concepts"),
]
UNITS = [(Unit.VISIT.value, "In the same visit"), (Unit.PATIENT.value, "In the same patient")]


def _figure(kind: type[forms.IntegerField], label: str, default: object = "", hint: str = "") -> forms.Field:
    widget = forms.NumberInput({"placeholder": default})
    return kind(label=label, required=False, help_text=hint, widget=widget)


def whole_field(label: str, default: object = "", hint: str = "") -> forms.Field:
    return _figure(forms.IntegerField, label, default, hint)


def real_field(label: str, default: object = "", hint: str = "") -> forms.Field:
    return _figure(forms.FloatField, label, default, hint)


def _switch(label: str, hint: str = "", *, on: bool = False) -> forms.Field:
    return forms.BooleanField(label=label, required=False, help_text=hint, initial=on)


def _day(label: str) -> forms.Field:
    return forms.DateField(label=label, required=False, widget=forms.DateInput({"type": "date"}))


class ItemsField(forms.CharField):
    def __init__(self, label: str) -> None:
        super().__init__(label=label, required=False)

    def prepare_value(self, value: Any) -> Any:
        return ", ".join(value) if isinstance(value, list) else value

    def clean(self, value: Any) -> list[str]:
        return [item.strip() for item in re.split("[,;]", super().clean(value)) if item.strip()]


class CohortField(forms.ModelChoiceField[Cohort]):
    def label_from_instance(self, cohort: Cohort) -> str:
        return f"{cohort} (synthetic)" if cohort.synthetic else str(cohort)


class SectionedForm(forms.Form):
    """Rarely needed fields fold away in `SECTIONS`: a title, a line of help, and the fields' names."""

    SECTIONS: tuple[tuple[str, str, str], ...] = ()

    def sections(self) -> Iterator[dict[str, Any]]:
        for title, hint, names in self.SECTIONS:
            fields = [self[name] for name in names.split()]
            touched = any(
                field.errors or field.field.has_changed(field.field.initial, field.value())
                for field in fields
            )
            yield {"title": title, "hint": hint, "fields": fields, "open": touched}

    def refuse(self, error: MirError) -> None:
        field = getattr(error, "field", None)
        self.add_error(field if field in self.fields else None, without_flags(str(error)))


class JudgingForm(SectionedForm):
    SECTIONS: tuple[tuple[str, str, str], ...] = (
        (
            "How rules are judged",
            "A bridge is a concept that the literature ties to both sides of a rule.",
            "before false_bridge_rate levels hide_direct",
        ),
        (
            "Settings of the thesis’s methods",
            "The calibrated method does not use these.",
            "obvious_support top_terms abstracts literature_weight stemming cohort_dictionary",
        ),
    )

    source = forms.ChoiceField(label="Literature", required=False, choices=list(SOURCES.items()))
    method = forms.ChoiceField(label="Method", required=False, choices=METHODS, initial=DEFAULTS.method)
    before = whole_field("Published before", "any year")
    false_bridge_rate = real_field(
        "False-bridge rate", DEFAULTS.false_bridge_rate, "The share of random pairs that may get a bridge."
    )
    levels = whole_field("Concepts in a bridge", DEFAULTS.levels, "At most 1 or 2.")
    hide_direct = _switch("Judge on bridges alone", "Ignores the citations that hold both sides.")
    obvious_support = whole_field("Citations to be obvious", "the median")
    top_terms = whole_field("Terms for each side", DEFAULTS.top_terms)
    abstracts = whole_field("Abstracts for each side", DEFAULTS.abstracts)
    literature_weight = real_field(
        "Weight of the literature", DEFAULTS.literature_weight, "Lambda, from 0 to 1."
    )
    stemming = _switch("Merge words by their stems", on=DEFAULTS.stemming)
    cohort_dictionary = _switch("Keep only words of the cohort’s item names", on=DEFAULTS.cohort_dictionary)

    def __init__(self, data: Any, *, initial: dict[str, Any]) -> None:
        super().__init__(data, initial=initial)
        source: Any = self.fields["source"]
        source.choices = [(name, SOURCES[name]) for name in usable_source_names()]
        if len(source.choices) == 1:
            # The sample is too small to be anyone's default.
            source.choices = [("", "Choose…"), *source.choices]
            source.required, source.help_text = True, NO_LITERATURE

    def clean_method(self) -> str:
        return str(self.cleaned_data["method"] or DEFAULTS.method)


class EditForm(forms.Form):
    name = forms.CharField(label="Name", required=False, max_length=200, help_text="Optional.")
    blinded = _switch(
        "Blind the reviewers",
        "They answer before they see MIR’s verdict or each other’s, and their queue mixes all verdicts.",
    )


class StartForm(EditForm, JudgingForm):
    SECTIONS = (
        (
            "Which rules to look for",
            "Thresholds are inclusive. Left empty, they suit the size of the cohort.",
            "min_patients min_count min_support min_confidence min_lift max_length max_consequent "
            "closed keep_redundant",
        ),
        (
            "Which records to use",
            "Ranges include both ends.",
            "level min_age max_age unit from_date to_date only_sex only_kinds",
        ),
        (
            "Items to require or exclude",
            "Codes, separated by commas. 250* stands for every code that starts with 250.",
            "require require_antecedent require_consequent exclude exclude_antecedent exclude_consequent",
        ),
        *JudgingForm.SECTIONS,
    )

    cohort = CohortField(Cohort.objects.none(), label="Cohort", empty_label=None)
    min_patients = whole_field("Fewest patients", "automatic")
    min_count = whole_field("Lowest count", "any", "Visits or documents that hold both sides.")
    min_support = real_field("Lowest support", "any", "A share of visits: 0.01 is 1%.")
    min_confidence = real_field("Lowest confidence", "any", "0.65 is 65%.")
    min_lift = real_field("Lowest lift", ANALYSIS_LIFT)
    max_length = whole_field("Most items in a rule", DEFAULT_LENGTH)
    max_consequent = whole_field("Most items on the right", 1)
    closed = _switch(
        "Closed bases only", "The exact and approximate A-Close rules, from which the rest follow."
    )
    keep_redundant = _switch("Keep redundant rules", "Those no more confident than a shorter rule.")
    level = forms.ChoiceField(
        label="Level of detail", required=False, choices=LEVELS, initial=Level.CODE.value
    )
    unit = forms.ChoiceField(
        label="Items go together", required=False, choices=UNITS, initial=Unit.VISIT.value
    )
    only_sex = forms.ChoiceField(label="Sex", required=False)
    min_age = real_field("Lowest age", "any")
    max_age = real_field("Highest age", "any")
    from_date = _day("First date")
    to_date = _day("Last date")
    only_kinds = forms.MultipleChoiceField(
        label="Only these kinds of item",
        required=False,
        choices=[(kind.value, f"{kind.capitalize()}s") for kind in Kind],
        widget=forms.CheckboxSelectMultiple({"class": "choices"}),
    )
    require = ItemsField("Require on either side")
    require_antecedent = ItemsField("Require on the left")
    require_consequent = ItemsField("Require on the right")
    exclude = ItemsField("Exclude from both sides")
    exclude_antecedent = ItemsField("Exclude from the left")
    exclude_consequent = ItemsField("Exclude from the right")

    def __init__(self, data: Any, *, cohorts: QuerySet[Cohort], initial: dict[str, Any]) -> None:
        super().__init__(data, initial=initial)
        fields: dict[str, Any] = self.fields
        fields["cohort"].queryset = cohorts
        sexes = sorted({sex for each in cohorts.values_list("sexes", flat=True) for sex in each})
        fields["only_sex"].choices = [("", "Any"), *((sex, sex.capitalize()) for sex in sexes)]


def without_flags(message: str) -> str:
    """A message written for the command line, with each flag called what the form calls it."""

    def label(flag: re.Match[str]) -> str:
        field = StartForm.base_fields.get(flag[1].replace("-", "_"))
        return f"“{field.label}”" if field else flag[0]

    return re.sub(r"--([a-z]+(?:-[a-z]+)*)", label, message)


def described(parameters: dict[str, Any]) -> list[tuple[str, str]]:
    """The parameters that are set and that the method reads, as the form words them."""
    thesis_only = JudgingForm.SECTIONS[1][2].split()
    unread = thesis_only if parameters.get("method") == DEFAULTS.method else ["false_bridge_rate"]
    rows = []
    for name, value in parameters.items():
        field = StartForm.base_fields.get(name)
        if (
            name in unread
            or value is None
            or value == []
            or (value is False and not (field and field.initial))
        ):
            continue
        choices = dict(getattr(field, "choices", ()))
        values = value if isinstance(value, list) else [value]
        text = ", ".join(_worded(choices.get(str(each), each)) for each in values)
        rows.append((str(field.label) if field else name.replace("_", " ").capitalize(), text))
    return rows


def _worded(value: object) -> str:
    if isinstance(value, bool):
        return "Yes" if value else "No"
    return f"{value:g}" if isinstance(value, float) else str(value).removesuffix(" (recommended)")
