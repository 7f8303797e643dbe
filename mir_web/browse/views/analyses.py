"""The pages that show analyses as a whole."""

from typing import Any

from django.core.paginator import Paginator
from django.forms import Form
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from mir_web.analyses.filters import RuleFilter
from mir_web.analyses.models import Analysis
from mir_web.analyses.viewer import Viewer
from mir_web.browse.charts import support_confidence
from mir_web.browse.forms import described, without_flags
from mir_web.browse.network import network_of
from mir_web.browse.wording import VERDICTS
from mir_web.cohorts.models import Cohort

ANALYSES_PER_PAGE = 30
LEADS_SHOWN = 5
# About ten printed pages. Exports hold every rule.
REPORTED_RULES = 100


@require_safe
def analysis_list(request: HttpRequest) -> HttpResponse:
    analyses = Analysis.objects.visible_to(request.user).select_related("cohort").order_by("-pk")
    cohort = request.GET.get("cohort", "")
    if cohort.isdecimal():
        analyses = analyses.filter(cohort__pk=cohort)
    context = {
        "page": Paginator(analyses, ANALYSES_PER_PAGE).get_page(request.GET.get("page")),
        "can_start": Cohort.objects.analysable_by(request.user).exists(),
    }
    return render(request, "browse/analyses.html", context)


def overview_state(viewer: Viewer) -> dict[str, Any]:
    counts = viewer.verdict_counts() if viewer.analysis.mined else None
    tallies = [(verdict, counts[verdict], meaning) for verdict, meaning in VERDICTS.items()] if counts else []
    return {
        "viewer": viewer,
        "analysis": viewer.analysis,
        "message": without_flags(viewer.message),
        "tallies": [tally for tally in tallies if tally[1] or tally[0] != "pending"],
    }


@require_safe
def overview(request: HttpRequest, pk: int) -> HttpResponse:
    viewer = Viewer.of(request.user, pk)
    if viewer.analysis.kind != Analysis.Kinds.RULES:
        return redirect(viewer.analysis)
    leads = [] if viewer.blind else viewer.rules.filter(leads_card=True)[:LEADS_SHOWN]
    context = {
        "leads": [viewer.veil(rule) for rule in leads],
        "plot": support_confidence(viewer),
        "parameters": described(viewer.parameters),
    }
    return render(request, "browse/analysis.html", overview_state(viewer) | context)


@require_safe
def progress(request: HttpRequest, pk: int) -> HttpResponse:
    return render(
        request, "browse/_live.html", overview_state(Viewer.of(request.user, pk)) | {"polled": True}
    )


@require_safe
def network(request: HttpRequest, pk: int) -> HttpResponse:
    return render(request, "browse/_network.html", {"network": network_of(Viewer.of(request.user, pk))})


def _criteria(viewer: Viewer, form: Form) -> list[tuple[Any, Any]]:
    chosen = {name: form.cleaned_data[name] for name in form.changed_data}
    if "item" in chosen:
        item = viewer.items.filter(pk=chosen["item"]).first()
        chosen["item"] = item and item.name
    return [
        (form[name].label, dict(getattr(form.fields[name], "choices", ())).get(value, value))
        for name, value in chosen.items()
    ]


@require_safe
def report(request: HttpRequest, pk: int) -> HttpResponse:
    """The flagged queue or, when the address holds a search, its results."""
    viewer = Viewer.of(request.user, pk)
    search = RuleFilter(request.GET, viewer=viewer, user=request.user)
    searched = search.form.has_changed() or viewer.blind
    rules = search.qs if searched else viewer.rules.filter(leads_card=True)
    if not search.is_valid():
        rules = rules.none()
    context = {
        "search": search.form,
        "searched": searched,
        "criteria": _criteria(viewer, search.form) if search.is_valid() else [],
        "matches": rules.count(),
        "rules": [viewer.veil(rule) for rule in rules[:REPORTED_RULES]],
        "parameters": described(viewer.parameters),
    }
    return render(request, "browse/report.html", overview_state(viewer) | context)
