"""The endpoints that explore the literature."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from mir_web.evidence import serializers as shapes
from mir_web.home import current_vocabulary


def _valid(shape: type[serializers.Serializer[Any]], request: Request) -> Any:
    serializer = shape(data=request.query_params.dict())
    serializer.is_valid(raise_exception=True)
    return serializer.validated_data


class Concepts(APIView):
    @extend_schema(parameters=[shapes.ConceptSearchSerializer], responses=shapes.ConceptListSerializer)
    def get(self, request: Request) -> Response:
        """MeSH headings for a few typed letters, best first."""
        search = _valid(shapes.ConceptSearchSerializer, request)
        vocabulary = current_vocabulary()
        results = [
            {"id": concept, "name": vocabulary.name(concept), "types": vocabulary.semantic_types(concept)}
            for concept in vocabulary.suggest(search["q"], search["limit"])
        ]
        return Response({"results": results})
