"""Runs the data check on a list of rules, and lays out what it found in columns."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from miner.covers import as_ranks
from miner.data_check.checker import Checker, Result
from miner.data_check.mantel_haenszel import ADJUSTED, AGE_SEX, CRUDE
from miner.data_check.shorter import CheckedRules
from miner.kernels import Bools, Ints, Longs
from miner.rules import Rules
from miner.transactions import Transactions

Z_95 = 1.959964
ODDS_RATIOS = {"crude_or": CRUDE, "age_sex_or": AGE_SEX, "adjusted_or": ADJUSTED}


def check_rules(checker: Checker, rules: Rules, min_patients: int) -> tuple[Rules, pl.DataFrame]:
    """The rules that enough patients share, strongest first, and the check's columns row for row."""
    antecedents, consequents = (
        as_ranks(side, checker.ranking) for side in (rules.antecedent, rules.consequent)
    )
    checked = CheckedRules(checker, antecedents, consequents, rules.count)
    findings = checked.findings.take(slice(len(rules)))
    lower_bound = findings.log_odds[:, ADJUSTED] - Z_95 * findings.error[:, ADJUSTED]
    order = np.lexsort([-rules.count, -lower_bound, findings.result != Result.HOLDS])
    order = order[findings.patients[order] >= min_patients]
    findings = findings.take(order)
    shorter = checked.shorter(order)
    adds_nothing = shorter.antecedents[:, 0] > 0
    result = np.where(adds_nothing, Result.ADDS_NOTHING, findings.result)
    confounded = result == Result.CONFOUNDED

    odds = {
        name + suffix: np.exp(findings.log_odds[:, level] + side * Z_95 * findings.error[:, level])
        if level != AGE_SEX or checker.strata.by_age_or_sex
        else np.full(len(order), np.nan)
        for name, level in ODDS_RATIOS.items()
        for suffix, side in (("", 0), ("_low", -1), ("_high", 1))
    }
    items = checker.ranking.items
    shorter_items = Transactions.from_padded(np.sort(items[shorter.antecedents], axis=1), rules.names)
    columns = {
        "patients": findings.patients,
        "data_check": _named([option.name.lower() for option in Result], result),
        "confounder": _only(confounded, _named(["age_and_sex", "diagnoses"], findings.survives_age_and_sex)),
        "reversed": confounded & (odds["adjusted_or_high"] < 1),
        "weakest_item": _named([*rules.names, None], items[findings.weakest]),
        "p_value": findings.p_value,
        **odds,
        "shorter": _only(shorter.rows >= 0, pl.Series(shorter.rows)),
        "shorter_antecedent": _only(adds_nothing, shorter_items.to_series()),
    }
    return rules.take(order), pl.DataFrame(columns, nan_to_null=True)


def _named(names: Sequence[str | None], numbers: Longs | Ints | Bools) -> pl.Series:
    return pl.Series(names, dtype=pl.String).gather(numbers.astype(np.uint32))


def _only(where: Bools, values: pl.Series) -> pl.Series:
    return pl.select(pl.when(pl.Series(where)).then(values)).to_series()
