"""Draws patients, their visits and what each visit holds. The work is in step with the number of entries."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import reduce

import numpy as np
import polars as pl
from numpy.typing import NDArray

from miner.cohort import PATIENT_SCHEMA, VISIT_SCHEMA, Cohort
from miner.synthetic import conditions
from miner.synthetic.catalogue import COMMON, as_item, rare_codes
from miner.synthetic.conditions import CHRONIC, EPISODES, OLDEST, SEXES, Condition, strata
from miner.synthetic.planted import DIABETES, PLANTED_RISKS, PLANTED_RULES
from miner.transactions import Transactions
from ontology.errors import MirError

Rows = NDArray[np.int64]
Years = NDArray[np.float64]

# The number of distinct items in the extract of Fodeh (2006).
DEFAULT_ITEMS = 5819
# Thirty times the visits of that extract, and about 9 GB of memory.
MAX_VISITS = 100_000_000
# Visits drawn at once: few enough that the working arrays stay near the processor's cache.
BLOCK = 250_000

YEAR = 365.25
# Enrolment and follow-up end before October 2015, when ICD-9-CM went out of use.
FIRST_DAY = (date(2004, 1, 1) - date(1970, 1, 1)).days
ENROLMENT_YEARS, FOLLOW_UP_YEARS = 3, 8
MEAN_VISITS = 2.5
# Age at enrolment by cumulative share: a general practice, where the old come more often than the young.
AGE_QUANTILES = {0.0: 0, 0.015: 1, 0.12: 18, 0.36: 40, 0.64: 60, 0.91: 80, 1.0: OLDEST - FOLLOW_UP_YEARS - 1}
SHARE_MALE = 0.46
ADULTHOOD = 18

# A chronic condition is not written down at every visit.
RECORDED = 0.8
# A chronic consequent starts during follow-up for this share of patients, so that there is an order to find.
LATE_SHARE, LATE_YEARS = 0.35, 3
# Onsets of diabetes a year at 60 with no planted risk. They begin some years before enrolment.
DIABETES_HAZARD = Condition(DIABETES, 0.01, 1.2, conditions.ADULT)
YEARS_AT_RISK_BEFORE = 4

# Rare codes a visit are geometric about this mean, and follow a Zipf-Mandelbrot law.
MEAN_RARE_CODES = 1.1
RARE_OFFSET, RARE_EXPONENT = 250, 1.5


class CohortSizeError(MirError):
    """The cohort asked for is empty or larger than can be generated."""


@dataclass(frozen=True)
class _Block:
    """Some patients and their visits, which lie in order of patient and then of time."""

    enrolled_day: Rows
    enrolled_age: Years
    sex: NDArray[np.uint8]
    visit_counts: Rows
    patient: Rows
    years_in: Years

    @property
    def age(self) -> Years:
        return self.enrolled_age[self.patient] + self.years_in

    @property
    def day(self) -> Rows:
        return self.enrolled_day[self.patient] + np.rint(self.years_in * YEAR).astype(np.int64)


def generate_cohort(visits: int, *, seed: int = 0, items: int = DEFAULT_ITEMS) -> Cohort:
    """A cohort of exactly `visits` visits, drawn from `items` ICD-9-CM codes. It keeps those that came up."""
    if not 1 <= visits <= MAX_VISITS:
        raise CohortSizeError(f"A generated cohort has from 1 to {MAX_VISITS:,} visits.")
    codes = COMMON + rare_codes()
    if not len(COMMON) <= items <= len(codes):
        raise CohortSizeError(f"A generated cohort draws on {len(COMMON)} to {len(codes):,} items.")
    codes = codes[:items]
    rng = np.random.default_rng(seed)

    baskets, visit_frames, patient_frames, patients = [], [], [], 0
    for start in range(0, visits, BLOCK):
        block = _draw_block(rng, min(BLOCK, visits - start))
        baskets.append(_draw_baskets(rng, block, codes))
        visit_frames.append(_visit_frame(block, first_patient=patients))
        patient_frames.append(_patient_frame(block))
        patients += len(block.sex)

    transactions = _joined(baskets, codes)
    return Cohort(
        transactions=transactions,
        items=tuple(map(as_item, transactions.names)),
        visits=pl.concat(visit_frames, rechunk=True),
        patients=pl.concat(patient_frames, rechunk=True),
        sexes=SEXES,
    )


def _draw_block(rng: np.random.Generator, visits: int) -> _Block:
    opens = rng.random(visits) < 1 / MEAN_VISITS
    opens[0] = True
    patient = np.cumsum(opens) - 1
    patients = int(patient[-1]) + 1
    # Adding the patient's number sorts every patient's visits in one pass.
    share_of_follow_up = np.sort(patient + rng.random(visits) * ~opens) - patient
    age = np.interp(rng.random(patients), list(AGE_QUANTILES), list(AGE_QUANTILES.values()))
    return _Block(
        enrolled_day=FIRST_DAY + rng.integers(int(ENROLMENT_YEARS * YEAR), size=patients),
        enrolled_age=np.rint(age * YEAR) / YEAR,
        sex=(rng.random(patients) < SHARE_MALE).astype(np.uint8),
        visit_counts=np.bincount(patient),
        patient=patient,
        years_in=np.ceil(share_of_follow_up * FOLLOW_UP_YEARS * YEAR) / YEAR,
    )


def _draw_baskets(rng: np.random.Generator, block: _Block, codes: tuple[str, ...]) -> Transactions:
    age = block.age
    stratum = strata(age, block.sex[block.patient])
    held = {
        code: _recorded_visits(rng, block, onset, RECORDED if code != DIABETES else 1)
        for code, onset in _draw_onsets(rng, block).items()
    }
    for condition in CHRONIC:
        held[condition.code] = _eligible(condition, held[condition.code], stratum)
    held |= _draw_by_stratum(rng, EPISODES, stratum)
    episodes = {condition.code: condition for condition in EPISODES}
    for rule in PLANTED_RULES:
        if rule.consequent in episodes:
            exposed = reduce(np.intersect1d, (np.unique(held[code]) for code in rule.antecedent))
            gained = _eligible(episodes[rule.consequent], _some(rng, exposed, rule.chance), stratum)
            held[rule.consequent] = np.concatenate([held[rule.consequent], gained])

    rare_rows, rare_items = _draw_rare_codes(rng, len(age), len(codes) - len(COMMON))
    empty = np.ones(len(age), dtype=bool)
    for rows in (rare_rows, *held.values()):
        empty[rows] = False
    held[conditions.CHILD_CHECKUP] = np.flatnonzero(empty & (age < ADULTHOOD))
    held[conditions.ADULT_CHECKUP] = np.flatnonzero(empty & (age >= ADULTHOOD))

    common_rows = [held[code] for code in COMMON]
    common_items = np.repeat(np.arange(len(COMMON)), [len(rows) for rows in common_rows])
    return Transactions.from_pairs(
        np.concatenate([*common_rows, rare_rows]),
        np.concatenate([common_items, len(COMMON) + rare_items]),
        len(age),
        codes,
    )


def _draw_onsets(rng: np.random.Generator, block: _Block) -> dict[str, Years]:
    """For each chronic condition, when each patient gets it, in years from enrolment. Infinity is never."""
    stratum = strata(block.enrolled_age, block.sex)
    onsets = {}
    for code, patients in _draw_by_stratum(rng, CHRONIC, stratum).items():
        onsets[code] = np.full(len(stratum), np.inf)
        onsets[code][patients] = 0

    hazard = DIABETES_HAZARD.rates()[stratum]
    for code, ratio in PLANTED_RISKS.items():
        hazard[onsets[code] == 0] *= ratio
    with np.errstate(divide="ignore"):
        onsets[DIABETES] = np.maximum(rng.exponential(size=len(hazard)) / hazard - YEARS_AT_RISK_BEFORE, 0)

    for rule in PLANTED_RULES:
        if rule.consequent in onsets:
            exposed_from = reduce(np.maximum, (onsets[code] for code in rule.antecedent))
            gained = _some(rng, np.flatnonzero(exposed_from < FOLLOW_UP_YEARS), rule.chance)
            delay = rng.uniform(0, LATE_YEARS, len(gained)) * (rng.random(len(gained)) < LATE_SHARE)
            onset = onsets[rule.consequent]
            onset[gained] = np.minimum(onset[gained], exposed_from[gained] + delay)
    return onsets


def _draw_by_stratum(
    rng: np.random.Generator, table: Sequence[Condition], stratum: NDArray[np.uint8]
) -> dict[str, Rows]:
    """The rows that each condition falls on, at the rate of their stratum. A row may come up twice."""
    rates = np.array([condition.rates() for condition in table])
    sizes = np.bincount(stratum, minlength=rates.shape[1])
    starts = np.cumsum(sizes) - sizes
    members = np.argsort(stratum, kind="stable")
    drawn = {}
    for condition, counts in zip(table, rng.poisson(-np.log1p(-rates) * sizes), strict=True):
        within = (rng.random(counts.sum()) * np.repeat(sizes, counts)).astype(np.int64)
        drawn[condition.code] = members[np.repeat(starts, counts) + within]
    return drawn


def _recorded_visits(rng: np.random.Generator, block: _Block, onset: Years, chance: float) -> Rows:
    rows = np.flatnonzero(np.repeat(onset <= FOLLOW_UP_YEARS, block.visit_counts))
    return _some(rng, rows[block.years_in[rows] >= onset[block.patient[rows]]], chance)


def _draw_rare_codes(rng: np.random.Generator, visits: int, codes: int) -> tuple[Rows, Rows]:
    if not codes:
        return np.empty(0, np.int64), np.empty(0, np.int64)
    rows = np.repeat(np.arange(visits), rng.geometric(1 / (1 + MEAN_RARE_CODES), visits) - 1)
    weights = (np.arange(codes) + RARE_OFFSET) ** -RARE_EXPONENT
    counts = rng.multinomial(len(rows), weights / weights.sum())
    return rows, rng.permutation(np.repeat(np.arange(codes), counts))


def _some(rng: np.random.Generator, rows: Rows, chance: float) -> Rows:
    return rows[rng.random(len(rows)) < chance]


def _eligible(condition: Condition, rows: Rows, stratum: NDArray[np.uint8]) -> Rows:
    return rows[condition.possible()[stratum[rows]]]


def _visit_frame(block: _Block, first_patient: int) -> pl.DataFrame:
    columns = [block.patient + first_patient, block.age, block.sex[block.patient], block.day]
    return pl.DataFrame(columns, schema=VISIT_SCHEMA, orient="col")


def _patient_frame(block: _Block) -> pl.DataFrame:
    birth_day = block.enrolled_day - np.rint(block.enrolled_age * YEAR).astype(np.int64)
    last_day = block.day[np.cumsum(block.visit_counts) - 1]
    return pl.DataFrame([birth_day, block.sex, last_day], schema=PATIENT_SCHEMA, orient="col")


def _joined(blocks: Sequence[Transactions], codes: tuple[str, ...]) -> Transactions:
    """The blocks end to end, without the codes that no visit holds."""
    used = sum(np.bincount(block.items, minlength=len(codes)) for block in blocks) > np.zeros(len(codes))
    renumbered = (np.cumsum(used) - 1).astype(np.int32)
    sizes = np.concatenate([[0], *(np.diff(block.offsets) for block in blocks)])
    return Transactions(
        offsets=np.cumsum(sizes),
        items=np.concatenate([renumbered[block.items] for block in blocks]),
        names=tuple(code for code, is_used in zip(codes, used, strict=True) if is_used),
    )
