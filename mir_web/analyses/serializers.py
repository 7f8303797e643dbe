"""The shapes of analyses and rules in the API."""

from dataclasses import fields
from typing import Any

from rest_framework import serializers

from literature.options import METHODS, JudgingOptions
from miner.extracts.scope import Level, Unit
from miner.options import ITEM_FIELDS, WHOLE_FIELDS
from mir_web.analyses.filters import REASONS
from mir_web.analyses.models import Analysis, DataCheck, Tier, Verdict
from mir_web.analyses.viewer import COUNTS, FIGURES, Viewer
from mir_web.evidence.sources import SOURCE_NAMES
from mir_web.indexing.shares import CLASSES
from mir_web.jobs.models import Status
from ontology.items import Kind

STATUSES = [status.value for status in Status if status != Status.WAITING]
# More codes than any patient's record holds.
MOST_CODES = 1000
LARGEST_INTEGER = 2**31 - 1

Fields = dict[str, "serializers.Field[Any, Any, Any, Any]"]
OPTIONAL: dict[str, Any] = {"required": False, "allow_null": True}


def _texts(**options: Any) -> serializers.ListField:
    return serializers.ListField(
        child=serializers.CharField(max_length=500), max_length=MOST_CODES, **options
    )


class Strict(serializers.Serializer[Any]):
    """A misspelt threshold is an error, not a silent default."""

    def to_internal_value(self, data: Any) -> Any:
        values = super().to_internal_value(data)
        if unknown := sorted(set(data) - set(self.fields) - {"csrfmiddlewaretoken"}):
            raise serializers.ValidationError(dict.fromkeys(unknown, "There is no such option."))
        return values


class JudgingSerializer(Strict):
    source = serializers.ChoiceField(SOURCE_NAMES, **OPTIONAL)  # type: ignore[assignment]
    method = serializers.ChoiceField(METHODS, **OPTIONAL)

    def get_fields(self) -> Fields:
        by_type: dict[type, Any] = {bool: serializers.BooleanField, float: serializers.FloatField}
        knobs = {
            field.name: by_type.get(type(field.default), serializers.IntegerField)(**OPTIONAL)
            for field in fields(JudgingOptions)
        }
        return knobs | super().get_fields()


class SelectionSerializer(JudgingSerializer):
    """What any kind of analysis takes."""

    cohort = serializers.IntegerField(min_value=1, max_value=LARGEST_INTEGER)
    name = serializers.CharField(max_length=200, required=False, allow_blank=True)
    blinded = serializers.BooleanField(required=False)
    level = serializers.ChoiceField([each.value for each in Level], **OPTIONAL)
    min_age = serializers.FloatField(min_value=0, max_value=200, **OPTIONAL)
    max_age = serializers.FloatField(min_value=0, max_value=200, **OPTIONAL)
    only_sex = serializers.CharField(max_length=50, **OPTIONAL)
    from_date = serializers.DateField(**OPTIONAL)
    to_date = serializers.DateField(**OPTIONAL)
    only_kinds = serializers.ListField(
        child=serializers.ChoiceField([each.value for each in Kind]), **OPTIONAL
    )


class StartSerializer(SelectionSerializer):
    unit = serializers.ChoiceField([each.value for each in Unit], **OPTIONAL)
    min_support = serializers.FloatField(**OPTIONAL)
    min_confidence = serializers.FloatField(**OPTIONAL)
    min_lift = serializers.FloatField(**OPTIONAL)
    keep_redundant = serializers.BooleanField(**OPTIONAL)
    closed = serializers.BooleanField(**OPTIONAL)

    def get_fields(self) -> Fields:
        wholes = {
            name: serializers.IntegerField(max_value=LARGEST_INTEGER, **OPTIONAL) for name in WHOLE_FIELDS
        }
        return super().get_fields() | wholes | {name: _texts(**OPTIONAL) for name in ITEM_FIELDS}


class EditSerializer(Strict):
    name = serializers.CharField(max_length=200, required=False, allow_blank=True)
    blinded = serializers.BooleanField(required=False)


class AnalysisSerializer(serializers.Serializer[Viewer]):
    id = serializers.IntegerField(source="analysis.pk")
    cohort = serializers.IntegerField(source="analysis.cohort_id")
    name = serializers.CharField(source="analysis.name")
    kind = serializers.ChoiceField(Analysis.Kinds.values, source="analysis.kind")
    synthetic = serializers.BooleanField(source="analysis.cohort.synthetic")
    blinded = serializers.BooleanField(source="analysis.blinded")
    status = serializers.ChoiceField(STATUSES, source="analysis.status")
    stage = serializers.CharField(source="analysis.stage")
    completed = serializers.IntegerField(source="analysis.completed", help_text="Of `total`, in this stage.")
    total = serializers.IntegerField(source="analysis.total")
    seconds_left = serializers.SerializerMethodField()
    message = serializers.CharField(help_text="Why it failed or found no rule, or what it is waiting for.")
    created = serializers.DateTimeField(source="analysis.created")
    finished = serializers.DateTimeField(source="analysis.finished", allow_null=True)
    parameters = serializers.DictField(help_text="With the defaults that were used, once it is mined.")
    source_size = serializers.IntegerField(source="analysis.source_size", allow_null=True)
    vocabulary_release = serializers.CharField(source="analysis.vocabulary_release")
    rule_count = serializers.IntegerField(source="analysis.rule_count")

    def get_seconds_left(self, viewer: Viewer) -> int | None:
        left = viewer.analysis.time_left
        return None if left is None else round(left.total_seconds())


class AnalysisDetailSerializer(AnalysisSerializer):
    calibration = serializers.JSONField(source="analysis.calibration", allow_null=True)
    verdict_counts = serializers.DictField(child=serializers.IntegerField(), allow_null=True)


class RuleSerializer(serializers.Serializer[dict[str, Any]]):
    """A rule. Null stands for what is withheld, blinded, not known yet, or infinite."""

    id = serializers.IntegerField()
    analysis = serializers.IntegerField()
    antecedent = serializers.ListField(child=serializers.CharField())
    consequent = serializers.ListField(child=serializers.CharField())
    antecedent_names = serializers.ListField(child=serializers.CharField())
    consequent_names = serializers.ListField(child=serializers.CharField())
    verdict = serializers.ChoiceField(Verdict.values, allow_null=True)
    reason = serializers.ChoiceField([value for value, _ in REASONS], allow_null=True)
    why = serializers.CharField(allow_null=True)
    score = serializers.FloatField(allow_null=True)
    data_check = serializers.ChoiceField(DataCheck.values, allow_null=True)
    confounder = serializers.CharField(allow_null=True)
    reversed = serializers.BooleanField(allow_null=True)
    weakest_item = serializers.CharField(allow_null=True, help_text="The item that the odds ratios describe.")
    kinship = serializers.ChoiceField(
        list(CLASSES), allow_null=True, help_text="How MeSH relates the two items of a pair."
    )
    shorter = serializers.IntegerField(allow_null=True, help_text="The rule to which this one adds nothing.")
    shorter_antecedent = serializers.ListField(child=serializers.CharField(), allow_null=True)
    tier = serializers.ChoiceField([name.lower() for name in Tier.names], allow_null=True)
    card = serializers.IntegerField(help_text="Shared by near-duplicates.")
    leads_card = serializers.BooleanField(allow_null=True)
    details = serializers.DictField(help_text="Which side is recorded first, or the figures of a risk rule.")
    withheld = serializers.BooleanField(help_text="Its figures would give a count from 1 to 10 away.")

    def get_fields(self) -> Fields:
        return super().get_fields() | {
            name: (serializers.IntegerField if name in COUNTS else serializers.FloatField)(allow_null=True)
            for name in FIGURES
        }


class EvidenceSerializer(serializers.Serializer[dict[str, Any]]):
    status = serializers.CharField()
    why = serializers.CharField()
    score = serializers.FloatField()
    bridges = serializers.ListField(child=serializers.DictField(child=serializers.CharField()))
    graph = serializers.DictField(child=serializers.ListField(child=serializers.DictField()))


class LookupSerializer(Strict):
    analysis = serializers.IntegerField(min_value=1, max_value=LARGEST_INTEGER)
    codes = _texts(allow_empty=False)
    verdict = serializers.ChoiceField([*Verdict.values, "flagged"], required=False)
    data_check = serializers.ChoiceField(DataCheck.values, required=False)
    limit = serializers.IntegerField(min_value=1, max_value=1000, default=100)


class AppliedRuleSerializer(RuleSerializer):
    consequent_present = serializers.BooleanField(help_text="The patient has the consequent already.")


class LookupResultSerializer(serializers.Serializer[dict[str, Any]]):
    total = serializers.IntegerField(help_text="How many rules apply; `results` has the strongest `limit`.")
    results = AppliedRuleSerializer(many=True)
    unmatched = serializers.ListField(child=serializers.CharField(), help_text="Codes that are in no rule.")
