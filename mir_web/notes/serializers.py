"""What the endpoints for notes take and give."""

from typing import Any

from rest_framework import serializers

from mir_web.api.endpoints import Plain
from mir_web.cohorts.models import MAX_NAME_LENGTH
from mir_web.evidence.fields import MAX_TYPED
from mir_web.notes.forms import ITEM_NAME
from mir_web.notes.models import MAX_ITEM_NAME_LENGTH, METHOD_CHOICES, STORABLE_CHOICES, Labelling, TextModel

JOB_FIELDS = ["created", "status", "stage", "completed", "total", "message"]


def _optional_text(help_text: str) -> serializers.CharField:
    return serializers.CharField(
        max_length=MAX_NAME_LENGTH, required=False, allow_blank=True, help_text=help_text
    )


def _texts(**options: Any) -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(), **options)


class TrainSerializer(Plain):
    train = serializers.FileField(help_text="A table of labelled notes.")
    test = serializers.FileField(required=False, help_text="By default, 40% of the training patients.")
    name = _optional_text("By default, the file's.")
    method = serializers.ChoiceField(
        STORABLE_CHOICES, required=False, help_text="By default, all are compared."
    )
    text = _optional_text("The notes' column.")
    label: Any = _optional_text("The labels' column.")
    patient = _optional_text("The column of patient ids.")


class MethodResultSerializer(Plain):
    """Scores on the test notes, with 95% intervals. `gain` is the accuracy less the baseline's."""

    method = serializers.ChoiceField(METHOD_CHOICES)
    chosen = serializers.BooleanField()
    accuracy = serializers.FloatField()
    accuracy_low = serializers.FloatField()
    accuracy_high = serializers.FloatField()
    macro_f1 = serializers.FloatField()
    macro_f1_low = serializers.FloatField()
    macro_f1_high = serializers.FloatField()
    baseline = serializers.CharField(allow_null=True)
    gain = serializers.FloatField(allow_null=True)
    gain_low = serializers.FloatField(allow_null=True)
    gain_high = serializers.FloatField(allow_null=True)
    cv_accuracy = serializers.FloatField(help_text="On the training notes. The choice goes by this.")
    scale = serializers.FloatField(allow_null=True)
    labels = _texts()
    confusion = serializers.ListField(
        child=serializers.ListField(child=serializers.IntegerField()),
        help_text="A row for each true label, and a column for each predicted one.",
    )


class TextModelSerializer(serializers.ModelSerializer[TextModel]):
    method = serializers.CharField(
        read_only=True, help_text="The one asked for. Empty when all are compared."
    )
    stored_method = serializers.CharField(
        read_only=True, help_text="The one that labels cohorts, once trained."
    )

    class Meta:
        model = TextModel
        fields = ["id", "name", *JOB_FIELDS, "method", "stored_method", "training_notes", "test_notes"]
        read_only_fields = ["name", *JOB_FIELDS, "training_notes", "test_notes"]


class TextModelDetailSerializer(TextModelSerializer):
    remarks = _texts(read_only=True)
    results = MethodResultSerializer(many=True, read_only=True)

    class Meta(TextModelSerializer.Meta):
        fields = [*TextModelSerializer.Meta.fields, "remarks", "results"]


class ClusterGroupSerializer(Plain):
    kind = serializers.ChoiceField(["label", "condition"])
    name = serializers.CharField()
    words = _texts(help_text="The cluster's words that are typical of these notes.")


class WordClusterSerializer(Plain):
    number = serializers.IntegerField()
    words = _texts()
    more_words = serializers.IntegerField()
    shared_words = _texts(help_text="Typical of two or more of the groups.")
    groups = ClusterGroupSerializer(many=True)


class WordClustersSerializer(Plain):
    clusters = WordClusterSerializer(many=True)


class StartLabellingSerializer(Plain):
    cohort = serializers.IntegerField(min_value=1, max_value=2**63 - 1)
    name = serializers.CharField(
        max_length=MAX_ITEM_NAME_LENGTH, validators=[ITEM_NAME], help_text="Items are called name=label."
    )


class LabelItemSerializer(Plain):
    key = serializers.CharField()
    visits = serializers.IntegerField()


class LabellingSerializer(serializers.ModelSerializer[Labelling]):
    items = LabelItemSerializer(many=True, read_only=True)

    class Meta:
        model = Labelling
        fields = ["id", "model", "cohort", "name", *JOB_FIELDS, "items"]
        read_only_fields = ["model", "cohort", "name", *JOB_FIELDS]


class ImportanceQuestionSerializer(Plain):
    concept = serializers.CharField(max_length=MAX_TYPED, help_text="An id, a name or a synonym.")


class ImportanceScoreSerializer(Plain):
    measure = serializers.ChoiceField(["pagerank", "authority", "hub", "degree"])
    value = serializers.FloatField()
    rank = serializers.IntegerField()


class HierarchyNodeSerializer(Plain):
    id = serializers.CharField()
    name = serializers.CharField()
    pagerank = serializers.FloatField()
    hops = serializers.IntegerField()


class HierarchyEdgeSerializer(Plain):
    child = serializers.CharField()
    parent: Any = serializers.CharField()


class ImportanceSerializer(Plain):
    id = serializers.CharField()
    name = serializers.CharField()
    hierarchy = serializers.CharField()
    hierarchy_size = serializers.IntegerField()
    scores = ImportanceScoreSerializer(many=True)
    nodes = HierarchyNodeSerializer(many=True)
    edges = HierarchyEdgeSerializer(many=True)
    left_out = serializers.IntegerField(help_text="Further concepts within three hops.")
