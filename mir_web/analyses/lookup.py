"""Decision support: the rules that apply to one patient's codes. The codes are never stored or logged."""

from collections.abc import Iterable
from typing import NamedTuple

from django.db.models import Exists, OuterRef, QuerySet

from mir_web.analyses.models import Rule, RuleItem
from mir_web.analyses.viewer import Viewer
from ontology import codes
from ontology.items import System

OTHER_ICD = {System.ICD9: System.ICD10, System.ICD10: System.ICD9}


class Match(NamedTuple):
    items: dict[int, str]
    """The keys of the analysis's items that the patient has, by id."""
    unmatched: list[str]
    """The codes that no rule of the analysis speaks of."""


def match_codes(viewer: Viewer, given: Iterable[str]) -> Match:
    """Reads each code as the extract's were read, and raises it to the level that was mined."""
    analysis = viewer.analysis
    by_name: dict[tuple[str, str], tuple[int, str]] = {}
    for pk, key, system, code in viewer.items.values_list("pk", "key", "system", "code"):
        by_name[system, code] = by_name["", _folded(key)] = pk, key
    systems = set(analysis.cohort.items.values_list("system", flat=True).distinct())
    match = Match({}, [])
    for text in given:
        names = [("", _folded(text)), *_at_level(viewer, text, _readings(text, systems))]
        found = dict(by_name[name] for name in names if name in by_name)
        match.items.update(found)
        if not found:
            match.unmatched.append(text)
    return match


def applying(rules: QuerySet[Rule], items: Iterable[int]) -> QuerySet[Rule]:
    """Those of `rules` whose whole antecedent is among `items`."""
    conditions = RuleItem.objects.filter(in_antecedent=True)
    unmet = conditions.filter(rule=OuterRef("pk")).exclude(item__in=items)
    return rules.filter(~Exists(unmet), pk__in=conditions.filter(item__in=items).values("rule"))


def _folded(text: str) -> str:
    return " ".join(text.casefold().split())


def _readings(text: str, cohort_systems: set[str]) -> list[tuple[System, str]]:
    """The ICD codes that `text` stands for: in the cohort's own system if possible, and translated."""
    prefix, _, raw = text.strip().upper().rpartition(":")
    for system in sorted(OTHER_ICD, key=lambda each: each not in cohort_systems):
        code = codes.canonical(system, raw) if prefix in ("", system) else None
        if code and codes.is_known(system, code):
            translated = codes.translate(system, code)
            return [(system, code), *([(OTHER_ICD[system], translated)] if translated else [])]
    return []


def _at_level(viewer: Viewer, text: str, readings: list[tuple[System, str]]) -> list[tuple[str, str]]:
    match viewer.analysis.selection.get("level"):
        case "category":
            return [(system, codes.category(system, code)) for system, code in readings]
        case "ccs":
            return [(System.CCS, group[0]) for each in readings if (group := codes.ccs_group(*each))]
        case "mesh":
            spellings = [text, _folded(text), *(code for _, code in readings)]
            linked = viewer.analysis.cohort.items.shown_to(viewer.role).filter(code__in=spellings)
            return [(System.MESH, each) for ids in linked.values_list("concepts", flat=True) for each in ids]
    return list(readings)
