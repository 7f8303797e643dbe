"""The shapes of reviews and agreement in the API."""

from typing import Any

from rest_framework import serializers

from mir_web.analyses.serializers import LARGEST_INTEGER, RuleSerializer, Strict
from mir_web.reviews.agreement import Agreement, MethodAgreement, PairAgreement
from mir_web.reviews.confusion import CLASSES, Confusion
from mir_web.reviews.models import COMMENT_LENGTH, Answer, Review, State


class ReviewSerializer(serializers.ModelSerializer[Review]):
    reviewer = serializers.CharField(source="reviewer.username")

    class Meta:
        model = Review
        fields = (
            "id",
            "analysis",
            "rule",
            "reviewer",
            "answer",
            "comment",
            "created",
            "state",
            "blind",
            "revealed",
        )


class NewReviewSerializer(Strict):
    rule = serializers.IntegerField(min_value=1)
    answer = serializers.ChoiceField(Answer.choices)
    comment = serializers.CharField(max_length=COMMENT_LENGTH, allow_blank=True, default="")


class ReviewSearchSerializer(serializers.Serializer[Any]):
    analysis = serializers.IntegerField(min_value=1, max_value=LARGEST_INTEGER)
    rule = serializers.IntegerField(min_value=1, required=False)
    reviewer = serializers.CharField(required=False, help_text="An account's name.")
    state = serializers.ChoiceField(State.choices, required=False, help_text="Left out, the whole history.")


class QueueSerializer(serializers.Serializer[Any]):
    answered = serializers.IntegerField(help_text="The cards that you have answered.")
    total = serializers.IntegerField()
    rule = RuleSerializer(allow_null=True, help_text="The rule on your next card.")


class ConfusionSerializer(serializers.Serializer[Confusion]):
    counts = serializers.ListField(
        child=serializers.ListField(child=serializers.IntegerField()),
        help_text=f"Rows and columns are in the order {', '.join(CLASSES)}.",
    )
    compared = serializers.IntegerField()
    left_out = serializers.IntegerField(help_text="Pairs with an unsure answer or an undetermined verdict.")
    accuracy = serializers.FloatField(allow_null=True)
    obvious_accuracy = serializers.FloatField(allow_null=True, help_text="On obvious against unexpected.")
    kappa = serializers.FloatField(allow_null=True)


class MethodAgreementSerializer(serializers.Serializer[MethodAgreement]):
    method = serializers.CharField()
    reviewer = serializers.CharField(allow_null=True)
    confusion = ConfusionSerializer(help_text="Rows are the reviewers' answers, and columns MIR's verdicts.")


class PairAgreementSerializer(serializers.Serializer[PairAgreement]):
    first = serializers.CharField()
    second = serializers.CharField()
    confusion = ConfusionSerializer(help_text="Rows are the first's answers, and columns the second's.")


class AgreementSerializer(serializers.Serializer[Agreement]):
    reviews = serializers.IntegerField()
    blind_reviews = serializers.IntegerField()
    methods = MethodAgreementSerializer(many=True)
    methods_by_reviewer = MethodAgreementSerializer(many=True)
    reviewers = PairAgreementSerializer(many=True)
