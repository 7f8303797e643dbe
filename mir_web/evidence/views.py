"""The Explore page, and the sentences behind an edge of any graph."""

from collections.abc import Mapping, Sequence
from typing import Any
from urllib.parse import urlencode

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.http import require_safe

from mir_web.accounts.views import signed_in
from mir_web.browse.wording import SOURCES
from mir_web.evidence import actions
from mir_web.evidence.fields import MAX_TYPED
from mir_web.evidence.forms import DiscoverForm, ExplainForm, QuestionForm
from mir_web.evidence.questions import Question
from mir_web.home import current_vocabulary
from ontology.errors import MirError


@require_safe
def explain(request: HttpRequest) -> HttpResponse:
    return render(request, "evidence/explain.html", _ask(request, ExplainForm, ("a", "c")))


@require_safe
def discover(request: HttpRequest) -> HttpResponse:
    context = _ask(request, DiscoverForm, ("a",))
    if answer := context.get("answer"):
        context["partners"] = [
            partner | {"url": _explanation_url(context["question"], partner)} for partner in answer["results"]
        ]
    return render(request, "evidence/discover.html", context)


@require_safe
def quotes(request: HttpRequest) -> HttpResponse:
    """A fragment. Its failures have status 200, so that they show where the sentences would."""
    vocabulary = current_vocabulary()
    a, c = (request.GET.get(end, "")[:MAX_TYPED] for end in "ac")
    context: dict[str, Any] = {
        "names": [vocabulary.name(end) if end in vocabulary else end.removeprefix("word:") for end in (a, c)]
    }
    try:
        ids, source = request.GET.get("ids", ""), request.GET.get("source")
        context["quotes"] = actions.read_edge(a=a, c=c, ids=ids, source=source)
    except MirError as error:
        context["error"] = str(error)
    return render(request, "evidence/quotes.html", context)


def _ask(request: HttpRequest, kind: type[QuestionForm], concepts: Sequence[str]) -> dict[str, Any]:
    """A question lives in the address, so that it can be bookmarked, shared and polled."""
    vocabulary = current_vocabulary()
    values = request.GET.dict()
    values |= {end: vocabulary.name(values[end]) for end in concepts if values.get(end) in vocabulary}
    form = kind(values) if all(end in values for end in concepts) else kind(initial=values)
    carried = {name: values[name] for name in ("a", "source", "before") if values.get(name)}
    context = {"form": form, "release": vocabulary.release, "carried": urlencode(carried)}
    if not form.is_valid():
        return context
    try:
        question = Question.from_dict(form.cleaned_data)
        job = actions.explore(question=question, user=signed_in(request))
    except MirError as error:
        form.add_error(None, str(error))
        return context
    return context | {
        "question": question,
        "job": job,
        "answer": job.answer,
        "start": vocabulary.name(question.a),
        "literature": SOURCES[question.source],
    }


def _explanation_url(question: Question, partner: Mapping[str, Any]) -> str:
    query = {"a": question.a, "c": partner["c"], "source": question.source, "ranking": question.ranking}
    return f"{reverse('evidence:explore')}?{urlencode(query | {'before': question.before or ''})}"
