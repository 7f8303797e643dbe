"""Tells from a column's values which code system they belong to."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping

from miner.extracts.names import squash
from ontology import codes
from ontology.items import System

# Categories that any real population is rich in. They tell ICD codes from items that are merely numbered.
COMMON_CATEGORIES = frozenset(
    {"038", "244", "250", "272", "276", "278", "285", "305", "311", "401", "410", "414", "427", "428", "486"}
    | {"493", "496", "530", "584", "585", "599", "715", "780", "786", "E11", "E66", "E78", "F32", "I10"}
    | {"I25", "I48", "I50", "J44", "J45", "K21", "N18"}
)
# Clinical Classifications Software numbers its groups up to here, as do most local lists.
_LAST_GROUP_NUMBER = 300
# The long numbers are the ends of HL7's object identifiers.
_VERSIONS = (
    (System.ICD10, r"10|0|100|.*(icd|i)10.*|.*1138836(90|3)"),
    (System.ICD9, r"0?9|90|.*(icd|i)0?9.*|.*1138836(103|42|2)"),
    (System.SNOMED, r".*(snomed|sct).*|sm|.*113883696"),
    (System.LOCAL, r"local|read.*|rxnorm.*|ndc|cpt4?|hcpcs|loinc|ciel|meddra|icpc2?|omop.*"),
    (System.TEXT, r"text"),
)
_BRACKETS = "[]{}()'\" "


def system_called(text: str) -> System | None:
    """The system that a cell of a version column names. Medicare writes 0 for ICD-10."""
    plain = squash(text)
    return next((system for system, pattern in _VERSIONS if re.fullmatch(pattern, plain)), None)


def names_other_kind(text: str) -> bool:
    """Whether a cell of a version column marks its row as a procedure, a drug or a test."""
    pattern = r".*(proc(edures?)?|pcs)|px|cpt4?|hcpcs|rxnorm.*|ndc|atc|rx|drugs?|medications?|loinc|labs?"
    return re.fullmatch(pattern, squash(text)) is not None


def system_in_name(column: str) -> System | None:
    plain = squash(column)
    hints = {"icd10": System.ICD10, "i10": System.ICD10, "icd9": System.ICD9, "snomed": System.SNOMED}
    return next((system for hint, system in hints.items() if hint in plain), None)


def icd_spellings(text: str) -> dict[System, str]:
    """The text as a code of each ICD revision that it is shaped like."""
    spelled = ((system, codes.canonical(system, text)) for system in codes.ICD_SYSTEMS)
    return {system: code for system, code in spelled if code}


def is_snomed(text: str) -> bool:
    """A concept id has 00 or 10 before its check digit."""
    return re.fullmatch(r"[1-9]\d{2,14}[01]0\d", text) is not None


def words_of(cells: Iterable[str] | Mapping[str, int]) -> Counter[str]:
    """The would-be codes in cells that may each list several."""
    words: Counter[str] = Counter()
    for cell, count in Counter(cells).items():
        if leading := CODE_WITH_NAME.match(cell):
            cell = leading[1]
        for word in re.split(r"[\s;|,]+", cell[:2000]):
            if word := re.sub(r"(?<=\d{4})\.0$", "", word.strip(_BRACKETS)):
                words[word] += count
    return words


CODE_WITH_NAME = re.compile(
    r"^([A-Za-z]?\d[\dA-Za-z]{1,17}(?:\.[\dA-Za-z]+)?)(?: ?[-–:|] ?| )\(?[^\W\d]{2}[^;|]*$"
)


def are_snomed(words: Mapping[str, int]) -> bool:
    return 2 * sum(count for word, count in words.items() if is_snomed(word)) > sum(words.values())


def are_icd(words: Mapping[str, int], column: str, *, trusted: bool) -> bool:
    """`trusted` says that the column is named as one of diagnoses, so that less proof will do."""
    shaped = {word: spellings for word in words if (spellings := icd_spellings(word))}
    total = sum(words[word] for word in shaped)
    if 2 * total < sum(words.values()) or not shaped or "ccs" in squash(column):
        return False
    if "icd" in squash(column):
        return True
    common = sum(
        words[word]
        for word, spellings in shaped.items()
        if any(code[:3] in COMMON_CATEGORIES for code in spellings.values())
    )
    is_typical = common >= total / (10 if trusted else 5)
    if all(word.isdigit() and len(word) <= 3 for word in shaped):
        # Nearly every number under 1000 is an ICD-9 category.
        return is_typical or (trusted and max(map(int, shaped)) > _LAST_GROUP_NUMBER)
    known = sum(
        any(codes.is_known(system, code) for system, code in spellings.items())
        for spellings in shaped.values()
    )
    if trusted or is_typical or any(re.match(r"\w{3,4}\.", word) for word in shaped):
        return known >= len(shaped) / 2
    is_numbering = len({word[0] for word in shaped}) == 1 or any(len(word) < 3 for word in shaped)
    return not is_numbering and known >= 0.9 * len(shaped)


def are_codes(cells: Iterable[str], column: str, *, trusted: bool) -> bool:
    words = words_of(cells)
    return are_snomed(words) or are_icd(words, column, trusted=trusted)
