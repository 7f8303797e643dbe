"""What the literature's endpoints take and give."""

from typing import Any

from rest_framework import serializers

from literature.options import METHODS, PARTNER_KINDS, RANKINGS
from literature.pairs import UnknownConceptError, require_concept
from mir_web.api.endpoints import Plain
from mir_web.evidence.fields import MAX_TYPED
from mir_web.evidence.questions import MAX_PARTNERS, PARTNERS
from mir_web.evidence.sources import SOURCE_NAMES
from mir_web.home import current_vocabulary


class ConceptSearchSerializer(Plain):
    q = serializers.CharField(max_length=MAX_TYPED, help_text="The starts of some words of a name, or an id.")
    limit = serializers.IntegerField(min_value=1, max_value=50, default=8)


class SuggestedConceptSerializer(Plain):
    id = serializers.CharField()
    name = serializers.CharField()
    types = serializers.ListField(child=serializers.CharField())


class ConceptListSerializer(Plain):
    results = SuggestedConceptSerializer(many=True)


class ConceptIdField(serializers.CharField):
    def __init__(self) -> None:
        super().__init__(max_length=MAX_TYPED, help_text="A MeSH id, name or entry term.")

    def run_validation(self, data: Any = serializers.empty) -> str:
        try:
            return require_concept(current_vocabulary(), super().run_validation(data))
        except UnknownConceptError as error:
            raise serializers.ValidationError(str(error)) from None


class QuestionSerializer(Plain):
    a = ConceptIdField()
    before = serializers.IntegerField(required=False, min_value=1800, max_value=9999)
    ranking = serializers.ChoiceField(RANKINGS, required=False)

    def get_fields(self) -> dict[str, Any]:
        return super().get_fields() | _source_field()


class ExplainSerializer(QuestionSerializer):
    c = ConceptIdField()
    method = serializers.ChoiceField(METHODS, required=False)
    hide_direct = serializers.BooleanField(required=False)


class DiscoverSerializer(QuestionSerializer):
    among = serializers.ChoiceField(list(PARTNER_KINDS), required=False)
    top = serializers.IntegerField(min_value=1, max_value=MAX_PARTNERS, default=PARTNERS)


class EdgeQuerySerializer(Plain):
    a = serializers.CharField(max_length=MAX_TYPED, help_text="The id of the edge's source node.")
    c = serializers.CharField(max_length=MAX_TYPED, help_text="The id of its target node.")
    ids = serializers.CharField(help_text="Its `citations`, joined by commas.")

    def get_fields(self) -> dict[str, Any]:
        return super().get_fields() | _source_field()


def _source_field() -> dict[str, Any]:
    """Not declared with the others, because `source` is taken as an attribute of serializers."""
    return {"source": serializers.ChoiceField(SOURCE_NAMES, required=False)}


class WaitingSerializer(Plain):
    status = serializers.CharField(help_text="`queued` or `running`.")
    message = serializers.CharField(help_text="What it is waiting for, if anything.")


class BridgeSerializer(Plain):
    id = serializers.CharField()
    name = serializers.CharField()


class PairSerializer(Plain):
    a = serializers.CharField()
    c = serializers.CharField()
    a_name = serializers.CharField()
    c_name = serializers.CharField()
    score = serializers.FloatField()
    bridges = BridgeSerializer(many=True)


class ExplanationSerializer(PairSerializer):
    verdict = serializers.CharField()
    reason = serializers.CharField()
    why = serializers.CharField()
    source_size = serializers.IntegerField()
    graph = serializers.DictField(child=serializers.ListField(child=serializers.DictField()))


class PartnerSerializer(PairSerializer):
    rank = serializers.IntegerField()
    count = serializers.IntegerField(
        help_text="The citations that hold both: no more than chance would give."
    )
    types = serializers.ListField(child=serializers.CharField())


class PartnerListSerializer(Plain):
    source_size = serializers.IntegerField()
    results = PartnerSerializer(many=True)


class QuoteSerializer(Plain):
    id = serializers.CharField()
    pmid = serializers.IntegerField(allow_null=True)
    year = serializers.IntegerField(allow_null=True)
    title = serializers.CharField(allow_blank=True)
    sentence = serializers.CharField(allow_blank=True)


class QuoteListSerializer(Plain):
    results = QuoteSerializer(many=True)
