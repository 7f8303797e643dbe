"""The pages for citation cohorts, MeSH structure, query expansion, curated rules and the indexing check."""

from typing import Any
from urllib.parse import urlencode

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from literature.terms import Terms
from mir_web.accounts import audit
from mir_web.accounts.views import signed_in
from mir_web.analyses.viewer import Viewer
from mir_web.browse.views.analyses import overview_state
from mir_web.browse.wording import SOURCES
from mir_web.cohorts.actions import upload_cohort
from mir_web.home import current_vocabulary
from mir_web.indexing import actions, forms
from mir_web.indexing.checks import Check, NotCheckableError
from mir_web.indexing.curation import sides_of
from mir_web.indexing.searches import citation_analyses, expand_search
from mir_web.indexing.shares import CLASSES
from mir_web.indexing.tables import tables_of
from ontology.errors import MirError

ROWS_PER_PAGE = 25
EXAMPLES = 4
PUBMED = "https://pubmed.ncbi.nlm.nih.gov/"

form_page = require_http_methods(["GET", "HEAD", "POST"])


@form_page
def collect(request: HttpRequest) -> HttpResponse:
    form = forms.CollectForm(*((request.POST, request.FILES) if request.method == "POST" else ()))
    if form.is_valid():
        given = form.cleaned_data
        shared = {"owner": signed_in(request), "mapping": form.mapping, "name": given["name"]}
        try:
            if given["files"]:
                return redirect(upload_cohort(files=given["files"], preview=True, **shared))
            asked = {name: given[name] for name in ("concept", "source", "limit")}
            return redirect(actions.collect_citations(**asked, **shared))
        except MirError as error:
            form.add_error(None, str(error))
    return render(request, "indexing/collect.html", {"form": form})


@require_safe
def structure(request: HttpRequest, pk: int) -> HttpResponse:
    viewer = Viewer.of(request.user, pk)
    tables = tables_of(viewer)
    bases = tables["results"]
    classes = [
        (name, label, [(row["basis"], row[name], row[f"{name}_share"]) for row in bases])
        for name, label in CLASSES.items()
    ]
    totals = {name: sum(row[name] for row in bases) for name in ("rules", "pairs")}
    context = {**tables, "classes": classes, "totals": totals}
    return render(request, "indexing/structure.html", overview_state(viewer) | context)


@require_safe
def expand(request: HttpRequest) -> HttpResponse:
    """The search lives in the address, as do the headings that were ticked."""
    user, values = signed_in(request), request.GET.dict()
    analyses = citation_analyses(user)
    newest = analyses.first()
    values.setdefault("analysis", str(newest.pk) if newest else "")
    form = forms.ExpandForm(values if "q" in values else None, analyses=analyses, initial=values)
    context: dict[str, Any] = {"form": form, "has_analyses": newest is not None}
    if form.is_valid():
        given = form.cleaned_data
        answer = expand_search(
            user=user,
            terms=given["q"],
            analysis=given["analysis"] and given["analysis"].pk,
            accept=request.GET.getlist("accept"),
            decline=request.GET.getlist("listed"),
            source=given["source"],
        )
        context |= {
            "answer": answer,
            "change": None if answer["hits"] is None else answer["hits"] - answer["original_hits"],
            "literature": SOURCES.get(answer["source"]),
            "pubmed_url": f"{PUBMED}?{urlencode({'term': answer['query']})}",
        }
    elif values["analysis"].isdecimal() and (chosen := analyses.filter(pk=values["analysis"]).first()):
        sides = chosen.rules.order_by("-count").values_list("antecedent_names", flat=True)[: 5 * EXAMPLES]
        context["examples"] = list(dict.fromkeys(map("; ".join, sides)))[:EXAMPLES]
    return render(request, "indexing/expand.html", context)


def _typed(terms: Terms) -> str:
    return "; ".join(term.name(current_vocabulary()) for term in terms)


def _from_mined_rule(request: HttpRequest) -> dict[str, str]:
    if not (number := request.GET.get("rule", "")).isdecimal():
        return {}
    viewer, rule = Viewer.of_rule(request.user, int(number))
    viewer.require_researcher()
    try:
        return dict(zip(("antecedent", "consequent"), map(_typed, sides_of(rule)), strict=True))
    except MirError as error:
        messages.warning(request, str(error))
        return {}


@form_page
def curated(request: HttpRequest) -> HttpResponse:
    """`?rule=` starts the form from a mined rule."""
    user = signed_in(request)
    form = forms.CuratedRuleForm(request.POST or None, initial=_from_mined_rule(request))
    if form.is_valid():
        try:
            actions.curate_rule(owner=user, **form.cleaned_data)
        except MirError as error:
            form.add_error(None, str(error))
        else:
            messages.success(request, "The rule is saved. It applies to your searches and indexing checks.")
            return redirect("indexing:curated")
    page = Paginator(user.curated_rules.order_by("-pk"), ROWS_PER_PAGE).get_page(request.GET.get("page"))
    rules = (each.as_rule() for each in page)
    rows = [(rule, _typed(rule.antecedent), _typed(rule.consequent)) for rule in rules]
    return render(request, "indexing/curated.html", {"form": form, "page": page, "rows": rows})


@require_POST
def delete_curated(request: HttpRequest, pk: int) -> HttpResponse:
    actions.delete_curated_rule(rule=get_object_or_404(signed_in(request).curated_rules, pk=pk))
    return redirect("indexing:curated")


@never_cache
@require_safe
def check(request: HttpRequest, pk: int) -> HttpResponse:
    """The findings or, with `?finding=`, the documents that have one (or `any`)."""
    key, number = request.GET.get("finding"), request.GET.get("page")
    try:
        found = Check(signed_in(request), pk)
        rows = None if key is None else found.rows("" if key == "any" else key)
    except NotCheckableError as error:
        messages.warning(request, str(error))
        return redirect("cohorts:detail", pk)
    flagged = len(found.flagged)
    context: dict[str, Any] = {"cohort": found.cohort, "role": found.role, "tab": "check", "check": found}
    context |= {"flagged": flagged, "share": flagged / found.cohort.visit_count}
    if rows is None:
        page = Paginator(found.findings, ROWS_PER_PAGE).get_page(number)
        context |= {"page": page, "findings": [each.to_dict() for each in page]}
    else:
        listed = Paginator(rows, ROWS_PER_PAGE).get_page(number)
        chosen = next((each for each in found.findings if each.key == key), None)
        context |= {"page": listed, "documents": found.documents(list(listed)), "chosen": chosen}
    return render(request, "indexing/check.html", context | {"pubmed": PUBMED})


@never_cache
@require_safe
def download_check(request: HttpRequest, pk: int) -> HttpResponse:
    from io import BytesIO

    from mir_web.tables import write_csv

    try:
        found = Check(signed_in(request), pk)
    except NotCheckableError as error:
        messages.warning(request, str(error))
        return redirect("cohorts:detail", pk)
    file = BytesIO()
    write_csv(found.checker.to_frame(found.findings), file)
    audit.record(user=signed_in(request), action="export", cohort=found.cohort, format="indexing check")
    disposition = {"Content-Disposition": f'attachment; filename="indexing-check-{pk}.csv"'}
    # Without the mark, Excel misreads every accented name.
    return HttpResponse(b"\xef\xbb\xbf" + file.getvalue(), "text/csv; charset=utf-8", headers=disposition)
