"""Slow and obvious twins of the miner and the data check, and small cohorts to compare them on."""

import math
from collections import Counter, defaultdict
from fractions import Fraction
from itertools import combinations

import numpy as np
import polars as pl
from hypothesis import strategies as st

from miner import Transactions
from miner.cohort import PATIENT_SCHEMA, VISIT_SCHEMA, Cohort
from ontology.items import Item, System

baskets = st.lists(st.lists(st.sampled_from("abcdefg"), max_size=7), max_size=20)
lengths = st.none() | st.integers(1, 5)


def random_baskets(seed, visits, items, mean):
    """Items of falling frequency, in which some bring others along."""
    rng = np.random.default_rng(seed)
    weights = 1 / np.arange(2, items + 2)
    held = rng.random((visits, items)) < weights * mean / weights.sum()
    held[:, 1::5] |= held[:, 4::5][:, : held[:, 1::5].shape[1]]
    return [[f"i{item}" for item in np.flatnonzero(row)] for row in held]


def cohort_of(rows, *, patient=None, age=None, sex=None, **others):
    transactions = Transactions.from_baskets(rows)
    patient = list(range(len(rows))) if patient is None else patient
    nothing = [None] * len(rows)
    columns = [patient, nothing if age is None else age, nothing if sex is None else sex, nothing]
    visits = pl.DataFrame(dict(zip(VISIT_SCHEMA, columns, strict=True)), strict=False).cast(VISIT_SCHEMA)
    patients = PATIENT_SCHEMA.to_frame().clear(int(max(patient, default=-1)) + 1)
    items = tuple(
        Item(name, System.ICD9 if "." in name else System.LOCAL, name) for name in transactions.names
    )
    return Cohort(transactions, items, visits, patients, **others)


def subsets(items, shortest, longest):
    for size in range(shortest, longest + 1):
        yield from map(frozenset, combinations(items, size))


def counted(itemsets):
    found = dict(zip(map(frozenset, itemsets.sets.to_baskets()), itemsets.counts.tolist(), strict=True))
    assert len(found) == len(itemsets), "an itemset came twice"
    return found


def listed(rules):
    frame = rules if isinstance(rules, pl.DataFrame) else rules.to_frame()
    rows = frame.select("antecedent", "consequent", "count", "antecedent_count", "consequent_count").rows()
    found = {(frozenset(a), frozenset(c)): tuple(counts) for a, c, *counts in rows}
    assert len(found) == len(frame), "a rule came twice"
    return found


def itemsets(rows, min_count, max_length=None):
    counts = Counter(s for row in rows for s in subsets(set(row), 1, min(max_length or 99, len(set(row)))))
    return {items: count for items, count in counts.items() if count >= min_count}


def rules(counts, min_confidence=0, max_consequent=1, keep_redundant=True):
    found = {}
    for whole, count in counts.items():
        for consequent in subsets(whole, 1, min(max_consequent, len(whole) - 1)):
            antecedent = whole - consequent
            confidence = Fraction(count, counts[antecedent])
            shorter = subsets(antecedent, 1, len(antecedent) - 1)
            redundant = any(Fraction(counts[s | consequent], counts[s]) >= confidence for s in shorter)
            if confidence >= min_confidence and (keep_redundant or not redundant):
                found[antecedent, consequent] = (count, counts[antecedent], counts[consequent])
    return found


def closed(counts):
    absorbed = {s - {item} for s, count in counts.items() for item in s if counts.get(s - {item}) == count}
    return {s: count for s, count in counts.items() if s not in absorbed}


def generators(counts):
    return {s: count for s, count in counts.items() if all(counts.get(s - {item}) != count for item in s)}


def tables(cohort, others, item, consequent, level):
    """A 2x2 table for each stratum among the visits that hold `others`, and the design effect."""
    cells, joint_visits = defaultdict(Counter), Counter()
    for basket, (patient, age, sex, _) in zip(
        cohort.transactions.to_baskets(), cohort.visits.rows(), strict=True
    ):
        if others <= set(basket):
            band = None if age is None else "infant" if age < 1 else age // 5
            stratum = {"crude": (), "age_sex": (sex, band), "adjusted": (sex, band, len(basket))}[level]
            cell = (item in basket, consequent <= set(basket))
            cells[stratum][cell] += 1
            joint_visits[patient] += all(cell)
    design_effect = sum(n * n for n in joint_visits.values()) / sum(joint_visits.values())
    found = [(t[True, True], t[True, False], t[False, True], t[False, False]) for t in cells.values()]
    return [(a, b, c, d) for a, b, c, d in found if (a + b) * (c + d) * (a + c) * (b + d)], design_effect


def z_score(strata, design_effect):
    """From the moments of each stratum's hypergeometric distribution, summed term by term."""
    excess = variance = third = 0
    for a, b, c, d in strata:
        ways = {x: math.comb(a + b, x) * math.comb(c + d, a + c - x) for x in range(min(a + b, a + c) + 1)}
        total = sum(ways.values())
        chances = {x: count / total for x, count in ways.items()}
        mean = sum(x * p for x, p in chances.items())
        excess += a - mean
        variance += sum((x - mean) ** 2 * p for x, p in chances.items())
        third += sum((x - mean) ** 3 * p for x, p in chances.items())
    if not strata or abs(excess) <= 0.5:
        return 0
    size, step = abs(excess) - 0.5, math.copysign(1, excess) * third / variance
    deviance = size**2 / variance
    if step > 1e-6:  # a Poisson count that moves in steps of this size has the same skew
        expected = variance / step**2
        seen = expected + size / step
        deviance = 2 * (seen * math.log(seen / expected) - (seen - expected))
    return math.copysign(math.sqrt(deviance / design_effect), excess)


def odds_ratio(strata):
    """None where it is 0 or infinite."""
    above = sum(a * d / (a + b + c + d) for a, b, c, d in strata)
    below = sum(b * c / (a + b + c + d) for a, b, c, d in strata)
    return above / below if above and below else None
