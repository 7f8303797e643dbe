from typing import Any

from django import forms
from django.core.validators import RegexValidator
from django.db.models import QuerySet

from mir_web.cohorts.models import MAX_NAME_LENGTH, Cohort
from mir_web.evidence.fields import MAX_TYPED, ConceptInput
from mir_web.notes.models import MAX_ITEM_NAME_LENGTH, STORABLE_CHOICES

ITEM_NAME = RegexValidator(r"^\w[\w -]*\Z", "Use letters, digits, spaces and hyphens.")


def _column(label: str, placeholder: str) -> forms.CharField:
    widget = forms.TextInput({"placeholder": placeholder})
    return forms.CharField(label=label, max_length=MAX_NAME_LENGTH, required=False, widget=widget)


class TrainForm(forms.Form):
    train = forms.FileField(
        label="Labelled notes", help_text="CSV, TSV, xlsx or Parquet, with a row for each note."
    )
    test = forms.FileField(
        label="Test notes",
        required=False,
        help_text="Optional. Without them, 40% of the patients are set aside.",
    )
    name = forms.CharField(max_length=MAX_NAME_LENGTH, required=False)
    method = forms.ChoiceField(choices=[("", "All, and choose the best"), *STORABLE_CHOICES], required=False)
    text = _column("Text column", "text")
    label = _column("Label column", "label")
    patient = _column("Patient column", "if any")


class LabelForm(forms.Form):
    cohort = forms.ModelChoiceField(Cohort.objects.none(), empty_label=None)
    name = forms.CharField(
        label="Name of the items",
        max_length=MAX_ITEM_NAME_LENGTH,
        validators=[ITEM_NAME],
        widget=forms.TextInput({"placeholder": "smoking"}),
    )

    def __init__(self, data: Any, cohorts: QuerySet[Cohort]) -> None:
        super().__init__(data)
        cohort: Any = self.fields["cohort"]
        cohort.queryset = cohorts


class ConceptForm(forms.Form):
    concept = forms.CharField(max_length=MAX_TYPED, widget=ConceptInput)
