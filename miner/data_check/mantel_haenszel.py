"""Tests one item against a consequent, among the visits that hold the rule's other items.

The test is Cochran-Mantel-Haenszel (Mantel and Haenszel 1959), with two changes. Its variance is multiplied
by the design effect of repeat visits (Rao and Scott 1981), taken as the sum of each patient's squared joint
visits over their plain sum (Kish 1965). And its far tail, where the normal curve flatters small counts, is
that of a Poisson variable with the same three cumulants. Intervals follow Robins, Breslow and Greenland 1986.
"""

import math
from typing import NamedTuple

import numpy as np

from miner.data_check.tallies import Tallies
from miner.kernels import Floats, Ints, Longs, in_threads, kernel, spans

CRUDE, AGE_SEX, ADJUSTED = range(3)
# The odds ratio that a test must be able to see before its failure means anything.
STRONG_EFFECT = 3.0
TESTS_PER_TASK = 1 << 14
# The four sets of a test: the other items, with the consequent, with the tested item, and with both.
OTHERS, WITH_CONSEQUENT, WITH_ITEM, WITH_BOTH = range(4)


class Outcomes(NamedTuple):
    """By test and adjustment: the z-score, the log odds ratio and its standard error (NaN with no data).

    By test, fully adjusted: the one-sided p-value, and the z-score that a strong effect would have reached.
    """

    z: Floats
    log_odds: Floats
    error: Floats
    p_value: Floats
    reach: Floats


def run_tests(tallies: Tallies, tests: Longs, groups: Ints, threads: int) -> Outcomes:
    """Each row of `tests` names four sets of `tallies`."""
    z, log_odds, error = np.empty((3, len(tests), 3))
    outcomes = Outcomes(z, log_odds, error, np.empty(len(tests)), np.empty(len(tests)))
    order = np.argsort(tests[:, OTHERS] << 32 | tests[:, WITH_CONSEQUENT])
    # Counts lie in one table: a row for each stratum, then for each group of age and sex, then for all.
    group_rows = groups + np.int32(len(groups))

    def run(span: tuple[int, int]) -> None:
        table = np.zeros((group_rows[-1] + 2, 4), np.int64)
        _run(
            tallies,
            tests,
            order[span[0] : span[1]],
            group_rows,
            table,
            np.empty(len(table), np.int32),
            outcomes,
        )

    in_threads(run, spans(0, len(tests), TESTS_PER_TASK), threads)
    return outcomes


@kernel
def _run(
    tallies: Tallies,
    tests: Longs,
    order: Longs,
    group_rows: Ints,
    table: Longs,
    rows: Ints,
    outcomes: Outcomes,
) -> None:
    starts, cells, overall = tallies.starts, tallies.cells, len(table) - 1
    previous = -1
    for test in order:
        for role in range(4):
            wanted = tests[test, role]
            if previous >= 0:
                loaded = tests[previous, role]
                if loaded == wanted:
                    continue
                for cell in range(starts[loaded], starts[loaded + 1]):
                    table[np.uint32(cells[cell, 0]), role] = 0
            for row in range(len(group_rows), overall):
                table[row, role] = 0
            total = 0
            for cell in range(starts[wanted], starts[wanted + 1]):
                stratum, count = np.uint32(cells[cell, 0]), cells[cell, 1]
                table[stratum, role] = count
                table[np.uint32(group_rows[stratum]), role] += count
                total += count
            table[overall, role] = total
        previous = test
        joint = table[overall, WITH_BOTH]
        design_effect = tallies.squares[tests[test, WITH_BOTH]] / joint if joint else 1.0
        exposed = cells[starts[tests[test, WITH_ITEM]] : starts[tests[test, WITH_ITEM] + 1]]
        for level in range(3):
            size = 0
            if level == ADJUSTED:
                for cell in range(len(exposed)):
                    rows[size] = exposed[cell, 0]
                    size += _varies(table, rows[size])
            else:
                first, last = (overall, overall + 1) if level == CRUDE else (len(group_rows), overall)
                for row in range(first, last):
                    rows[size] = row
                    size += _varies(table, rows[size])
            z, reach = _z_scores(table, rows[:size], design_effect)
            log_odds, variance = _odds_ratio(table, rows[:size])
            outcomes.z[test, level], outcomes.log_odds[test, level] = z, log_odds
            outcomes.error[test, level] = math.sqrt(variance * design_effect)
        outcomes.p_value[test], outcomes.reach[test] = 0.5 * math.erfc(z / math.sqrt(2)), reach


@kernel
def _varies(table: Longs, row: int) -> bool:
    """A stratum tells nothing unless both the item and the consequent vary in it."""
    total, concluded, exposed, _ = table[np.uint32(row)]
    return bool((exposed > 0) & (exposed < total) & (concluded > 0) & (concluded < total))


@kernel
def _z_scores(table: Longs, rows: Ints, design_effect: float) -> tuple[float, float]:
    """The z-score of the joint count, and of the count that a strong effect would give (Cornfield 1956)."""
    excess = strong_excess = variance = third = 0.0
    for row in rows:
        counts = table[np.uint32(row)]
        total, concluded, exposed = (
            float(counts[OTHERS]),
            float(counts[WITH_CONSEQUENT]),
            float(counts[WITH_ITEM]),
        )
        share = 1 / total
        expected = exposed * concluded * share
        spread = expected * (total - exposed) * (total - concluded) * share / (total - 1)
        excess += counts[WITH_BOTH] - expected
        variance += spread
        third += spread * (total - 2 * exposed) * (total - 2 * concluded) * share / max(total - 2, 1)
        product, gain = STRONG_EFFECT * exposed * concluded, STRONG_EFFECT - 1
        middle = total + gain * (exposed + concluded)
        strong_excess += 2 * product / (middle + math.sqrt(middle * middle - 4 * gain * product)) - expected
    if variance == 0:
        return 0.0, 0.0
    scale = math.sqrt(design_effect)
    return _z(excess, variance, third) / scale, _z(strong_excess, variance, third) / scale


@kernel
def _z(excess: float, variance: float, third: float) -> float:
    sign = 1.0 if excess > 0 else -1.0
    excess = max(abs(excess) - 0.5, 0.0)  # the continuity correction
    stretch = sign * third * excess / (variance * variance)
    if stretch < 1e-6:
        return sign * excess / math.sqrt(variance)
    deviance = 2 * ((1 + stretch) * math.log1p(stretch) - stretch)
    return sign * excess / stretch * math.sqrt(deviance / variance)


@kernel
def _odds_ratio(table: Longs, rows: Ints) -> tuple[float, float]:
    """The log odds ratio and its variance. If it would be infinite, each cell gains half a visit in all."""
    for attempt in range(2 if len(rows) else 0):
        extra = attempt * 0.5 / len(rows)
        above = below = agreeing = mixed = disagreeing = 0.0
        for row in rows:
            total, concluded, exposed, joint = table[np.uint32(row)]
            both, neither = joint + extra, total - exposed - concluded + joint + extra
            item_only, consequent_only = exposed - joint + extra, concluded - joint + extra
            share = 1 / (total + 4 * extra)
            r, s = both * neither * share, item_only * consequent_only * share
            p = (both + neither) * share
            above, below = above + r, below + s
            agreeing, mixed, disagreeing = (
                agreeing + p * r,
                mixed + p * s + (1 - p) * r,
                disagreeing + (1 - p) * s,
            )
        if above > 0 and below > 0:
            variance = agreeing / (above * above) + mixed / (above * below) + disagreeing / (below * below)
            return math.log(above / below), variance / 2
    return math.nan, math.nan
