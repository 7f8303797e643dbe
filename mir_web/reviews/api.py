"""The endpoints for reviews, the queue and agreement."""

from drf_spectacular.utils import extend_schema
from rest_framework import status
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView
from rest_framework.viewsets import GenericViewSet

from mir_web.analyses.records import json_record
from mir_web.analyses.serializers import RuleSerializer
from mir_web.analyses.viewer import Viewer
from mir_web.api.authentication import user_of
from mir_web.api.endpoints import KEY, valid
from mir_web.reviews import actions
from mir_web.reviews import serializers as shapes
from mir_web.reviews.agreement import agreement_of
from mir_web.reviews.blinding import own_review, reviews_shown, viewer_of_rule
from mir_web.reviews.models import Review
from mir_web.reviews.queue import ReviewQueue

LOOKUPS = {"rule": "rule__pk", "reviewer": "reviewer__username", "state": "state"}


class ReviewViewSet(GenericViewSet[Review]):
    queryset = Review.objects.none()
    serializer_class = shapes.ReviewSerializer
    lookup_value_regex = KEY
    filter_backends = ()

    @extend_schema(parameters=[shapes.ReviewSearchSerializer])
    def list(self, request: Request) -> Response:
        """An analysis's reviews, newest first. A blinded reviewer gets their own."""
        asked = valid(shapes.ReviewSearchSerializer, request.query_params)
        reviews = reviews_shown(Viewer.of(request.user, asked["analysis"]), user_of(request))
        reviews = reviews.filter(**{lookup: asked[name] for name, lookup in LOOKUPS.items() if name in asked})
        return self.get_paginated_response(
            self.get_serializer(self.paginate_queryset(reviews), many=True).data
        )

    @extend_schema(request=shapes.NewReviewSerializer, responses={201: shapes.ReviewSerializer})
    def create(self, request: Request) -> Response:
        """Answer a rule. This replaces your earlier answer, which stays in the history."""
        given = valid(shapes.NewReviewSerializer, request.data)
        viewer, rule = Viewer.of_rule(request.user, given["rule"])
        review = actions.record_review(
            rule=rule,
            reviewer=user_of(request),
            answer=given["answer"],
            comment=given["comment"],
            blind=viewer.blind,
        )
        return Response(self.get_serializer(review).data, status.HTTP_201_CREATED)

    @extend_schema(request=None)
    @action(["POST"], detail=True)
    def undo(self, request: Request, pk: str) -> Response:
        """Take back your answer. The one that it replaced stands again."""
        review = own_review(user_of(request), int(pk))
        actions.undo_review(review=review)
        return Response(self.get_serializer(review).data)

    @extend_schema(request=None, responses=RuleSerializer)
    @action(["POST"], detail=True)
    def reveal(self, request: Request, pk: str) -> Response:
        """In a blinded analysis, make your answer final and get the rule with MIR's verdict."""
        review = own_review(user_of(request), int(pk))
        actions.reveal_verdicts(review=review)
        return Response(json_record(*viewer_of_rule(user_of(request), review.rule_id)))


class QueueView(APIView):
    @extend_schema(responses=shapes.QueueSerializer)
    def get(self, request: Request, pk: int) -> Response:
        """Your next card in the review queue."""
        viewer = Viewer.of(request.user, pk)
        cards = ReviewQueue(viewer, user_of(request))
        (answered, total), rule = cards.progress(), cards.next_rule()
        return Response({"answered": answered, "total": total, "rule": rule and json_record(viewer, rule)})


class AgreementView(APIView):
    @extend_schema(responses=shapes.AgreementSerializer)
    def get(self, request: Request, pk: int) -> Response:
        """Confusion matrices, accuracy and kappa: for each method against the reviewers, and between them."""
        found = agreement_of(Viewer.of(request.user, pk), user_of(request))
        return Response(shapes.AgreementSerializer(found).data)
