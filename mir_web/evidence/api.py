"""The endpoints that explore the literature."""

from dataclasses import asdict
from http import HTTPStatus
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import exceptions, serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from literature.sources import SourceUnavailableError
from mir_web.api.authentication import user_of
from mir_web.api.endpoints import valid
from mir_web.api.errors import ErrorSerializer
from mir_web.evidence import actions
from mir_web.evidence import serializers as shapes
from mir_web.evidence.questions import Question
from mir_web.home import current_vocabulary
from mir_web.jobs.models import Status

POLL_SECONDS = 2
_NOT_YET = {202: shapes.WaitingSerializer, 503: ErrorSerializer}


class Unavailable(exceptions.APIException):
    status_code = HTTPStatus.SERVICE_UNAVAILABLE
    default_code = "source_unavailable"


def _ask(shape: type[serializers.Serializer[Any]], request: Request) -> Response:
    job = actions.explore(
        question=Question.from_dict(valid(shape, request.query_params.dict())), user=user_of(request)
    )
    if job.status == Status.DONE:
        return Response(job.answer)
    if not job.active:
        raise Unavailable(job.message)
    waiting = {"status": job.status, "message": job.message}
    return Response(waiting, HTTPStatus.ACCEPTED, headers={"Retry-After": str(POLL_SECONDS)})


class Concepts(APIView):
    @extend_schema(parameters=[shapes.ConceptSearchSerializer], responses=shapes.ConceptListSerializer)
    def get(self, request: Request) -> Response:
        """MeSH headings for a few typed letters, best first."""
        search = valid(shapes.ConceptSearchSerializer, request.query_params.dict())
        vocabulary = current_vocabulary()
        results = [
            {"id": concept, "name": vocabulary.name(concept), "types": vocabulary.semantic_types(concept)}
            for concept in vocabulary.suggest(search["q"], search["limit"])
        ]
        return Response({"results": results})


class Explain(APIView):
    @extend_schema(
        parameters=[shapes.ExplainSerializer], responses={200: shapes.ExplanationSerializer, **_NOT_YET}
    )
    def get(self, request: Request) -> Response:
        """What joins two concepts. Live PubMed answers 202 until a worker has read it: ask again."""
        return _ask(shapes.ExplainSerializer, request)


class Discover(APIView):
    @extend_schema(
        parameters=[shapes.DiscoverSerializer], responses={200: shapes.PartnerListSerializer, **_NOT_YET}
    )
    def get(self, request: Request) -> Response:
        """Concepts bridged to `a` but not cited with it. Live PubMed answers 202 at first: ask again."""
        return _ask(shapes.DiscoverSerializer, request)


class Quotes(APIView):
    @extend_schema(
        parameters=[shapes.EdgeQuerySerializer],
        responses={200: shapes.QuoteListSerializer, 503: ErrorSerializer},
    )
    def get(self, request: Request) -> Response:
        """The sentences behind one edge of a graph."""
        edge = valid(shapes.EdgeQuerySerializer, request.query_params.dict())
        try:
            quotes = actions.read_edge(**edge)
        except SourceUnavailableError as error:
            raise Unavailable(str(error)) from None
        return Response({"results": [asdict(quote) for quote in quotes]})
