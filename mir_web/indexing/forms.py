"""The forms that collect citations, expand a search and write a curated rule."""

from typing import Any

from django import forms
from django.db.models import QuerySet

from literature.pairs import UnknownConceptError
from literature.terms import MOST_TERMS, parse_terms
from miner.extracts.mapping import CITATION_FIELDS, Headings, Mapping
from mir_web.analyses.models import Analysis
from mir_web.browse.wording import SOURCES
from mir_web.cohorts.forms import FilesField, FilesInput
from mir_web.cohorts.models import MAX_NAME_LENGTH
from mir_web.evidence.fields import MAX_TYPED, ConceptField, ConceptInput
from mir_web.evidence.sources import usable_source_names
from mir_web.home import current_vocabulary
from mir_web.indexing.actions import DEFAULT_CITATIONS, MOST_CITATIONS

MAX_TERMS_TYPED = MAX_TYPED * MOST_TERMS


class TermsField(forms.CharField):
    def __init__(self, label: str, example: str, hint: str = "") -> None:
        widget = ConceptInput({"placeholder": f"For example, {example}"})
        super().__init__(label=label, help_text=hint, max_length=MAX_TERMS_TYPED, widget=widget)

    def clean(self, value: Any) -> Any:
        try:
            return parse_terms(current_vocabulary(), [super().clean(value)])
        except UnknownConceptError as error:
            raise forms.ValidationError(str(error)) from None


class CollectForm(forms.Form):
    files = FilesField(  # type: ignore[assignment]  # a form moves its fields out of its attributes
        label="Files from PubMed",
        required=False,
        widget=FilesInput,
        help_text="PubMed XML, plain or gzipped, or an export in the PubMed format (.nbib or .txt).",
    )
    concept = ConceptField(label="Or the citations on", required=False)
    source = forms.ChoiceField(label="From", required=False)
    limit = forms.IntegerField(
        label="At most",
        required=False,
        min_value=1,
        max_value=MOST_CITATIONS,
        widget=forms.NumberInput({"placeholder": DEFAULT_CITATIONS}),
    )
    headings = forms.ChoiceField(
        label="Headings",
        required=False,
        choices=[("", "Major headings"), (Headings.ALL.value, "All headings")],
    )
    publication_type = forms.CharField(
        label="Publication type",
        required=False,
        max_length=MAX_TYPED,
        widget=forms.TextInput({"placeholder": "any, or for example Review; Case Reports"}),
    )
    subheadings = forms.BooleanField(
        label="Heading/subheading pairs", required=False, help_text="Hepatitis/diagnosis, and not Hepatitis."
    )
    check_tags = forms.BooleanField(
        label="Keep check tags", required=False, help_text="Humans, Male, Adult and the like fill the rules."
    )
    name = forms.CharField(max_length=MAX_NAME_LENGTH, required=False, help_text="Optional.")

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.sources = [(name, SOURCES[name]) for name in usable_source_names() if name != "sample"]
        source: Any = self.fields["source"]
        source.choices = self.sources

    def clean_files(self) -> list[Any]:
        return [file for file in self.cleaned_data["files"] if file]

    def clean(self) -> dict[str, Any]:
        given = self.cleaned_data
        if not self.errors and bool(given["files"]) == bool(given["concept"]):
            raise forms.ValidationError(
                "Give either files or a concept." if self.sources else "Choose a file."
            )
        return given

    @property
    def mapping(self) -> Mapping:
        return Mapping.from_dict({name: self.cleaned_data[name] or None for name in CITATION_FIELDS})


class AnalysisField(forms.ModelChoiceField[Analysis]):
    def label_from_instance(self, analysis: Analysis) -> str:
        return f"{analysis} ({analysis.cohort})"


class ExpandForm(forms.Form):
    q = TermsField(
        "Search for",
        "appendicitis/surgery; peritonitis",
        "MeSH headings, with or without a subheading. A semicolon means AND.",
    )
    analysis = AnalysisField(
        Analysis.objects.none(), label="Mined rules of", required=False, empty_label="No analysis"
    )
    source = forms.ChoiceField(label="Count hits in", required=False)

    def __init__(self, data: Any, *, analyses: QuerySet[Analysis], initial: dict[str, Any]) -> None:
        super().__init__(data, initial=initial)
        fields: dict[str, Any] = self.fields
        fields["analysis"].queryset = analyses
        fields["source"].choices = [(name, SOURCES[name]) for name in usable_source_names()]


class CuratedRuleForm(forms.Form):
    antecedent = TermsField("Where there is", "appendectomy")
    kind = forms.ChoiceField(label="Then", choices=[("add", "add"), ("replace", "replace it with")])
    consequent = TermsField("This", "appendicitis/surgery")
