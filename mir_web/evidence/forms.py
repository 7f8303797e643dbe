"""The two forms of the Explore page."""

from typing import Any

from django import forms

from literature.options import PARTNER_KINDS, RANKINGS
from mir_web.browse.forms import METHODS
from mir_web.browse.wording import SOURCES
from mir_web.evidence.fields import ConceptField
from mir_web.evidence.sources import usable_source_names

RANKING_NAMES = ("Enrichment", "Average mutual information", "Minimum mutual information")


def _concept(label: str, example: str) -> ConceptField:
    field = ConceptField(label=label)
    field.widget.attrs["placeholder"] = f"For example, {example}"
    return field


class QuestionForm(forms.Form):
    source = forms.ChoiceField(label="Literature", required=False)
    before = forms.IntegerField(
        label="Published before",
        required=False,
        min_value=1800,
        max_value=9999,
        widget=forms.NumberInput({"placeholder": "any year"}),
    )
    ranking = forms.ChoiceField(
        label="Rank by", required=False, choices=list(zip(RANKINGS, RANKING_NAMES, strict=True))
    )

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        source = self.fields["source"]
        assert isinstance(source, forms.ChoiceField)
        source.choices = [(name, SOURCES[name]) for name in usable_source_names()]


class ExplainForm(QuestionForm):
    a = _concept("One concept", "obesity")
    c = _concept("Another concept", "asthma")
    method = forms.ChoiceField(label="Method", required=False, choices=METHODS)
    hide_direct = forms.BooleanField(label="Ignore the citations that hold both", required=False)

    field_order = ["a", "c", "source", "before", "method", "ranking", "hide_direct"]


class DiscoverForm(QuestionForm):
    a = _concept("Start from", "migraine")
    among = forms.ChoiceField(
        label="Look among",
        required=False,
        choices=[("", "All concepts"), *((kind, kind.capitalize()) for kind in PARTNER_KINDS)],
    )

    field_order = ["a", "among", "source", "before", "ranking"]
