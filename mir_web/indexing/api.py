"""The endpoints for citation cohorts, MeSH structure, expansion, curated rules and the indexing check."""

from collections.abc import Sequence
from typing import Any, TypeVar

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import status
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from miner.extracts.mapping import CITATION_FIELDS, Mapping
from mir_web.analyses.viewer import Viewer
from mir_web.api.authentication import user_of
from mir_web.api.endpoints import Endpoint, valid
from mir_web.cohorts.api import CohortEndpoint
from mir_web.cohorts.serializers import CohortSerializer
from mir_web.indexing import actions
from mir_web.indexing import serializers as shapes
from mir_web.indexing.checks import Check
from mir_web.indexing.curation import sides_of
from mir_web.indexing.searches import expand_search
from mir_web.indexing.tables import tables_of

T = TypeVar("T")


def _part(rows: Sequence[T], place: dict[str, Any], request: Request) -> tuple[Sequence[T], str | None]:
    """A page of what is computed and not stored, and the address of the next."""
    end = place["start"] + place["page_size"]
    following = replace_query_param(request.build_absolute_uri(), "start", end) if end < len(rows) else None
    return rows[place["start"] : end], following


class Collect(CohortEndpoint):
    @extend_schema(request=shapes.CollectSerializer, responses={201: CohortSerializer})
    def post(self, request: Request) -> Response:
        """Make a cohort of the citations on a concept. Files of citations go to `cohorts/`."""
        given = valid(shapes.CollectSerializer, request.data)
        mapping = Mapping.from_dict({name: given.pop(name, None) for name in CITATION_FIELDS})
        cohort = actions.collect_citations(owner=user_of(request), mapping=mapping, **given)
        return self.summary(cohort, status.HTTP_201_CREATED)


class Shares(Endpoint):
    @extend_schema(responses=shapes.SharesSerializer)
    def get(self, request: Request, pk: int) -> Response:
        """The exact and the approximate rules of an analysis, counted by how MeSH relates their sides."""
        return Response(tables_of(Viewer.of(request.user, pk)))


class Expand(Endpoint):
    @extend_schema(parameters=[shapes.ExpandSerializer], responses=shapes.ExpansionSerializer)
    def get(self, request: Request) -> Response:
        """Expand a search. Curated and exact rules apply at once, and approximate rules are offered."""
        given = valid(shapes.ExpandSerializer, request.query_params)
        return Response(expand_search(user=user_of(request), terms=given.pop("q"), **given))


class CuratedRules(Endpoint):
    serializer_class = shapes.CuratedRuleSerializer

    @extend_schema(operation_id="curated_rules_list", responses=shapes.CuratedRuleSerializer(many=True))
    def get(self, request: Request) -> Response:
        """Your curated rules, in the order in which they apply."""
        return self.listing(self.page(user_of(request).curated_rules.order_by("pk")))

    @extend_schema(request=shapes.CurateSerializer, responses={201: shapes.CuratedRuleSerializer})
    def post(self, request: Request) -> Response:
        """Make a replace or add rule, from a mined rule or by hand."""
        given = valid(shapes.CurateSerializer, request.data)
        if "rule" in given:
            viewer, mined = Viewer.of_rule(request.user, given.pop("rule"))
            viewer.require_researcher()
            given = dict(zip(("antecedent", "consequent"), sides_of(mined), strict=True)) | given
        rule = actions.curate_rule(owner=user_of(request), **given)
        return Response(self.get_serializer(rule).data, status.HTTP_201_CREATED)


class OneCuratedRule(Endpoint):
    serializer_class = shapes.CuratedRuleSerializer

    def delete(self, request: Request, pk: int) -> Response:
        """Delete one of your curated rules."""
        actions.delete_curated_rule(rule=get_object_or_404(user_of(request).curated_rules, pk=pk))
        return Response(status=status.HTTP_204_NO_CONTENT)


class Findings(Endpoint):
    @extend_schema(parameters=[shapes.PlaceSerializer], responses=shapes.CheckSerializer)
    def get(self, request: Request, pk: int) -> Response:
        """The indexing check: headings or codes beside their ancestors, and your curated rules unmet."""
        check = Check(user_of(request), pk)
        place = valid(shapes.PlaceSerializer, request.query_params)
        findings, following = _part(check.findings, place, request)
        totals = {"checked": check.cohort.visit_count, "flagged": len(check.flagged)}
        return Response({**totals, "next": following, "results": [each.to_dict() for each in findings]})


class Documents(Endpoint):
    @extend_schema(parameters=[shapes.DocumentSearchSerializer], responses=shapes.DocumentListSerializer)
    def get(self, request: Request, pk: int) -> Response:
        """The documents that the indexing check flags. Visits are only ever counted."""
        check = Check(user_of(request), pk)
        search = valid(shapes.DocumentSearchSerializer, request.query_params)
        rows, following = _part(check.rows(search.get("finding", "")), search, request)
        return Response({"next": following, "results": check.documents(list(rows))})
