"""The Notes pages."""

from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from miner.notes.methods import METHODS
from miner.privacy import MIN_PATIENTS
from mir_web.accounts.views import signed_in
from mir_web.notes import actions, forms, results
from mir_web.notes.models import TextModel
from ontology.errors import MirError

MODELS_PER_PAGE = 25
CLUSTERS_PER_PAGE = 20

with_form = require_http_methods(["GET", "HEAD", "POST"])


def _own_model(request: HttpRequest, pk: int) -> TextModel:
    return get_object_or_404(actions.models_of(signed_in(request)), pk=pk)


@require_safe
def index(request: HttpRequest) -> HttpResponse:
    page = Paginator(actions.models_of(signed_in(request)), MODELS_PER_PAGE).get_page(request.GET.get("page"))
    rows = [(each, each.chosen and METHODS[each.chosen["method"]].title) for each in page]
    return render(request, "notes/index.html", {"page": page, "rows": rows})


@with_form
def train(request: HttpRequest) -> HttpResponse:
    form = forms.TrainForm(request.POST, request.FILES) if request.method == "POST" else forms.TrainForm()
    if form.is_valid():
        return redirect(actions.train_model(**form.cleaned_data, owner=signed_in(request)))
    return render(request, "notes/train.html", {"form": form, "least": MIN_PATIENTS})


@require_safe
@never_cache
def model(request: HttpRequest, pk: int) -> HttpResponse:
    found = _own_model(request, pk)
    context: dict[str, Any] = {"model": found, "tab": "methods"}
    if found.chosen:
        asked = request.GET.get("method")
        shown = next((each for each in found.results if each["method"] == asked), found.chosen)
        context |= {
            "rows": results.method_rows(found.results),
            "chosen_title": METHODS[found.chosen["method"]].title,
            "shown": METHODS[shown["method"]],
            "confusion": results.confusion_rows(shown),
        }
    return render(request, "notes/model.html", context)


@require_safe
@never_cache
def clusters(request: HttpRequest, pk: int) -> HttpResponse:
    found = _own_model(request, pk)
    group = request.GET.get("group", "")
    held = [each for each in found.clusters if not group or group in map(results.group_key, each["groups"])]
    context = {
        "model": found,
        "tab": "clusters",
        "least": MIN_PATIENTS,
        "group": group,
        "group_name": group.partition(":")[2],
        "choices": results.group_choices(found.clusters),
        "partners": results.partners(held, group) if group else [],
        "page": Paginator(held, CLUSTERS_PER_PAGE).get_page(request.GET.get("page")),
    }
    return render(request, "notes/clusters.html", context)


@with_form
@never_cache
def label(request: HttpRequest, pk: int) -> HttpResponse:
    found, user = _own_model(request, pk), signed_in(request)
    cohorts = actions.cohorts_with_notes(user)
    form = forms.LabelForm(request.POST if request.method == "POST" else None, cohorts)
    if form.is_valid():
        try:
            actions.label_cohort(model=found, user=user, **form.cleaned_data)
        except MirError as error:
            form.add_error(None, str(error))
        else:
            return redirect("notes:label", pk)
    labellings = list(found.labellings.filter(cohort__hidden=False).select_related("cohort").order_by("-pk"))
    context = {
        "model": found,
        "tab": "label",
        "form": form,
        "has_cohorts": cohorts.exists(),
        "labellings": labellings,
        "running": next((each for each in labellings if each.active), None),
    }
    return render(request, "notes/label.html", context)


@require_POST
def delete(request: HttpRequest, pk: int) -> HttpResponse:
    try:
        actions.delete_model(model=_own_model(request, pk), user=signed_in(request))
    except MirError as error:
        messages.error(request, str(error))
        return redirect("notes:label", pk)
    return redirect("notes:index")


@require_safe
def concept(request: HttpRequest) -> HttpResponse:
    from mir_web.notes import concepts, drawing

    form = forms.ConceptForm(request.GET if "concept" in request.GET else None)
    if form.is_valid():
        try:
            found = concepts.describe_concept(form.cleaned_data["concept"])
        except MirError as error:
            form.add_error("concept", str(error))
        else:
            form = forms.ConceptForm(initial={"concept": found.name})
            context = {"form": form, "concept": found, "drawing": drawing.draw(found)}
            return render(request, "notes/concept.html", context)
    return render(request, "notes/concept.html", {"form": form, "leaders": concepts.most_central()})
