"""The endpoints for text models and for the importance of concepts."""

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import status
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from mir_web.api.authentication import user_of
from mir_web.api.endpoints import Endpoint, valid
from mir_web.cohorts.access import open_cohort
from mir_web.cohorts.models import Role
from mir_web.notes import actions
from mir_web.notes import serializers as shapes
from mir_web.notes.models import TextModel


def _own_model(request: Request, pk: int) -> TextModel:
    return get_object_or_404(actions.models_of(user_of(request)), pk=pk)


class TextModels(Endpoint):
    serializer_class = shapes.TextModelSerializer
    parser_classes = [MultiPartParser]

    @extend_schema(operation_id="text_models_list", responses=shapes.TextModelSerializer(many=True))
    def get(self, request: Request) -> Response:
        """Your text models, newest first."""
        return self.listing(self.page(actions.models_of(user_of(request)).defer("results")))

    @extend_schema(request=shapes.TrainSerializer, responses={201: shapes.TextModelDetailSerializer})
    def post(self, request: Request) -> Response:
        """Upload labelled notes. A worker compares the methods on them, and then deletes them."""
        model = actions.train_model(**valid(shapes.TrainSerializer, request.data), owner=user_of(request))
        return Response(shapes.TextModelDetailSerializer(model).data, status.HTTP_201_CREATED)


class OneTextModel(Endpoint):
    serializer_class = shapes.TextModelDetailSerializer

    def get(self, request: Request, pk: int) -> Response:
        """How far the training has come and, once it is done, each method beside its baseline."""
        return Response(self.get_serializer(_own_model(request, pk)).data)

    def delete(self, request: Request, pk: int) -> Response:
        """Delete a model, or stop its training. Labels that it gave to cohorts stay."""
        actions.delete_model(model=_own_model(request, pk), user=user_of(request))
        return Response(status=status.HTTP_204_NO_CONTENT)


class Clusters(Endpoint):
    serializer_class = shapes.WordClustersSerializer

    def get(self, request: Request, pk: int) -> Response:
        """The word clusters, with the labels and conditions that share each. Rare words are left out."""
        return Response(self.get_serializer(_own_model(request, pk)).data)


class Labellings(Endpoint):
    serializer_class = shapes.LabellingSerializer

    @extend_schema(responses=shapes.LabellingSerializer(many=True))
    def get(self, request: Request, pk: int) -> Response:
        """The cohorts that this model has labelled or is labelling, newest first."""
        labellings = _own_model(request, pk).labellings.filter(cohort__hidden=False)
        return self.listing(self.page(labellings.order_by("-pk")))

    @extend_schema(request=shapes.StartLabellingSerializer, responses={201: shapes.LabellingSerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Label the kept notes of a cohort that you own. Each label becomes one of its items."""
        model, asked = _own_model(request, pk), valid(shapes.StartLabellingSerializer, request.data)
        cohort, _ = open_cohort(request.user, asked["cohort"], Role.OWNER)
        labelling = actions.label_cohort(
            model=model, cohort=cohort, name=asked["name"], user=user_of(request)
        )
        return Response(self.get_serializer(labelling).data, status.HTTP_201_CREATED)


class Importance(Endpoint):
    serializer_class = shapes.ImportanceSerializer

    @extend_schema(parameters=[shapes.ImportanceQuestionSerializer])
    def get(self, request: Request) -> Response:
        """A concept's PageRank, HITS scores and degree, with its neighbourhood to three hops."""
        from mir_web.notes.concepts import describe_concept

        asked = valid(shapes.ImportanceQuestionSerializer, request.query_params)
        return Response(self.get_serializer(describe_concept(asked["concept"])).data)
