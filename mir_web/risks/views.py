"""The page that starts a risk analysis, and the Risk page."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_safe

from miner.risk.options import Summary
from mir_web.accounts.views import signed_in
from mir_web.browse.forms import described
from mir_web.browse.views import analyses
from mir_web.cohorts.access import open_cohort
from mir_web.cohorts.models import Role
from mir_web.risks import charts
from mir_web.risks.actions import start_risk_analysis
from mir_web.risks.findings import RiskReport
from mir_web.risks.forms import RiskForm
from ontology.errors import MirError

# Outcomes offered as the researcher types. Rarer ones can still be typed in full.
SUGGESTED_OUTCOMES = 1000

ABOUT = {
    Summary.BUS: "Each rule covers the most excess cases that the rules above it leave out.",
    Summary.TOPK: "Each rule has the highest risk that the rules above it do not account for.",
    Summary.RPGLOBAL: "Each rule stands for the shorter rules that cover nearly the same patients.",
    Summary.APRX: "Each rule stands for all the rules that can be made of its items.",
}


@require_http_methods(["GET", "HEAD", "POST"])
def start(request: HttpRequest, cohort_id: int) -> HttpResponse:
    cohort, _ = open_cohort(request.user, cohort_id, least=Role.RESEARCHER)
    like = request.GET.get("like", "")
    earlier = RiskReport(request.user, int(like)).viewer.parameters if like.isdecimal() else {}
    form = RiskForm(request.POST or None, cohort=cohort, like=earlier)
    if form.is_valid():
        given = form.cleaned_data
        try:
            analysis = start_risk_analysis(
                cohort=cohort,
                author=signed_in(request),
                options=given,
                name=given["name"],
                blinded=given["blinded"],
            )
        except MirError as error:
            form.refuse(error)
        else:
            return redirect(analysis)
    outcomes = cohort.items.order_by("-patients").values_list("key", "label")[:SUGGESTED_OUTCOMES]
    return render(request, "risks/start.html", {"form": form, "cohort": cohort, "outcomes": outcomes})


@require_safe
def detail(request: HttpRequest, pk: int) -> HttpResponse:
    report = RiskReport(request.user, pk)
    context = analyses.overview_state(report.viewer) | {"parameters": described(report.viewer.parameters)}
    return render(
        request, "risks/detail.html", context | (_findings(request, report) if report.ready else {})
    )


def _findings(request: HttpRequest, report: RiskReport) -> dict[str, Any]:
    asked, rule_id = request.GET.get("summary", ""), request.GET.get("rule")
    preferred = Summary(asked if asked in tuple(Summary) else report.viewer.analysis.mining["summary"])
    # A link from a rule's own page names no summary, so the first that has the rule is shown.
    holding = (
        (each, rule)
        for each in (preferred, *Summary)
        for rule in report.rules(each)
        if str(rule.pk) == rule_id
    )
    summary, chosen = next(holding, (preferred, next(iter(report.rules(preferred)), None)))
    comparison = charts.comparison(report.comparison())
    rules = list(map(report.viewer.veil, report.rules(summary)))
    return {
        "study": report.study(),
        "summaries": [(each.value, each.label) for each in Summary],
        "summary": summary.value,
        "about": ABOUT[summary],
        "forest": charts.forest(rules),
        "chosen": chosen,
        "curves": charts.incidence(report.curves(chosen)) if chosen else None,
        "comparison": comparison,
    }
