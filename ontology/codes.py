"""ICD-9-CM and ICD-10-CM codes: their spelling, titles, hierarchy, CCS groups and translations.

Every function but `canonical` takes a code as `canonical` spells it.
"""

import re
from bisect import bisect_left
from collections import Counter

from ontology import code_tables
from ontology.items import System

ICD_SYSTEMS = (System.ICD9, System.ICD10)

_SHAPES = {
    System.ICD9: re.compile(r"(E\d{3})\.?(\d?)|(V\d\d|\d{3})\.?(\d{0,2})|(\d\d?)(?:\.(\d{0,2}))?", re.ASCII),
    System.ICD10: re.compile(r"([A-Z]\d[\dA-Z]|QA\d)\.?([\dA-Z]{0,4})", re.ASCII),
    System.SNOMED: re.compile(r"([1-9]\d{5,17})()", re.ASCII),
    System.MESH: re.compile(r"(D\d{6}|D\d{9})()", re.ASCII),
}
_PROCEDURE_SHAPES = {
    System.ICD9: re.compile(r"(\d\d)\.?(\d{0,2})|(\d)\.(\d{1,2})", re.ASCII),
    System.ICD10: re.compile(r"([\dA-HJ-NP-Z]{7})()", re.ASCII),
}


def canonical(system: System, raw: str) -> str | None:
    """The code in upper case with its dot, or None when it is not shaped like one of that system's.

    Padding goes (`4019-`), and an ICD-9 category gets back the zeros it lost (`38.9` is 038.9).
    """
    if system not in _SHAPES:
        return raw.strip() or None
    return _spell(_SHAPES[system], raw, width=3)


def canonical_procedure(system: System, raw: str) -> str | None:
    """The same for ICD-9-CM volume 3 (`36.06`) and ICD-10-PCS (`0DTJ4ZZ`)."""
    if system not in _PROCEDURE_SHAPES:
        return canonical(system, raw)
    return _spell(_PROCEDURE_SHAPES[system], raw, width=2)


def _spell(shape: re.Pattern[str], raw: str, width: int) -> str | None:
    match = shape.fullmatch(raw.strip().rstrip("-*†+ ").upper())
    if not match:
        return None
    head, tail = (part or "" for part in match.groups()[((match.lastindex or 1) - 1) // 2 * 2 :][:2])
    return f"{head.zfill(width)}.{tail}".rstrip(".")


def is_known(system: System, code: str) -> bool:
    """Whether the classification lists this code, as a billable code or as a heading above one."""
    if system is System.ICD9:
        return _bare(code) in code_tables.icd9_titles()
    if system is System.ICD10:
        bare = _without_placeholders(_bare(code))
        return bare in code_tables.icd10_codes() or bare in code_tables.icd10_retired_codes()
    return False


def title(system: System, code: str) -> str | None:
    """The official title of a code, a category or a code that was cut short."""
    if system is System.ICD9:
        return code_tables.icd9_titles().get(_bare(code))
    if system is System.CCS:
        return code_tables.ccs_titles().get(code)
    if system is not System.ICD10 or not is_known(system, code):
        return None
    bare = _without_placeholders(_bare(code))
    tables = (code_tables.icd10_tabular_titles, code_tables.icd10_billable_titles)
    for table in tables:
        if bare in table():
            return table()[bare]
    # A seventh character newer than the list of billable titles.
    return title(system, code[:-1].rstrip("X.")) if len(bare) == 7 else None


def procedure_title(system: System, code: str) -> str | None:
    return code_tables.procedure_titles(system).get(_bare(code)) if system in ICD_SYSTEMS else None


def category(system: System, code: str) -> str:
    """The part before the dot. A code of another system is its own category."""
    return code.partition(".")[0] if system in ICD_SYSTEMS else code


def parents(system: System, code: str) -> tuple[str, ...]:
    """The listed codes above this one, nearest first, ending with its category."""
    if system not in ICD_SYSTEMS:
        return ()
    head, _, tail = code.partition(".")
    above = (f"{head}.{tail[:length]}".rstrip(".") for length in reversed(range(len(tail))))
    return tuple(parent for parent in above if not parent.endswith("X") and is_known(system, parent))


def ccs_group(system: System, code: str) -> tuple[str, str] | None:
    """The number and title of the code's group in AHRQ's single-level Clinical Classifications Software.

    A heading, or a code newer than the tables, takes the group that all codes below or beside it share.
    """
    if system not in ICD_SYSTEMS:
        return None
    groups, ordered = code_tables.ccs_groups(system)
    group = groups.get(_bare(code))
    for heading in () if group else (code, *parents(system, code)):
        prefix = _bare(heading)
        below = ordered[bisect_left(ordered, prefix) : bisect_left(ordered, prefix + "~")]
        # Later encounters and sequelae have groups of their own, and say nothing about the injury.
        shared = Counter(groups[other] for other in below if len(other) < 7 or other[6] in "AB0")
        if shared:
            group = next(iter(shared)) if len(shared) == 1 else None
            break
    return (group, code_tables.ccs_titles()[group]) if group else None


def translate(system: System, code: str) -> str | None:
    """The code in the other ICD revision, where the General Equivalence Mappings give exactly one."""
    if system not in ICD_SYSTEMS:
        return None
    targets = code_tables.equivalents(system).get(_bare(code), ())
    other = System.ICD10 if system is System.ICD9 else System.ICD9
    return canonical(other, targets[0]) if len(targets) == 1 else None


def _bare(code: str) -> str:
    return code.replace(".", "")


def _without_placeholders(bare: str) -> str:
    """W19.XXXA cut to four characters is W19X, which means W19."""
    return bare[:3] + bare[3:].rstrip("X")
