"""A form field for one MeSH concept, with autocomplete. Any page can use it."""

from typing import Any

from django import forms

from literature.pairs import UnknownConceptError, require_concept
from mir_web.home import current_vocabulary

# MeSH's longest term has under 250 characters.
MAX_TYPED = 300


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
            return require_concept(current_vocabulary(), text) if text else ""
        except UnknownConceptError as error:
            raise forms.ValidationError(str(error)) from None
