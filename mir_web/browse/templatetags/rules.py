"""Tags and filters for the pages of an analysis: `{% load rules %}`."""

from typing import NamedTuple

from django import template
from django.urls import reverse
from django.utils.html import format_html_join
from django.utils.safestring import SafeString

from miner.privacy import MIN_PATIENTS
from mir_web.analyses.models import Analysis, Rule
from mir_web.analyses.viewer import Viewer
from mir_web.browse.templatetags.ui import number, ratio
from mir_web.browse.wording import KINSHIPS, REASONS, SOURCES, SYSTEMS
from mir_web.disclosure import is_small
from mir_web.reviews.models import Answer

register = template.Library()

MARK_SIZE = 10
DAYS_IN_YEAR = 365.25


class Effect(NamedTuple):
    name: str
    value: float | None
    interval: str


@register.filter
def effect(rule: Rule) -> Effect:
    """The figure that says how strong a rule is."""
    is_risk = "relative_risk" in rule.details
    name, figures = ("Relative risk", rule.details) if is_risk else ("Adjusted odds ratio", vars(rule))
    field = "relative_risk" if is_risk else "adjusted_or"
    low, high = figures.get(f"{field}_low"), figures.get(f"{field}_high")
    return Effect(name, figures[field], "" if low is None else f"{ratio(low)}–{ratio(high)}")


@register.filter
def in_words(names: list[str]) -> str:
    """Titles of codes hold commas and "and" themselves, so each is quoted."""
    return " and ".join(f"“{name}”" for name in names)


@register.filter
def p_value(value: float) -> str:
    return "< 0.001" if value < 0.001 else f"= {value:.2g}"


@register.filter
def days(gap: float) -> str:
    gap = abs(gap)
    if gap >= 2 * DAYS_IN_YEAR:
        return f"{gap / DAYS_IN_YEAR:.1f} years"
    return f"{gap:.0f} day{'s' * (round(gap) != 1)}"


@register.filter
def system(name: str) -> str:
    return SYSTEMS.get(name, "")


@register.simple_tag
def review_answers() -> list[str]:
    return Answer.values


@register.filter
def reason(name: str | None) -> str:
    return REASONS.get(name or "", "")


@register.filter
def kinship(name: str) -> str:
    return KINSHIPS[name]


@register.filter
def count_for(count: int, viewer: Viewer) -> str:
    return f"under {MIN_PATIENTS}" if viewer.masked and is_small(count) else number(count)


@register.filter
def literature(analysis: Analysis) -> str:
    size = "" if analysis.source_size is None else f", {analysis.source_size:,} citations"
    return SOURCES[analysis.source] + size


@register.filter
def units(analysis: Analysis) -> str:
    """What the analysis's counts are counts of."""
    by_patient = analysis.kind == Analysis.Kinds.RISK or analysis.selection.get("unit") == "patient"
    return analysis.cohort.patients_word if by_patient else analysis.cohort.visits_word


@register.simple_tag
def plot_marks(marks: list[tuple[int, float, float, str]]) -> SafeString:
    """A template loop over hundreds of marks would take longer than the rest of the page."""
    before, _, after = reverse("browse:rule", args=[0]).rpartition("0")
    return format_html_join(
        "",
        '<a href="{0}" tabindex="-1"><use class="mark icon {1}" href="#icon-{1}" x="{2}" y="{3}" '
        f'width="{MARK_SIZE}" height="{MARK_SIZE}"/></a>',
        (
            (f"{before}{pk}{after}", verdict, f"{x - MARK_SIZE / 2:.1f}", f"{y - MARK_SIZE / 2:.1f}")
            for pk, x, y, verdict in marks
        ),
    )
