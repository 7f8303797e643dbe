"""The pages of cohorts."""

from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from mir_web.accounts.views import signed_in
from mir_web.cohorts import actions, browsing, forms, sharing
from mir_web.cohorts.access import open_cohort
from mir_web.cohorts.mapping_form import MappingForm, describe_mapping
from mir_web.cohorts.models import Cohort, Role
from mir_web.jobs.models import Status
from ontology.errors import MirError

ROWS_PER_PAGE = 50
SAMPLE_VISITS = 6
COMMONEST_ITEMS = 8
LATEST_ANALYSES = 10


def _posted(request: HttpRequest) -> QueryDict | None:
    return request.POST if request.method == "POST" else None


def _page(request: HttpRequest, name: str, cohort: Cohort, role: Role, **context: Any) -> HttpResponse:
    return render(request, f"cohorts/{name}.html", {"cohort": cohort, "role": role, "tab": name, **context})


def cohort_list(request: HttpRequest) -> HttpResponse:
    cohorts = Cohort.objects.visible_to(request.user).for_listing()
    page = Paginator(cohorts, ROWS_PER_PAGE).get_page(request.GET.get("page"))
    rows = [browsing.summarise(cohort, request.user) for cohort in page]
    return render(request, "cohorts/list.html", {"page": page, "rows": rows})


def upload(request: HttpRequest) -> HttpResponse:
    form = forms.UploadForm(request.POST, request.FILES) if request.method == "POST" else forms.UploadForm()
    if not form.is_valid():
        return render(request, "cohorts/upload.html", {"form": form})
    cohort = actions.upload_cohort(**form.cleaned_data, owner=signed_in(request), preview=True)
    if "HX-Request" in request.headers:
        return HttpResponse(headers={"HX-Redirect": cohort.get_absolute_url()})
    return redirect(cohort)


@never_cache
def detail(request: HttpRequest, pk: int) -> HttpResponse:
    cohort, role = open_cohort(request.user, pk)
    if cohort.status != Status.DONE and role == Role.OWNER:
        return _preview(request, cohort, MappingForm(cohort))
    analyses = Paginator(cohort.analyses.order_by("-pk"), LATEST_ANALYSES).page(1)
    return _page(request, "detail", cohort, role, analyses=analyses, **_summary(request, cohort, role))


def _summary(request: HttpRequest, cohort: Cohort, role: Role) -> dict[str, Any]:
    return {
        "summary": browsing.summarise(cohort, request.user),
        # With the counts of the items shown, this share would give away those of the rare ones.
        "linked": None if role == Role.REVIEWER else browsing.linked_share(cohort),
        "reading": describe_mapping(cohort),
        "commonest": browsing.show_items(cohort, role, browsing.find_items(cohort, role)[:COMMONEST_ITEMS]),
    }


def _preview(request: HttpRequest, cohort: Cohort, form: MappingForm) -> HttpResponse:
    context = {}
    if cohort.stored:
        context = _summary(request, cohort, Role.OWNER) | {
            "visits": browsing.sample_visits(cohort, SAMPLE_VISITS)
        }
    return _page(request, "preview", cohort, Role.OWNER, form=form, **context)


@require_POST
def correct(request: HttpRequest, pk: int) -> HttpResponse:
    cohort, _ = open_cohort(request.user, pk, Role.OWNER)
    form = MappingForm(cohort, request.POST)
    if not form.is_valid():
        return _preview(request, cohort, form)
    try:
        actions.correct_reading(cohort=cohort, mapping=form.mapping)
    except MirError as error:
        messages.error(request, str(error))
    return redirect(cohort)


@require_POST
def confirm(request: HttpRequest, pk: int) -> HttpResponse:
    cohort, _ = open_cohort(request.user, pk, Role.OWNER)
    try:
        actions.confirm_reading(cohort=cohort)
        messages.success(request, "The cohort is stored, and the uploaded files are deleted.")
    except MirError as error:
        messages.error(request, str(error))
    return redirect(cohort)


def items(request: HttpRequest, pk: int) -> HttpResponse:
    cohort, role = open_cohort(request.user, pk)
    form = forms.ItemSearchForm(request.GET)
    found = browsing.find_items(cohort, role, **form.cleaned_data if form.is_valid() else {})
    page = Paginator(found, ROWS_PER_PAGE).get_page(request.GET.get("page"))
    return _page(
        request,
        "items",
        cohort,
        role,
        sure=browsing.SURE,
        form=form,
        page=page,
        items=browsing.show_items(cohort, role, page),
    )


def relink(request: HttpRequest, pk: int, number: int) -> HttpResponse:
    cohort, role = open_cohort(request.user, pk, Role.RESEARCHER)
    item = get_object_or_404(browsing.find_items(cohort, role), number=number)
    form = forms.ConceptsForm(browsing.named_concepts(item), _posted(request))
    back = reverse("cohorts:items", args=[pk], query=request.GET)
    if form.is_valid():
        try:
            actions.relink_item(item=item, concepts=form.concepts, user=signed_in(request))
        except MirError as error:
            form.add_error("add", str(error))
        else:
            messages.success(request, "The concepts are saved. Rules that hold this item are judged again.")
            return redirect(back)
    return _page(request, "relink", cohort, role, item=item, form=form, back=back)


@never_cache
def visits(request: HttpRequest, pk: int) -> HttpResponse:
    """An id is searched for by POST, which keeps it out of addresses, histories and proxies' logs."""
    cohort, role = open_cohort(request.user, pk, Role.OWNER)
    form = forms.VisitSearchForm(_posted(request))
    if form.is_valid():
        page, found = None, browsing.find_visits(cohort, **form.cleaned_data)
    else:
        # Visits are numbered without gaps, so the last page costs no more than the first.
        page = Paginator(range(cohort.visit_count), ROWS_PER_PAGE).get_page(request.GET.get("page"))
        found = browsing.find_visits(cohort).filter(number__in=list(page))
    return _page(
        request,
        "visits",
        cohort,
        role,
        form=form,
        page=page,
        visits=browsing.show_visits(cohort, list(found)),
    )


@never_cache
def share(request: HttpRequest, pk: int) -> HttpResponse:
    cohort, role = open_cohort(request.user, pk, Role.OWNER)
    form = forms.ShareForm(_posted(request))
    if form.is_valid():
        try:
            sharing.share_cohort(cohort=cohort, **form.cleaned_data)
        except MirError as error:
            form.add_error("username", str(error))
        else:
            return redirect("cohorts:sharing", pk)
    members = cohort.memberships.select_related("user").order_by("user__username")
    rows = [(member, sharing.invitation_url(member, request)) for member in members]
    return _page(request, "sharing", cohort, role, form=form, members=rows)


@require_POST
def unshare(request: HttpRequest, pk: int, member: int) -> HttpResponse:
    cohort, _ = open_cohort(request.user, pk, Role.OWNER)
    sharing.unshare_cohort(membership=get_object_or_404(cohort.memberships, pk=member))
    return redirect("cohorts:sharing", pk)


def manage(request: HttpRequest, pk: int) -> HttpResponse:
    cohort, role = open_cohort(request.user, pk, Role.OWNER)
    form = forms.NameForm(_posted(request), initial={"name": cohort.name})
    if form.is_valid():
        actions.rename_cohort(cohort=cohort, **form.cleaned_data)
        return redirect(cohort)
    return _page(request, "manage", cohort, role, form=form)


@require_POST
def delete(request: HttpRequest, pk: int) -> HttpResponse:
    cohort, _ = open_cohort(request.user, pk, Role.OWNER)
    actions.delete_cohort(cohort=cohort, user=signed_in(request))
    messages.success(request, f"“{cohort.name}” is deleted, with all its rows and files.")
    return redirect("cohorts:list")
