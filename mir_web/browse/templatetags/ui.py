"""Tags and filters for every page: `{% load ui %}`."""

import math
from datetime import timedelta
from typing import Any

from django import template
from django.urls import reverse
from django.utils import timezone

from mir_web.browse.drawing import Graph, draw
from mir_web.jobs.models import Job, Status
from mir_web.jobs.presence import ABSENT_AFTER_SECONDS, has_worker

register = template.Library()

MISSING = "–"

# A section's name, its first page, and the apps or single pages that belong to it.
SECTIONS: tuple[tuple[str, str, set[str]], ...] = (
    ("Analyses", "browse:analyses", {"browse", "reviews", "risks", "indexing:structure"}),
    ("Cohorts", "cohorts:list", {"cohorts", "indexing:collect", "indexing:check"}),
    ("Explore", "evidence:explore", {"evidence", "indexing:expand", "indexing:curated"}),
    ("Notes", "notes:index", {"notes"}),
    ("API", "api-docs", set()),
)


@register.simple_tag(takes_context=True)
def sections(context: template.Context) -> list[dict[str, Any]]:
    match = context["request"].resolver_match
    return [
        {
            "name": name,
            "url": reverse(page),
            "current": match and (match.app_name in apps or match.view_name in (page, *apps)),
        }
        for name, page, apps in SECTIONS
    ]


@register.inclusion_tag("partials/verdict.html")
def verdict_badge(verdict: str) -> dict[str, str]:
    return {"verdict": verdict}


@register.inclusion_tag("partials/graph.html")
def evidence_graph(graph: Graph, source: str) -> dict[str, Any]:
    """A link's graph with its legend and table. Its edges open their citations in the named source."""
    return {"drawing": draw(graph, source=source), "quotes_url": reverse("evidence:quotes")}


@register.filter
def is_unattended(job: Job) -> bool:
    """Whether it has waited a while for a worker that is not there."""
    if job.status != Status.QUEUED or timezone.now() - job.created < timedelta(seconds=ABSENT_AFTER_SECONDS):
        return False
    return not all(map(has_worker, job.steps.values_list("queue", flat=True).distinct()))


@register.filter
def number(value: float | str | None) -> str:
    """12,345"""
    if isinstance(value, str):
        return value or MISSING
    return MISSING if value is None else f"{value:,.0f}"


@register.filter
def ratio(value: float | str | None) -> str:
    """0.42, 7.3 or 128: as many digits as a reader can use."""
    if value is None or isinstance(value, str) or math.isnan(value):
        return MISSING
    if math.isinf(value):
        return "∞"
    return f"{value:,.{0 if abs(value) >= 99.95 else 1 if abs(value) >= 1.995 else 2}f}"


@register.filter
def percent(share: float | str | None) -> str:
    """42%, 4.2% or 0.042%. A share short of the whole never rounds up to it."""
    if share is None or isinstance(share, str):
        return MISSING
    if 0.995 <= share < 1:
        return ">99%"
    value = 100 * share
    digits = 0 if value >= 9.95 or value <= 0 else 1 - math.floor(math.log10(value))
    return f"{value:.{digits}f}%"


@register.filter
def duration(span: timedelta) -> str:
    seconds = span.total_seconds()
    if seconds < 55:
        return f"about {5 * math.ceil(seconds / 5)} seconds"
    minutes = round(seconds / 60)
    if minutes < 120:
        return f"about {minutes} minute{'s' * (minutes != 1)}"
    return f"about {round(minutes / 60)} hours"


@register.filter
def words(name: str | None) -> str:
    """`thin_literature` as "Thin literature"."""
    text = (name or "").replace("_", " ")
    return text[:1].upper() + text[1:]
