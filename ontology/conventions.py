"""Pairs of codes that coding rules, not disease, put on the same record.

The rules are those of the ICD-9-CM and ICD-10-CM Official Guidelines for Coding and Reporting.
"""

import re
from functools import lru_cache

from ontology import codes
from ontology.items import Item, Kind, System

_ICD9, _ICD10 = System.ICD9, System.ICD10


def _codes(icd9: str, icd10: str) -> dict[System, re.Pattern[str]]:
    """Codes that start as the pattern for their system does."""
    return {_ICD9: re.compile(icd9), _ICD10: re.compile(icd10)}


_MATERNAL = _codes(r"6[3-7]|V2[2-47]", r"O|Z3[3479A]")
_DELIVERY_RECORD = _codes(r"V27", r"Z37|Z3A")
_PERINATAL = _codes(r"7[67]|V29|V3", r"P|Z05|Z38")
_BIRTH_RECORD = _codes(r"V3", r"Z38")
_STATUS = _codes(r"V", r"Z")
_EXTERNAL_CAUSE = _codes(r"E", r"[V-Y]")
_INFECTIOUS_AGENT = _codes(r"041|079\.[0-8]", r"B9[5-7]")
# What manifestation codes say to code first: infections, tumours, diabetes and systemic diseases.
_UNDERLYING_DISEASE = _codes(
    r"[01]|2[0-3]|249|250|26|274|277|282|446|71[04]",
    r"[A-C]|D[0-4]|D57|D86|E0[89]|E1[013]|E[45]|E7[0-7]|E85|M0[56]|M3",
)
# These say only that something followed a stroke, birth, device or operation. Another code says what.
_CATCH_ALL = _codes(
    r"438\.89|779\.89|996\.7|997\.([1-5]|99)", r"I69\.\d98|P96\.89|T8[2-5]\.8|I97\.8|J95\.8|K91\.8|N99\.8"
)
# Infections from a device or a procedure, to which the coder adds the infection itself.
_INFECTION_FROM_CARE = _codes(r"996\.6|998\.5|999\.3", r"T80\.2|T81\.4|T82\.[67]|T83\.[56]|T84\.[5-7]|T85\.7")
# What a code for complicated diabetes is followed by. Two of them share that cause.
_DIABETIC_MANIFESTATION = _codes(
    r"337\.1|357\.2|362\.0|366\.41|443\.81|536\.3|58[13]\.81|713\.5|731\.8", r"H36|K31\.84|N08"
)

# A code, and the codes that the classification tells the coder to add to it.
_ADDITIONAL_CODES = (
    (_codes(r"40[34]", r"I1[23]"), _codes(r"585", r"N18")),
    (_codes(r"40[24]", r"I1[13]"), _codes(r"428", r"I50")),
    (_codes(r"2(49|50)\.4", r"E(0[89]|1[013])\.2"), _codes(r"58[135]|40[34]", r"N18|I1[23]")),
    (_codes(r"2(49|50)\.5", r"E(0[89]|1[013])\.3"), _codes(r"362\.0|366\.41", r"H36")),
    (_codes(r"2(49|50)\.6", r"E(0[89]|1[013])\.4"), _codes(r"357\.2|536\.3|337\.1|713\.5", r"K31\.84")),
    (_codes(r"2(49|50)\.[78]", r"E(0[89]|1[013])\.62"), _codes(r"707\.[189]|731\.8|443\.81", r"L9[78]")),
    (_codes(r"995\.9[12]", r"R65\.2"), _codes(r"038|785\.52", r"A4[01]")),
    (_codes(r"785\.52", r"R65\.21"), _codes(r"038", r"A4[01]")),
    (_codes(r"278\.0", r"E66"), _codes(r"V85", r"Z68")),
    (_codes(r"585", r"N18"), _codes(r"285\.21", r"D63\.1")),
    (_codes(r"585\.6", r"N18\.6"), _codes(r"V45\.1", r"Z99\.2")),
    (_codes(r"33[0-3]|340|345", r"G[123]|G40"), _codes(r"294\.1", r"F02")),
    (_codes(r"765\.[01]", r"P07\.[01]"), _codes(r"765\.2", r"P07\.[23]")),
)

_MANIFESTATION = re.compile(r"\bin\b.* classified elsewhere", re.IGNORECASE)
_INFECTION = re.compile(
    r"infect|itis\b|abscess|ulcer|sepsis|septic|pneumonia|bacter|empyema|wound", re.IGNORECASE
)


def _among(patterns: dict[System, re.Pattern[str]], item: Item) -> bool:
    return _is_diagnosis(item) and patterns[item.system].match(item.code) is not None


def _is_diagnosis(item: Item) -> bool:
    return item.system in codes.ICD_SYSTEMS and item.kind is Kind.CONDITION


def family(item: Item) -> str:
    """The item's ICD category, spelt as its key is. Any other item is a family of its own."""
    return item.key.partition(".")[0] if _is_diagnosis(item) else item.key


def forced_by_coding(a: Item, c: Item) -> bool:
    """Whether coding practice alone joins the two, whichever comes first.

    That is so for one ICD category, the outcome of a delivery or birth, a code that the classification asks
    for beside another, and a code for a disease "classified elsewhere" with a disease that it could be for.
    """
    if not (_is_diagnosis(a) and _is_diagnosis(c)):
        return False
    if a.system is c.system and codes.category(a.system, a.code) == codes.category(c.system, c.code):
        return True
    return _forces(a, c) or _forces(c, a)


def _forces(first: Item, added: Item) -> bool:
    return (
        (_among(_INFECTIOUS_AGENT, added) and _has_title(_INFECTION, first))
        or (_among(_UNDERLYING_DISEASE, first) and _is_manifestation(added))
        or (_among(_DELIVERY_RECORD, added) and _among(_MATERNAL, first))
        or (_among(_BIRTH_RECORD, added) and _among(_PERINATAL, first))
        or any(_among(main, first) and _among(extra, added) for main, extra in _ADDITIONAL_CODES)
    )


def _is_manifestation(item: Item) -> bool:
    return _has_title(_MANIFESTATION, item) and not _among(_INFECTIOUS_AGENT, item)


@lru_cache(maxsize=1 << 16)
def _has_title(pattern: re.Pattern[str], item: Item) -> bool:
    return pattern.search(codes.title(item.system, item.code) or item.label) is not None


def is_convention(a: Item, c: Item) -> bool:
    """Whether the pair is likely bookkeeping.

    That is so for a status, history or external cause, a code that another must spell out, and one birth.
    """
    if any(_is_diagnosis(item) and is_circumstance(item.system, item.code) for item in (a, c)):
        return True
    if _spelt_out(a, c) or _spelt_out(c, a):
        return True
    groups = (_MATERNAL, _PERINATAL, _DIABETIC_MANIFESTATION)
    return any(_among(group, a) and _among(group, c) for group in groups)


def _spelt_out(vague: Item, other: Item) -> bool:
    if not _is_diagnosis(other):
        return False
    return _among(_CATCH_ALL, vague) or (
        _among(_INFECTION_FROM_CARE, vague) and _has_title(_INFECTION, other)
    )


def is_circumstance(system: System, code: str) -> bool:
    """Whether an ICD code records a status, a history, a reason for the visit or an external cause."""
    return any(patterns[system].match(code) for patterns in (_STATUS, _EXTERNAL_CAUSE))
