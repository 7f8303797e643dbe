"""The endpoints for risk analyses. Those for analyses and rules serve them too."""

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import status
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.viewsets import GenericViewSet

from miner.risk.options import Summary
from mir_web.analyses.models import Analysis
from mir_web.analyses.records import json_record
from mir_web.analyses.serializers import AnalysisDetailSerializer
from mir_web.analyses.viewer import Viewer
from mir_web.api.authentication import user_of
from mir_web.api.endpoints import KEY, valid
from mir_web.cohorts.access import open_cohort
from mir_web.cohorts.models import Role
from mir_web.risks.actions import start_risk_analysis
from mir_web.risks.findings import RiskReport
from mir_web.risks.serializers import CurvesSerializer, RiskSerializer, StartRiskSerializer


class RiskViewSet(GenericViewSet[Analysis]):
    queryset = Analysis.objects.none()
    lookup_value_regex = KEY
    filter_backends = ()

    @extend_schema(request=StartRiskSerializer, responses={201: AnalysisDetailSerializer})
    def create(self, request: Request) -> Response:
        """Start a risk analysis. The options are the flags of `mir risk`, with underscores."""
        options = valid(StartRiskSerializer, request.data)
        cohort, role = open_cohort(request.user, options["cohort"], least=Role.RESEARCHER)
        analysis = start_risk_analysis(
            cohort=cohort,
            author=user_of(request),
            options=options,
            name=options.get("name", ""),
            blinded=options.get("blinded", False),
        )
        return Response(AnalysisDetailSerializer(Viewer.on(analysis, role)).data, status.HTTP_201_CREATED)

    @extend_schema(responses=RiskSerializer)
    def retrieve(self, request: Request, pk: str) -> Response:
        """Who was studied, the rules of each summary, and how the summaries compare."""
        report = RiskReport(request.user, int(pk))
        found: dict[str, object] = dict.fromkeys(("study", "summaries", "comparison"))
        if report.ready:
            rules = {
                each: [json_record(report.viewer, rule) for rule in report.rules(each)] for each in Summary
            }
            found = {"study": report.study(), "summaries": rules, "comparison": report.comparison()}
        return Response({"analysis": AnalysisDetailSerializer(report.viewer).data, **found})

    @extend_schema(responses=CurvesSerializer, parameters=[OpenApiParameter("rule", int, "path")])
    @action(detail=True, url_path=f"curves/(?P<rule>{KEY})")
    def curves(self, request: Request, pk: str, rule: str) -> Response:
        """Cumulative incidence among the patients that one rule covers, and among everyone else."""
        report = RiskReport(request.user, int(pk))
        curves = report.curves(get_object_or_404(report.viewer.rules, pk=rule))
        return Response(
            {
                name: [{"day": day, "incidence": share} for day, share in curve]
                for name, curve in curves._asdict().items()
            }
        )
