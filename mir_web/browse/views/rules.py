"""The list of rules, and the pages of one rule and of one item."""

from typing import Any

from django import forms
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_safe

from mir_web.accounts.views import signed_in
from mir_web.analyses.filters import SORTS, RuleFilter
from mir_web.analyses.models import AnalysisItem, Rule
from mir_web.analyses.viewer import Viewer
from mir_web.browse.reading import MOST_RELATED, rule_context
from mir_web.home import current_vocabulary
from mir_web.reviews.blinding import reviews_shown, viewer_of_rule

RULES_PER_PAGE = 40
EXPORTS = {"csv": "CSV", "xlsx": "Excel", "jsonl": "JSON Lines", "pmml": "PMML"}
FOLDED_FILTERS = (
    "reason",
    "data_check",
    "kinship",
    "basis",
    "min_patients",
    "min_count",
    "min_confidence",
    "min_lift",
    "min_adjusted_or",
)
SORTED_COLUMNS = {
    "patients": "Patients",
    "confidence": "Confidence",
    "lift": "Lift",
    "adjusted_or": "Adjusted OR",
}


def _dress(form: forms.Form, *, blind: bool) -> None:
    """The filter is shared with the API, so what only a page needs is added here."""
    for name in ("verdict", "reason", "data_check", "kinship", "basis", "review"):
        choice: Any = form.fields[name].widget
        choice.choices = [
            (value, label if value else "Any") for value, label in getattr(choice, "choices", ())
        ]
    if blind:
        order: Any = form.fields["sort"].widget
        order.choices = (SORTS | {"rank": "As in the queue"}).items()
    form.fields["q"].widget = forms.SearchInput()
    form.fields["min_confidence"].widget.attrs["placeholder"] = "0.5 is 50%"


def _listing(request: HttpRequest, viewer: Viewer, query: QueryDict) -> dict[str, Any]:
    search = RuleFilter(query, viewer=viewer, user=request.user)
    form = search.form
    _dress(form, blind=viewer.blind)
    if viewer.analysis.cohort.of_citations:
        form.fields["min_patients"].widget = forms.HiddenInput()
        form.fields["min_count"].label = "Documents, at least"
        sorts: Any = form.fields["sort"].widget
        sorts.choices = [
            (value, label.replace("visits", "documents"))
            for value, label in sorts.choices
            if value != "patients"
        ]
    found = search.qs if search.is_valid() else viewer.rules.none()
    # Sorting keys alone spares the database from carrying whole rows through a sort.
    matches = found.values_list("pk", flat=True)
    # Counting a search by words costs as much as running it, so it is run once.
    page = Paginator(list(matches) if query.get("q") else matches, RULES_PER_PAGE).get_page(query.get("page"))
    keys = list(page)
    rules = Rule.objects.in_bulk(keys)
    mine = viewer.analysis.reviews.current().filter(reviewer=signed_in(request), rule__in=keys)
    answers = dict(mine.values_list("rule", "answer"))
    folded = [form[name] for name in FOLDED_FILTERS if not form[name].is_hidden]
    whole = query.copy()
    whole.pop("page", None)
    return {
        "viewer": viewer,
        "analysis": viewer.analysis,
        "form": form,
        "folded": folded,
        "unfolded": any(field.value() for field in folded),
        "page": page,
        "rows": [(viewer.veil(rules[key]), answers.get(key)) for key in keys],
        "columns": SORTED_COLUMNS | {"patients": viewer.analysis.cohort.patients_word.capitalize()},
        "exports": EXPORTS,
        "query": whole.urlencode(),
    }


@require_safe
def rule_list(request: HttpRequest, pk: int) -> HttpResponse:
    return render(request, "browse/rules.html", _listing(request, Viewer.of(request.user, pk), request.GET))


@require_safe
def item_page(request: HttpRequest, pk: int) -> HttpResponse:
    item = get_object_or_404(AnalysisItem, pk=pk)
    viewer = Viewer.of(request.user, item.analysis_id)
    if not viewer.items.filter(pk=pk).exists():
        raise Http404
    query = request.GET.copy()
    query["item"] = str(pk)
    vocabulary = current_vocabulary()
    concepts = [(each, vocabulary.name(each)) for each in item.concepts if each in vocabulary]
    context = {"item": item, "concepts": concepts, "share": item.visits / max(viewer.analysis.visit_count, 1)}
    return render(request, "browse/item.html", _listing(request, viewer, query) | context)


@require_safe
def rule_page(request: HttpRequest, pk: int) -> HttpResponse:
    user = signed_in(request)
    viewer, rule = viewer_of_rule(user, pk)
    revealed = viewer.analysis.blinded and viewer.guarded and not viewer.blind
    reviews = list(reviews_shown(viewer, user).filter(rule=rule))
    context: dict[str, Any] = {
        "reviews": reviews,
        "mine": next((each for each in reviews if each.is_current and each.reviewer == user), None),
        "revealed": revealed,
    }
    # Shorter and longer rules share its verdict, and the reviewer may not have answered them yet.
    if not viewer.blind and not revealed:
        longer = viewer.rules.filter(shorter=rule).order_by("pk")[: MOST_RELATED + 1]
        context["longer"] = [viewer.veil(each) for each in longer][:MOST_RELATED]
        context["more_longer"] = len(longer) > MOST_RELATED
        shorter = viewer.rules.filter(pk=rule.shorter_id).first() if rule.shorter_id else None
        context["shorter"] = shorter and viewer.veil(shorter)
    return render(request, "browse/rule.html", rule_context(viewer, rule) | context)
