"""A form field for one MeSH concept, with autocomplete. Any page can use it."""

from typing import Any

from django import forms

from mir_web.home import current_vocabulary
from ontology.errors import MirError

# MeSH's longest term has under 250 characters.
MAX_TYPED = 300


class UnknownConceptError(MirError):
    def __init__(self, message: str, field: str) -> None:
        super().__init__(message)
        self.field = field


class ConceptInput(forms.TextInput):
    template_name = "evidence/concept_input.html"


class ConceptField(forms.CharField):
    """Takes a descriptor id, a name or an entry term, and cleans to the id."""

    widget = ConceptInput

    def __init__(self, **options: Any) -> None:
        super().__init__(max_length=MAX_TYPED, **options)

    def clean(self, value: Any) -> str:
        text = super().clean(value)
        try:
            return find_concept(text) if text else ""
        except UnknownConceptError as error:
            raise forms.ValidationError(str(error)) from None


def find_concept(text: str, field: str = "") -> str:
    vocabulary = current_vocabulary()
    if concept := vocabulary.find(text):
        return concept
    near = "; ".join(map(vocabulary.name, vocabulary.suggest(text, 3)))
    advice = f"Did you mean one of these? {near}." if near else "Try another name for it."
    raise UnknownConceptError(f"MeSH has no heading “{text}”. {advice}", field)
