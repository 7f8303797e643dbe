"""What the indexing endpoints take and give."""

from typing import Any

from rest_framework import serializers

from literature.expansion import MOST_OFFERS, RuleKind
from literature.pairs import UnknownConceptError
from literature.terms import MOST_TERMS, Terms, parse_terms
from miner.extracts.mapping import Headings
from mir_web.analyses.serializers import LARGEST_INTEGER, Fields, Strict
from mir_web.api.endpoints import Plain
from mir_web.cohorts.models import MAX_NAME_LENGTH
from mir_web.evidence.fields import MAX_TYPED
from mir_web.evidence.serializers import ConceptIdField
from mir_web.evidence.sources import SOURCE_NAMES
from mir_web.home import current_vocabulary
from mir_web.indexing.actions import MOST_CITATIONS
from mir_web.indexing.forms import MAX_TERMS_TYPED
from mir_web.indexing.models import CURATED_KINDS, CuratedRule
from mir_web.indexing.shares import BASES, CLASSES


def _texts(**options: Any) -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(), **options)


def _key(**options: Any) -> serializers.IntegerField:
    return serializers.IntegerField(min_value=1, max_value=LARGEST_INTEGER, required=False, **options)


def _maybe(kind: type[serializers.IntegerField | serializers.FloatField], about: str = "") -> Any:
    return kind(allow_null=True, help_text=about or None)


class TermsField(serializers.ListField):
    """Each a MeSH id, name or entry term, with or without `/subheading`."""

    def __init__(self, **options: Any) -> None:
        child = serializers.CharField(max_length=MAX_TERMS_TYPED)
        super().__init__(**{"child": child, "min_length": 1, "max_length": MOST_TERMS, **options})

    def run_validation(self, data: Any = serializers.empty) -> Terms:
        try:
            return parse_terms(current_vocabulary(), super().run_validation(data))
        except UnknownConceptError as error:
            raise serializers.ValidationError(str(error)) from None


class WithSource(Plain):
    def get_fields(self) -> Fields:
        # Declared here, because `source` is taken as an attribute of serializers.
        return super().get_fields() | {"source": serializers.ChoiceField(SOURCE_NAMES, required=False)}


class CollectSerializer(WithSource, Strict):
    concept = ConceptIdField()
    limit = serializers.IntegerField(min_value=1, max_value=MOST_CITATIONS, required=False)
    name = serializers.CharField(max_length=MAX_NAME_LENGTH, required=False, allow_blank=True)
    headings = serializers.ChoiceField([each.value for each in Headings], required=False)
    publication_type = serializers.CharField(max_length=MAX_TYPED, required=False, allow_blank=True)
    subheadings = serializers.BooleanField(required=False)
    check_tags = serializers.BooleanField(required=False)


class CollectionSerializer(Plain):
    documents = serializers.IntegerField()
    fewest_items = serializers.IntegerField()
    most_items = serializers.IntegerField()
    mean_items = serializers.FloatField()


class ShareSerializer(Plain):
    basis = serializers.ChoiceField(BASES)
    rules = serializers.IntegerField()
    share = _maybe(serializers.FloatField, "Of all rules.")
    pairs = serializers.IntegerField(help_text="Rules between two concepts. Each class's share is of these.")

    def get_fields(self) -> Fields:
        found = super().get_fields()
        for name in CLASSES:
            found |= {name: serializers.IntegerField(), f"{name}_share": _maybe(serializers.FloatField)}
        return found


class SharesSerializer(Plain):
    collection = CollectionSerializer(allow_null=True, help_text="For a cohort of citations.")
    results = ShareSerializer(many=True)
    has_see_also = serializers.BooleanField(help_text="Whether the vocabulary has see-also links.")


class ExpandSerializer(WithSource):
    q = TermsField(help_text="A heading or heading/subheading. Give it again for AND.")
    analysis = _key(help_text="An analysis of citations, whose rules apply beside your curated ones.")
    accept = _texts(required=False, max_length=4 * MOST_OFFERS, help_text="The `term` of an offer to apply.")
    decline = _texts(required=False, max_length=4 * MOST_OFFERS, help_text="An added `term` to leave out.")


class ChangeSerializer(Plain):
    kind = serializers.ChoiceField([each.value for each in RuleKind])
    term = serializers.CharField()
    name = serializers.CharField()
    because = _texts(help_text="The terms of the search that the rule matched.")
    applied = serializers.BooleanField(help_text="False for an offer not accepted, or a term declined.")
    backward = serializers.BooleanField(help_text="The term implies the search's, and not the reverse.")
    rule = _maybe(serializers.IntegerField)
    curated_rule = _maybe(serializers.IntegerField)
    confidence = _maybe(serializers.FloatField)
    count = _maybe(serializers.IntegerField)
    gain = _maybe(serializers.IntegerField, "The hits that it alone adds. Not counted on live PubMed.")


class ExpansionSerializer(Plain):
    original_query = serializers.CharField()
    query = serializers.CharField()
    original_hits = _maybe(serializers.IntegerField)
    hits = _maybe(serializers.IntegerField)
    changes = ChangeSerializer(many=True)
    message = serializers.CharField(help_text="Why the source gave no hits.")

    def get_fields(self) -> Fields:
        return super().get_fields() | {"source": serializers.ChoiceField(SOURCE_NAMES, allow_null=True)}


class CurateSerializer(Strict):
    kind = serializers.ChoiceField(CURATED_KINDS)
    rule = _key(help_text="A mined rule, which gives whichever side is left out.")
    antecedent = TermsField(required=False)
    consequent = TermsField(required=False)

    def validate(self, given: dict[str, Any]) -> dict[str, Any]:
        if "rule" not in given and not given.keys() >= {"antecedent", "consequent"}:
            raise serializers.ValidationError("Give an antecedent and a consequent, or a mined rule.")
        return given


class CuratedRuleSerializer(serializers.Serializer[CuratedRule]):
    id = serializers.IntegerField()
    kind = serializers.ChoiceField(CURATED_KINDS)
    antecedent = _texts()
    consequent = _texts()
    antecedent_names = serializers.SerializerMethodField()
    consequent_names = serializers.SerializerMethodField()
    created = serializers.DateTimeField()

    def get_antecedent_names(self, rule: CuratedRule) -> list[str]:
        return [term.name(current_vocabulary()) for term in rule.as_rule().antecedent]

    def get_consequent_names(self, rule: CuratedRule) -> list[str]:
        return [term.name(current_vocabulary()) for term in rule.as_rule().consequent]


class PlaceSerializer(Plain):
    start = serializers.IntegerField(min_value=0, max_value=LARGEST_INTEGER, default=0)
    page_size = serializers.IntegerField(min_value=1, max_value=1000, default=100)


class DocumentSearchSerializer(PlaceSerializer):
    finding = serializers.CharField(max_length=MAX_TYPED, required=False, help_text="A finding's `key`.")


class FindingSerializer(Plain):
    key = serializers.CharField()
    kind = serializers.ChoiceField(["redundant", *(kind for kind, _ in CURATED_KINDS)])
    found = _texts()
    remove = _texts()
    add = _texts()
    count = serializers.IntegerField(help_text="Documents or visits.")


class CheckSerializer(Plain):
    checked = serializers.IntegerField(help_text="Documents or visits.")
    flagged = serializers.IntegerField(help_text="Those with a finding.")
    next = serializers.CharField(allow_null=True)
    results = FindingSerializer(many=True)


class DocumentSerializer(Plain):
    id = serializers.CharField()
    pmid = _maybe(serializers.IntegerField)
    year = _maybe(serializers.IntegerField)
    title = serializers.CharField()
    findings = FindingSerializer(many=True)


class DocumentListSerializer(Plain):
    next = serializers.CharField(allow_null=True)
    results = DocumentSerializer(many=True)
