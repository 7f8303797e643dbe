"""The pages that start an analysis or change one."""

from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_POST

from mir_web.accounts.views import signed_in
from mir_web.analyses import actions
from mir_web.analyses.viewer import Viewer
from mir_web.browse.forms import EditForm, JudgingForm, StartForm
from mir_web.cohorts.models import Cohort
from mir_web.jobs.models import Status
from ontology.errors import MirError

form_page = require_http_methods(["GET", "HEAD", "POST"])


def _researcher(request: HttpRequest, pk: int) -> Viewer:
    viewer = Viewer.of(request.user, pk)
    viewer.require_researcher()
    return viewer


def _initial(request: HttpRequest) -> dict[str, Any]:
    """`?cohort=` picks a cohort, and `?like=` takes the settings of an earlier analysis."""
    like = request.GET.get("like", "")
    if not like.isdecimal():
        return {"cohort": request.GET.get("cohort")}
    viewer = _researcher(request, int(like))
    return viewer.parameters | {"cohort": viewer.analysis.cohort_id, "blinded": viewer.analysis.blinded}


@form_page
def start(request: HttpRequest) -> HttpResponse:
    cohorts = Cohort.objects.analysable_by(request.user).filter(status=Status.DONE).order_by("-pk")
    form = StartForm(request.POST or None, cohorts=cohorts, initial=_initial(request))
    if form.is_valid():
        given = form.cleaned_data
        try:
            analysis = actions.start_analysis(
                cohort=given["cohort"],
                author=signed_in(request),
                options=given,
                name=given["name"],
                blinded=given["blinded"],
            )
        except MirError as error:
            form.refuse(error)
        else:
            return redirect(analysis)
    return render(request, "browse/start.html", {"form": form, "has_cohorts": cohorts.exists()})


@form_page
def rejudge(request: HttpRequest, pk: int) -> HttpResponse:
    viewer = _researcher(request, pk)
    form = JudgingForm(request.POST or None, initial=viewer.parameters)
    if form.is_valid():
        try:
            actions.rejudge_analysis(analysis=viewer.analysis, options=form.cleaned_data)
        except MirError as error:
            form.refuse(error)
        else:
            return redirect(viewer.analysis)
    return render(request, "browse/rejudge.html", {"form": form, "analysis": viewer.analysis})


@form_page
def edit(request: HttpRequest, pk: int) -> HttpResponse:
    analysis = _researcher(request, pk).analysis
    form = EditForm(request.POST or None, initial={"name": analysis.name, "blinded": analysis.blinded})
    if form.is_valid():
        actions.edit_analysis(analysis=analysis, **form.cleaned_data)
        return redirect(analysis)
    return render(request, "browse/edit.html", {"form": form, "analysis": analysis})


def _change(request: HttpRequest, pk: int, action: Callable[..., None]) -> HttpResponse:
    analysis = _researcher(request, pk).analysis
    try:
        action(analysis=analysis)
    except MirError as error:
        messages.warning(request, str(error))
    return redirect(analysis)


@require_POST
def cancel(request: HttpRequest, pk: int) -> HttpResponse:
    return _change(request, pk, actions.cancel_analysis)


@require_POST
def resume(request: HttpRequest, pk: int) -> HttpResponse:
    return _change(request, pk, actions.resume_analysis)


@require_POST
def delete(request: HttpRequest, pk: int) -> HttpResponse:
    actions.delete_analysis(analysis=_researcher(request, pk).analysis, user=signed_in(request))
    messages.success(request, "The analysis was deleted.")
    return redirect("browse:analyses")
