"""What the literature's endpoints take and give."""

from typing import Any

from rest_framework import serializers

from mir_web.evidence.fields import MAX_TYPED

Plain = serializers.Serializer[Any]


class ConceptSearchSerializer(Plain):
    q = serializers.CharField(max_length=MAX_TYPED, help_text="The starts of some words of a name, or an id.")
    limit = serializers.IntegerField(min_value=1, max_value=50, default=8)


class SuggestedConceptSerializer(Plain):
    id = serializers.CharField()
    name = serializers.CharField()
    types = serializers.ListField(child=serializers.CharField())


class ConceptListSerializer(Plain):
    results = SuggestedConceptSerializer(many=True)
