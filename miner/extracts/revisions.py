"""Tells ICD-9 from ICD-10 where no column does. V and E codes can be either."""

from dataclasses import dataclass

import numpy as np
import numpy.typing as npt

from miner.extracts import systems
from miner.extracts.arrays import Indexes
from miner.extracts.tokens import Tokens
from ontology import codes
from ontology.items import System

# Systems are held in arrays as their places in this list.
SYSTEMS = (None, *System)
UNSETTLED, ICD9, ICD10, LOCAL = (
    SYSTEMS.index(each) for each in (None, System.ICD9, System.ICD10, System.LOCAL)
)

# 2015-10-01, when the United States changed to ICD-10.
_CHANGEOVER_DAY = 16_709
# A few codes of the other revision are slips of the keyboard, and do not make a column mixed.
_SLIPS = 0.01
_CELLS_COMPARED = 200

Choices = npt.NDArray[np.uint8]


def revisions_of(tokens: Tokens, preferred: System | None, hinted: System | None) -> Choices:
    """Each token's revision, as far as its shape and the rest of the column tell."""
    spellings = [systems.icd_spellings(text or "") for text in tokens.texts]
    choices = np.array([_only(each) for each in spellings], np.uint8)
    expected = SYSTEMS.index(preferred) or _usual(choices, tokens.weights)
    for number, each in enumerate(spellings):
        if len(each) == 2 and expected:
            choices[number] = expected
        elif len(each) == 2:
            known = {system: code for system, code in each.items() if codes.is_known(system, code)}
            choices[number] = _only(known) if known else UNSETTLED
        elif each and expected not in (choices[number], UNSETTLED):
            choices[number] = choices[number] if codes.is_known(*next(iter(each.items()))) else LOCAL
    is_either = np.array([len(each) == 2 for each in spellings], bool)
    if not np.isin(choices[~is_either], (ICD9, ICD10)).any():
        choices[choices == UNSETTLED] = _usual(choices, tokens.weights) or SYSTEMS.index(hinted)
    return choices


def _only(spellings: dict[System, str]) -> int:
    return (
        LOCAL if not spellings else SYSTEMS.index(next(iter(spellings))) if len(spellings) == 1 else UNSETTLED
    )


def _usual(choices: Choices, weights: Indexes) -> int:
    nine, ten = weights[choices == ICD9].sum(), weights[choices == ICD10].sum()
    return ICD9 if ten < nine * _SLIPS else ICD10 if nine < ten * _SLIPS else UNSETTLED


def without_second_coding(tokens: Tokens, choices: Choices) -> Tokens:
    """Where cells code one diagnosis in both revisions, as in `401.9, I10`, keep the commoner one."""
    held = choices[tokens.parts]
    size = int(tokens.owners.max(initial=0)) + 1
    nines, tens = (np.bincount(tokens.owners[held == each], minlength=size) > 0 for each in (ICD9, ICD10))
    compared = np.flatnonzero(nines & tens)[:_CELLS_COMPARED]
    if 2 * sum(_says_it_twice(tokens, choices, cell) for cell in compared) <= len(compared):
        return tokens
    # In such a column, a V or E code beside an ICD-10 code is its ICD-9 twin.
    choices[choices == UNSETTLED] = ICD9
    held = choices[tokens.parts]
    nines = np.bincount(tokens.owners[held == ICD9], minlength=size) > 0
    second = ICD9 if (tens & ~nines).sum() > (nines & ~tens).sum() else ICD10
    kept = ~((nines & tens)[tokens.owners] & (held == second))
    return Tokens(tokens.owners[kept], tokens.parts[kept], tokens.texts, tokens.weights)


def _says_it_twice(tokens: Tokens, choices: Choices, cell: int) -> bool:
    """Whether every code of one revision has a code of the other in its CCS group."""
    groups: dict[System, set[object]] = {system: set() for system in codes.ICD_SYSTEMS}
    start, end = np.searchsorted(tokens.owners, (cell, cell + 1))
    for token in tokens.parts[start:end]:
        system = SYSTEMS[choices[token]]
        if system in groups and (code := codes.canonical(system, tokens.texts[token] or "")):
            groups[system].add(codes.ccs_group(system, code))
    return groups[System.ICD9] == groups[System.ICD10]


@dataclass(frozen=True)
class Setting:
    """The visit and day of each entry. A day is NaN where no calendar gives it."""

    visits: Indexes
    days: npt.NDArray[np.float64]


def settle(choices: Choices, setting: Setting) -> None:
    """Settle entries by the other codes of their visit, and then by their date."""
    size = int(setting.visits.max()) + 1
    nines, tens = (np.bincount(setting.visits[choices == each], minlength=size) > 0 for each in (ICD9, ICD10))
    unsettled = np.flatnonzero(choices == UNSETTLED)
    visits = setting.visits[unsettled]
    choices[unsettled] = np.select(
        [nines[visits] & ~tens[visits], tens[visits] & ~nines[visits]], [ICD9, ICD10]
    )
    early, late = setting.days < _CHANGEOVER_DAY, setting.days >= _CHANGEOVER_DAY
    # Dates that were shifted for privacy, or are from another country, say nothing.
    against = (early & (choices == ICD10)).sum() + (late & (choices == ICD9)).sum()
    if against <= _SLIPS * len(choices):
        choices[(choices == UNSETTLED) & early] = ICD9
        choices[(choices == UNSETTLED) & late] = ICD10
