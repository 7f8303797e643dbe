"""The review queue, its history, and the agreement page."""

from dataclasses import replace

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from mir_web.accounts.views import signed_in
from mir_web.analyses.models import Rule
from mir_web.analyses.viewer import Viewer
from mir_web.browse.reading import rule_context
from mir_web.reviews import actions
from mir_web.reviews.agreement import agreement_of
from mir_web.reviews.blinding import own_review, reviews_shown
from mir_web.reviews.models import COMMENT_LENGTH, Answer, State
from mir_web.reviews.queue import ReviewQueue
from ontology.errors import MirError

REVIEWS_PER_PAGE = 50


class AnswerForm(forms.Form):
    answer = forms.ChoiceField(choices=Answer.choices)
    comment = forms.CharField(required=False, max_length=COMMENT_LENGTH)
    from_queue = forms.BooleanField(required=False)


def _card_page(request: HttpRequest, cards: ReviewQueue, rule: Rule | None) -> HttpResponse:
    viewer = cards.viewer
    answered, total = cards.progress()
    context = {
        "viewer": viewer,
        "analysis": viewer.analysis,
        "answered": answered,
        "total": total,
        "last": cards.answers.filter(revealed=False).select_related("rule").order_by("pk").last(),
    }
    if rule is None:
        return render(request, "reviews/finished.html", context)
    latest = rule.reviews.filter(reviewer=cards.user).exclude(state=State.REPLACED).order_by("pk").last()
    # In a blinded analysis a researcher's card is the same as a reviewer's.
    context |= rule_context(replace(viewer, blind=viewer.analysis.blinded), rule)
    return render(request, "reviews/card.html", context | {"mine": latest})


@require_safe
@never_cache
def queue(request: HttpRequest, pk: int) -> HttpResponse:
    cards = ReviewQueue(Viewer.of(request.user, pk), signed_in(request))
    return _card_page(request, cards, cards.next_rule())


@require_safe
@never_cache
def card(request: HttpRequest, pk: int) -> HttpResponse:
    viewer, rule = Viewer.of_rule(request.user, pk)
    return _card_page(request, ReviewQueue(viewer, signed_in(request)), rule)


@require_POST
def answer(request: HttpRequest, pk: int) -> HttpResponse:
    viewer, rule = Viewer.of_rule(request.user, pk)
    form = AnswerForm(request.POST)
    if not form.is_valid():
        messages.error(request, f"Choose an answer, with a comment of at most {COMMENT_LENGTH:,} characters.")
        return redirect(rule)
    given = form.cleaned_data
    try:
        actions.record_review(
            rule=rule,
            reviewer=signed_in(request),
            answer=given["answer"],
            comment=given["comment"],
            blind=viewer.blind,
        )
    except MirError as error:
        messages.error(request, str(error))
    return redirect("reviews:queue", rule.analysis_id) if given["from_queue"] else redirect(rule)


@require_POST
def undo(request: HttpRequest, pk: int) -> HttpResponse:
    review = own_review(signed_in(request), pk)
    try:
        actions.undo_review(review=review)
    except MirError as error:
        messages.error(request, str(error))
    return redirect("reviews:card" if "from_queue" in request.POST else "browse:rule", review.rule_id)


@require_POST
def reveal(request: HttpRequest, pk: int) -> HttpResponse:
    review = own_review(signed_in(request), pk)
    try:
        actions.reveal_verdicts(review=review)
    except MirError as error:
        messages.error(request, str(error))
    return redirect("browse:rule", review.rule_id)


@require_safe
def history(request: HttpRequest, pk: int) -> HttpResponse:
    viewer = Viewer.of(request.user, pk)
    reviews = reviews_shown(viewer, signed_in(request)).select_related("rule")
    page = Paginator(reviews, REVIEWS_PER_PAGE).get_page(request.GET.get("page"))
    return render(request, "reviews/history.html", {"viewer": viewer, "page": page})


@require_safe
def agreement(request: HttpRequest, pk: int) -> HttpResponse:
    viewer = Viewer.of(request.user, pk)
    found = None if viewer.blind else agreement_of(viewer, signed_in(request))
    return render(request, "reviews/agreement.html", {"viewer": viewer, "agreement": found})
