"""The shapes of risk analyses in the API."""

from typing import Any

from rest_framework import serializers

from miner.risk.options import Summary
from mir_web.analyses.serializers import (
    LARGEST_INTEGER,
    MOST_CODES,
    OPTIONAL,
    AnalysisDetailSerializer,
    Fields,
    RuleSerializer,
    SelectionSerializer,
)
from mir_web.risks.findings import SCORES

SUMMARIES = [each.value for each in Summary]


class TextsField(serializers.ListField):
    """A list of texts, or one text."""

    child = serializers.CharField(max_length=500)

    def to_internal_value(self, data: Any) -> Any:
        return super().to_internal_value([data] if isinstance(data, str) else data)


class StartRiskSerializer(SelectionSerializer):
    outcome = TextsField(
        allow_empty=False, max_length=MOST_CODES, help_text="Codes, names, or prefixes as 250*."
    )
    baseline = serializers.CharField(max_length=20, help_text="A number of days, or a date.", **OPTIONAL)
    cut = TextsField(max_length=MOST_CODES, help_text="Each as bmi=25,30.", **OPTIONAL)
    exclude = TextsField(max_length=MOST_CODES, **OPTIONAL)
    min_patients = serializers.IntegerField(max_value=LARGEST_INTEGER, **OPTIONAL)
    max_length = serializers.IntegerField(**OPTIONAL)
    summary = serializers.ChoiceField(SUMMARIES, **OPTIONAL)
    top = serializers.IntegerField(**OPTIONAL)
    alpha = serializers.FloatField(**OPTIONAL)
    delta = serializers.FloatField(**OPTIONAL)


class StudySerializer(serializers.Serializer[dict[str, Any]]):
    """Null stands for what would give a count from 1 to 10 away to a reviewer."""

    outcome = serializers.CharField()
    patients = serializers.IntegerField(allow_null=True, help_text="At risk at baseline.")
    cases = serializers.IntegerField(allow_null=True)
    prevalent = serializers.IntegerField(allow_null=True, help_text="Left out: they had the outcome already.")
    unfollowed = serializers.IntegerField(
        allow_null=True, help_text="Left out: not followed from the baseline."
    )
    tested = serializers.IntegerField(help_text="Combinations of items.")
    significant = serializers.IntegerField(help_text="Those of them that are rules.")


class ScoresSerializer(serializers.Serializer[dict[str, Any]]):
    summary = serializers.ChoiceField(SUMMARIES)
    rules = serializers.IntegerField()

    def get_fields(self) -> Fields:
        return super().get_fields() | {name: serializers.FloatField(allow_null=True) for name in SCORES}


class SummariesSerializer(serializers.Serializer[dict[str, Any]]):
    """The rules of each summary, in the order picked."""

    def get_fields(self) -> Fields:
        return {name: RuleSerializer(many=True) for name in SUMMARIES}


class RiskSerializer(serializers.Serializer[dict[str, Any]]):
    """All but `analysis` is null until the rules are found."""

    analysis = AnalysisDetailSerializer()
    study = StudySerializer(allow_null=True)
    summaries = SummariesSerializer(allow_null=True)
    comparison = ScoresSerializer(many=True, allow_null=True)


class PointSerializer(serializers.Serializer[dict[str, Any]]):
    day = serializers.IntegerField(help_text="From baseline.")
    incidence = serializers.FloatField()


class CurvesSerializer(serializers.Serializer[dict[str, Any]]):
    """Cumulative incidence. A reviewer gets fewer points, and none where the events are too few."""

    covered = PointSerializer(many=True)
    others = PointSerializer(many=True)
