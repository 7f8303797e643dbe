"""Studies made for tests and benchmarks, and changes to real ones."""

from dataclasses import replace

import numpy as np

from miner.risk import Study
from miner.transactions import Transactions
from ontology.items import Item, System


def item(name):
    return Item(name, System.TEXT, name, name)


def random_study(seed, patients=1500, items=8, risky=4, prevalence=(0.15, 0.6), ratio=(1.5, 3)):
    """Correlated items, of which the first `risky` multiply the hazard. Days are whole, so many are tied."""
    rng = np.random.default_rng(seed)
    burden = rng.uniform(0.5, 1.5, (patients, 1))
    holds = rng.random((patients, items)) < burden * rng.uniform(*prevalence, items)
    holds[:, 1] = np.where(rng.random(patients) < 0.85, holds[:, 0], holds[:, 1])
    age, sex = rng.uniform(20, 90, patients), rng.integers(2, size=patients)
    hazard = np.exp(0.02 * age + 0.3 * sex + holds[:, :risky] @ np.log(rng.uniform(*ratio, risky)))
    onset = rng.exponential(1500 * hazard.mean() / hazard)
    end = rng.uniform(1, 600, patients)
    names = [f"i{number:03}" for number in range(items)]
    transactions = Transactions.from_pairs(*np.nonzero(holds), patients, names)
    return Study(
        transactions, tuple(map(item, names)), np.ceil(np.minimum(onset, end)), onset <= end, age, sex
    )


def part_of(study, chosen):
    rows, items = study.transactions.pairs()
    kept = chosen[rows]
    transactions = Transactions.from_pairs(
        (np.cumsum(chosen) - 1)[rows[kept]], items[kept], int(chosen.sum()), study.transactions.names
    )
    columns = {name: getattr(study, name)[chosen] for name in ("days", "event", "age", "sex")}
    return replace(study, transactions=transactions, **columns)


def shuffled(study, rng):
    """Time and event move together to another patient."""
    order = rng.permutation(len(study))
    return replace(study, days=study.days[order], event=study.event[order])


def with_short_follow_up(study, rng, name="made-up"):
    """A new item on a random fifth of the patients, whose follow-up is cut short at random."""
    chosen = rng.random(len(study)) < 0.2
    cut = np.where(chosen, np.ceil(rng.uniform(0, np.median(study.days), len(study))), np.inf)
    rows, items = study.transactions.pairs()
    transactions = Transactions.from_pairs(
        np.append(rows, np.flatnonzero(chosen)),
        np.append(items, np.full(chosen.sum(), len(study.items))),
        len(study),
        (*study.transactions.names, name),
    )
    return replace(
        study,
        transactions=transactions,
        items=(*study.items, item(name)),
        days=np.minimum(study.days, cut),
        event=study.event & (study.days <= cut),
    )
