"""The endpoints for analyses and rules."""

import operator
from collections import defaultdict
from functools import reduce
from tempfile import TemporaryFile
from typing import Any

from django import forms
from django.conf import settings
from django.db.models import QuerySet
from django.http import FileResponse, HttpResponse
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers, status
from rest_framework.decorators import action
from rest_framework.negotiation import BaseContentNegotiation
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView
from rest_framework.viewsets import GenericViewSet

from mir_web.accounts import audit
from mir_web.analyses import actions, exports
from mir_web.analyses import serializers as shapes
from mir_web.analyses.filters import RuleFilter
from mir_web.analyses.graphml import as_graphml
from mir_web.analyses.lookup import applying, match_codes
from mir_web.analyses.models import Analysis, Rule
from mir_web.analyses.records import json_record
from mir_web.analyses.viewer import Viewer
from mir_web.api.authentication import user_of
from mir_web.api.endpoints import KEY, valid
from mir_web.cohorts.access import open_cohort
from mir_web.cohorts.models import Role


def _parameter(name: str, field: forms.Field) -> OpenApiParameter:
    kinds = ((forms.FloatField, float), (forms.IntegerField, int), (forms.BooleanField, bool))
    kind = next((kind for form_type, kind in kinds if isinstance(field, form_type)), str)
    choices = [value for value, _ in getattr(field, "choices", ()) if value]
    return OpenApiParameter(name, kind, enum=choices or None, description=str(field.label or ""))


RULE_FILTERS = [_parameter(name, each.field) for name, each in RuleFilter.base_filters.items()]


def _id_in_query(request: Request, name: str) -> int | None:
    try:
        return forms.IntegerField(required=False).clean(request.query_params.get(name))  # type: ignore[no-any-return]
    except forms.ValidationError as error:
        raise serializers.ValidationError({name: error.messages}) from None


def _filtered(rule_filter: RuleFilter) -> QuerySet[Rule]:
    if rule_filter.errors:
        raise serializers.ValidationError(rule_filter.errors)
    rules: QuerySet[Rule] = rule_filter.qs
    return rules


def _viewers(request: Request, analyses: list[Analysis]) -> list[Viewer]:
    user = user_of(request)
    shared = dict(user.memberships.values_list("cohort", "role"))
    return [
        Viewer.on(each, Role.OWNER if each.cohort.owner_id == user.pk else Role(shared[each.cohort_id]))
        for each in analyses
    ]


class AnyAccept(BaseContentNegotiation):
    """A download's address names its type, so `Accept: text/csv` must not be refused."""

    def select_renderer(self, request: Request, renderers: Any, format_suffix: str | None = None) -> Any:
        return renderers[0], renderers[0].media_type


@extend_schema(responses=shapes.AnalysisDetailSerializer)
class AnalysisViewSet(GenericViewSet[Analysis]):
    queryset = Analysis.objects.none()
    lookup_value_regex = KEY
    filter_backends = ()

    def _managed(self, pk: str) -> Viewer:
        viewer = Viewer.of(self.request.user, int(pk))
        viewer.require_researcher()
        return viewer

    @extend_schema(
        responses=shapes.AnalysisSerializer(many=True), parameters=[OpenApiParameter("cohort", int)]
    )
    def list(self, request: Request) -> Response:
        """The analyses that you can see, newest first."""
        analyses = Analysis.objects.visible_to(request.user).select_related("cohort").order_by("-id")
        if (cohort := _id_in_query(request, "cohort")) is not None:
            analyses = analyses.filter(cohort=open_cohort(request.user, cohort)[0])
        page = _viewers(request, [*(self.paginate_queryset(analyses) or ())])
        return self.get_paginated_response(shapes.AnalysisSerializer(page, many=True).data)  # type: ignore[arg-type]

    @extend_schema(request=shapes.StartSerializer, responses={201: shapes.AnalysisDetailSerializer})
    def create(self, request: Request) -> Response:
        """Start an analysis. The options are the flags of `mir analyze`, with underscores."""
        options = valid(shapes.StartSerializer, request.data)
        cohort, role = open_cohort(request.user, options["cohort"], least=Role.RESEARCHER)
        analysis = actions.start_analysis(
            cohort=cohort,
            author=user_of(request),
            options=options,
            name=options.get("name", ""),
            blinded=options.get("blinded", False),
        )
        return Response(
            shapes.AnalysisDetailSerializer(Viewer.on(analysis, role)).data, status.HTTP_201_CREATED
        )

    def retrieve(self, request: Request, pk: str) -> Response:
        """An analysis, with its progress."""
        return Response(shapes.AnalysisDetailSerializer(Viewer.of(request.user, int(pk))).data)

    @extend_schema(request=shapes.EditSerializer)
    def partial_update(self, request: Request, pk: str) -> Response:
        """Rename an analysis, or blind or unblind it."""
        actions.edit_analysis(
            analysis=self._managed(pk).analysis, **valid(shapes.EditSerializer, request.data)
        )
        return self.retrieve(request, pk)

    @extend_schema(responses={204: None})
    def destroy(self, request: Request, pk: str) -> Response:
        """Delete an analysis, with its rules and their reviews."""
        actions.delete_analysis(analysis=self._managed(pk).analysis, user=user_of(request))
        return Response(status=status.HTTP_204_NO_CONTENT)

    @extend_schema(request=None)
    @action(["POST"], detail=True)
    def cancel(self, request: Request, pk: str) -> Response:
        """Stop an analysis. The verdicts so far are kept."""
        actions.cancel_analysis(analysis=self._managed(pk).analysis)
        return self.retrieve(request, pk)

    @extend_schema(request=None)
    @action(["POST"], detail=True)
    def resume(self, request: Request, pk: str) -> Response:
        """Go on with a cancelled or failed analysis."""
        actions.resume_analysis(analysis=self._managed(pk).analysis)
        return self.retrieve(request, pk)

    @extend_schema(request=shapes.JudgingSerializer)
    @action(["POST"], detail=True)
    def rejudge(self, request: Request, pk: str) -> Response:
        """Judge the same rules with another method or source. Reviews are kept."""
        analysis = self._managed(pk).analysis
        actions.rejudge_analysis(analysis=analysis, options=valid(shapes.JudgingSerializer, request.data))
        return self.retrieve(request, pk)

    @extend_schema(
        parameters=[OpenApiParameter("kind", str, "path", enum=[*exports.FORMATS]), *RULE_FILTERS],
        responses={(200, each.content_type): bytes for each in exports.FORMATS.values()},
    )
    @action(
        detail=True,
        url_path=f"export/(?P<kind>{'|'.join(exports.FORMATS)})",
        content_negotiation_class=AnyAccept,
    )
    def export(self, request: Request, pk: str, kind: str) -> FileResponse:
        """Every rule that passes the filters, as a file."""
        viewer = Viewer.of(request.user, int(pk))
        rules = _filtered(RuleFilter(request.query_params, viewer=viewer, user=request.user))
        file = TemporaryFile(dir=settings.FILE_UPLOAD_TEMP_DIR)  # noqa: SIM115 (the response closes it)
        exports.FORMATS[kind].write(viewer, rules, file)
        file.seek(0)
        audit.record(
            user=user_of(request),
            action="export",
            cohort=viewer.analysis.cohort,
            analysis=int(pk),
            format=kind,
        )
        name = f"mir-analysis-{viewer.analysis.pk}.{kind}"
        return FileResponse(
            file, as_attachment=True, filename=name, content_type=exports.FORMATS[kind].content_type
        )


class RuleViewSet(GenericViewSet[Rule]):
    queryset = Rule.objects.none()
    lookup_value_regex = KEY
    filter_backends = ()
    serializer_class = shapes.RuleSerializer  # type: ignore[assignment]

    @extend_schema(parameters=[OpenApiParameter("analysis", int), *RULE_FILTERS])
    def list(self, request: Request) -> Response:
        """Rules with their verdicts, strongest first: of one analysis, or of all that you can see."""
        if (analysis := _id_in_query(request, "analysis")) is not None:
            viewers = [Viewer.of(request.user, analysis)]
        else:
            viewers = _viewers(request, [*Analysis.objects.visible_to(request.user).select_related("cohort")])
        alike = defaultdict[tuple[bool, bool], Any](list)
        for viewer in viewers:
            alike[viewer.masked, viewer.blind].append(viewer)
        parts = [
            _filtered(
                RuleFilter(
                    request.query_params,
                    viewer=group[0],
                    user=request.user,
                    analyses=[each.analysis.pk for each in group],
                )
            )
            for _, group in sorted(alike.items())
        ]
        found = reduce(operator.or_, parts) if parts else Rule.objects.none()
        keys = [rule.pk for rule in self.paginate_queryset(found.only("pk")) or ()]
        page = map(Rule.objects.in_bulk(keys).__getitem__, keys)
        by_analysis = {viewer.analysis.pk: viewer for viewer in viewers}
        return self.get_paginated_response(
            [json_record(by_analysis[rule.analysis_id], rule) for rule in page]
        )

    def retrieve(self, request: Request, pk: str) -> Response:
        return Response(json_record(*Viewer.of_rule(request.user, int(pk))))

    @extend_schema(responses=shapes.EvidenceSerializer(many=True))
    @action(detail=True, pagination_class=None)
    def evidence(self, request: Request, pk: str) -> Response:
        """For each link of the rule, what the literature says, with its bridges and graph."""
        viewer, rule = Viewer.of_rule(request.user, int(pk))
        return Response(shapes.EvidenceSerializer(viewer.evidence(rule), many=True).data)  # type: ignore[arg-type]

    @extend_schema(responses={(200, "application/xml"): bytes})
    @action(detail=True, content_negotiation_class=AnyAccept)
    def graphml(self, request: Request, pk: str) -> HttpResponse:
        """The rule's association graph, as GraphML."""
        viewer, rule = Viewer.of_rule(request.user, int(pk))
        audit.record(
            user=user_of(request),
            action="export",
            cohort=viewer.analysis.cohort,
            rule=rule.pk,
            format="graphml",
        )
        download = {"Content-Disposition": f'attachment; filename="mir-rule-{rule.pk}.graphml"'}
        return HttpResponse(as_graphml(viewer.evidence(rule)), "application/xml", headers=download)


class LookupView(APIView):
    @extend_schema(request=shapes.LookupSerializer, responses=shapes.LookupResultSerializer)
    def post(self, request: Request) -> Response:
        """The rules whose antecedent a patient meets. It is a POST so that no code lands in a URL."""
        asked = valid(shapes.LookupSerializer, request.data)
        viewer = Viewer.of(request.user, asked["analysis"])
        match = match_codes(viewer, asked["codes"])
        rules = applying(_filtered(RuleFilter(asked, viewer=viewer, user=request.user)), list(match.items))
        present = set(match.items.values())
        results = [
            json_record(viewer, rule) | {"consequent_present": present.issuperset(rule.consequent)}
            for rule in rules[: asked["limit"]]
        ]
        return Response({"total": rules.count(), "results": results, "unmatched": match.unmatched})
