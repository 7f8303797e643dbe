"""The form with which an owner corrects how an extract was read. It is built from the mapping's fields."""

from dataclasses import Field, fields
from typing import Any

from django import forms
from django.forms.utils import pretty_name

from miner.extracts.errors import InvalidMappingError
from miner.extracts.mapping import CITATION_FIELDS, NO_COLUMN, Mapping, Shape
from mir_web.cohorts.models import Cohort

Choices = list[tuple[str, str]]

# What most corrections touch. The rest is folded away.
COMMON = (
    "layout",
    "table",
    "system",
    "patient",
    "visit",
    "date",
    "age",
    "sex",
    "codes",
    "flags",
    *CITATION_FIELDS,
)
LABELS = {
    "codes": "Conditions",
    "system": "Code system",
    "version": "Code version",
    "label": "Code names",
    "patient": "Patient id",
    "visit": "Visit id",
    "end": "End of follow-up",
    "kinds": "Further kinds",
}
SPELLED_OUT = {"dmy": "Day first", "mdy": "Month first", "ICD9CM": "ICD-9-CM", "ICD10CM": "ICD-10-CM"}
AUTOMATIC = ("", "Let MIR decide")


def describe_mapping(cohort: Cohort) -> list[tuple[str, str]]:
    """Each field of the mapping that is in use, under the form's name for it."""
    values = ((option.name, cohort.mapping.get(option.name)) for option in fields(Mapping))
    return [
        (LABELS.get(name) or pretty_name(name), _in_words(value))
        for name, value in values
        if value and value not in (NO_COLUMN, [NO_COLUMN]) and [value] != cohort.file_names
    ]


def _in_words(value: object) -> str:
    return ", ".join(value) if isinstance(value, list) else "yes" if value is True else str(value)


class MappingForm(forms.Form):
    """Starts from the reading as it stands. Only what the owner changes becomes a correction."""

    def __init__(self, cohort: Cohort, data: Any = None) -> None:
        self.cohort = cohort
        super().__init__(data, initial=cohort.mapping | cohort.corrections)
        self.asked = {question["field"]: question for question in cohort.questions}
        self.columns = self._columns()
        of_citations = cohort.of_citations or not cohort.corrections.keys().isdisjoint(CITATION_FIELDS)
        for option in fields(Mapping):
            if (option.name in CITATION_FIELDS) != of_citations:
                continue
            # FHIR has no columns to choose from.
            is_about_columns = option.metadata["shape"] in (Shape.COLUMN, Shape.COLUMNS)
            if self.columns or not is_about_columns or option.name in (*self.initial, *self.asked):
                self.fields[option.name] = self._field(option)

    def can_help(self) -> bool:
        """No mapping mends files that could not even be opened."""
        cohort = self.cohort
        opened = cohort.stored or cohort.tables or cohort.questions or cohort.corrections
        return bool(opened) and not cohort.active and not cohort.confirmed

    def _columns(self) -> Choices:
        """Columns of the main table go by their own name, and others by `table:column`."""
        tables = self.cohort.tables
        main = tables[0]["name"] if len(tables) == 1 else self.initial.get("table")
        return [
            (column, column) if table["name"] == main else (f"{table['name']}:{column}",) * 2
            for table in sorted(tables, key=lambda table: table["name"] != main)
            for column in table["columns"]
        ]

    def _field(self, option: Field[Any]) -> forms.Field:
        name, shape = option.name, option.metadata["shape"]
        if question := self.asked.get(name):
            answers = [(choice, SPELLED_OUT.get(choice, choice)) for choice in question["choices"]]
            return forms.ChoiceField(label=question["text"], choices=answers, widget=forms.RadioSelect)
        shared = {"label": LABELS.get(name), "help_text": option.metadata["help"], "required": False}
        listed = [
            (str(choice), SPELLED_OUT.get(choice, str(choice))) for choice in option.metadata["choices"]
        ]
        if name == "table":
            shape, listed = Shape.CHOICE, [(table["name"],) * 2 for table in self.cohort.tables]
        match shape:
            case Shape.SWITCH:
                return forms.BooleanField(**shared)
            case Shape.TEXT:
                return forms.CharField(strip=False, **shared)
            case Shape.COLUMNS | Shape.CHOICES:
                choices = self._with_current(name, listed or self.columns)
                widget = forms.CheckboxSelectMultiple()
                return forms.MultipleChoiceField(choices=choices, widget=widget, **shared)
        choices = listed if shape is Shape.CHOICE else [(NO_COLUMN, "No such column"), *self.columns]
        return forms.ChoiceField(choices=[AUTOMATIC, *self._with_current(name, choices)], **shared)

    def _with_current(self, name: str, choices: Choices) -> Choices:
        """The present value may be a pattern, or another spelling of a column. Ticked boxes come first."""
        value = self.initial.get(name) or []
        current = value if isinstance(value, list) else [value]
        labels = dict(choices)
        first = current if isinstance(value, list) else [each for each in current if each not in labels]
        return list(({each: each for each in first} | labels).items())

    def questions(self) -> list[forms.BoundField]:
        return [self[name] for name in self.asked]

    def common(self) -> list[forms.BoundField]:
        return [self[name] for name in COMMON if name in self.fields]

    def rare(self) -> list[forms.BoundField]:
        """While there are questions, all else is folded away. The lists of boxes go last."""
        rest = [field for field in self if field.name not in (self.asked or COMMON)]
        return sorted(rest, key=lambda field: field.use_fieldset)

    def clean(self) -> dict[str, Any]:
        changed = {name: value for name, value in self.cleaned_data.items() if name in self.changed_data}
        for option in fields(Mapping):
            if option.metadata["shape"] is Shape.COLUMNS and changed.get(option.name) == []:
                changed[option.name] = [NO_COLUMN]
        try:
            self.mapping = Mapping.from_dict(self.cohort.corrections | changed)
        except InvalidMappingError as error:
            raise forms.ValidationError(str(error)) from None
        return self.cleaned_data
