from typing import Any

from django import forms
from django.conf import settings

from miner.extracts.limits import MAX_UPLOAD_BYTES
from mir_web.cohorts.browsing import SHOWN, Concept
from mir_web.cohorts.models import MAX_NAME_LENGTH, SHARED_ROLES, Role
from mir_web.cohorts.uploads import TOO_LARGE
from mir_web.evidence.fields import ConceptField

# Each word of a search is a condition of its query.
MAX_SEARCH_LENGTH = 200


class FilesInput(forms.FileInput):
    allow_multiple_selected = True


class FilesField(forms.FileField):
    def clean(self, data: Any, initial: Any = None) -> list[Any]:
        clean_one = super().clean
        return [clean_one(file) for file in data or [None]]


class UploadForm(forms.Form):
    files = FilesField(  # type: ignore[assignment]  # a form moves its fields out of its attributes
        widget=FilesInput(
            {
                "data-most-bytes": MAX_UPLOAD_BYTES,
                "data-too-large": TOO_LARGE,
                "data-most-files": settings.DATA_UPLOAD_MAX_NUMBER_FILES,
            }
        ),
        # An export may have an empty table. The reader says so if nothing else is left.
        allow_empty_file=True,
        help_text="CSV, TSV, xlsx, Parquet or FHIR, plain, gzipped or zipped. Add related tables too.",
    )
    name = forms.CharField(
        max_length=MAX_NAME_LENGTH, required=False, help_text="Optional. Colleagues will see this name."
    )


class NameForm(forms.Form):
    name = forms.CharField(max_length=MAX_NAME_LENGTH)


class ShareForm(forms.Form):
    username = forms.CharField(label="Account", max_length=150)
    role = forms.ChoiceField(choices=SHARED_ROLES, initial=Role.REVIEWER)
    new_account = forms.BooleanField(
        label="Make this account",
        required=False,
        help_text="You get a link with which they choose a password.",
    )


class ItemSearchForm(forms.Form):
    search = forms.CharField(label="Name or code", max_length=MAX_SEARCH_LENGTH, required=False)
    show = forms.ChoiceField(
        choices=[("", "All items"), *((name, name.capitalize()) for name in SHOWN)], required=False
    )


class VisitSearchForm(forms.Form):
    extract_id = forms.CharField(label="Patient or visit id, as the extract has it")


class ConceptsForm(forms.Form):
    keep = forms.MultipleChoiceField(
        label="Concepts",
        widget=forms.CheckboxSelectMultiple,
        required=False,
        help_text="Untick a wrong one. No concept is better than a wrong one.",
    )
    add = ConceptField(label="Add a MeSH heading", required=False)

    def __init__(self, concepts: list[Concept], data: Any = None) -> None:
        super().__init__(data, initial={"keep": [concept.id for concept in concepts]})
        keep: Any = self.fields["keep"]
        keep.choices = [(concept.id, f"{concept.name} ({concept.id})") for concept in concepts]

    @property
    def concepts(self) -> list[str]:
        return [each for each in (self.cleaned_data["add"], *self.cleaned_data["keep"]) if each]
