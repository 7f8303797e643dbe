"""Times one miner on one case, in a process of its own, and prints the result as JSON.

Each tool starts from the input that it takes natively, already in memory, and ends with its own output.
"""

import json
import resource
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from itertools import chain, pairwise
from typing import Any

import numpy as np

from benchmarks.harness import peak_mb, timed

THREADS = 2
# A peer that wants more address space than this fails, where it would take the machine down.
MEMORY_LIMIT = 12 << 30
MAX_DENSE_CELLS = 200_000_000


@dataclass(frozen=True)
class Case:
    """Rules are made when there is a `min_confidence`."""

    data: str
    min_count: int
    max_length: int | None = None
    min_confidence: float | None = None
    closed: bool = False


@dataclass(frozen=True)
class Data:
    offsets: np.ndarray
    items: np.ndarray

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.offsets) - 1, int(self.items.max()) + 1

    def matrix(self, dense: bool) -> Any:
        from scipy.sparse import csr_matrix

        if dense and np.prod(self.shape) > MAX_DENSE_CELLS:
            raise MemoryError("too large for a dense matrix")
        matrix = csr_matrix((np.ones(len(self.items), np.bool_), self.items, self.offsets), self.shape)
        return matrix.toarray() if dense else matrix

    def support(self, case: Case) -> float:
        return (case.min_count - 0.5) / self.shape[0]


# What to time, and how to turn its result into an answer.
Contender = tuple[Callable[[], Any], Callable[[Any], str]]


def answer(data: Data, lengths: np.ndarray, items: np.ndarray, counts: np.ndarray) -> str:
    """A digest of sets and their counts, in any order. pyfim leaves out those in every basket, so all do."""
    salt = np.random.default_rng(0).integers(1 << 62, size=data.shape[1])
    sums = np.add.reduceat(salt[items], np.cumsum(lengths) - lengths)
    kept = counts < data.shape[0]
    return f"{kept.sum()}:{((sums ^ sums >> 29) * counts)[kept].sum():x}"


def answer_of(data: Data, sets: Iterable[Any], counts: Any) -> str:
    sets = list(sets)
    items = np.fromiter(chain.from_iterable(sets), np.int64)
    return answer(data, np.fromiter(map(len, sets), np.int64), items, np.rint(counts).astype(np.int64))


def mir(data: Data, case: Case, variant: str) -> Contender:
    from miner import Transactions, association_rules, closed_itemsets, frequent_itemsets

    transactions = Transactions(data.offsets, data.items, tuple(map(str, range(data.shape[1]))))
    search = closed_itemsets if case.closed else frequent_itemsets

    def run() -> Any:
        found: Any = search(transactions, case.min_count, max_length=case.max_length, threads=int(variant))
        return association_rules(found, case.min_confidence) if case.min_confidence else found

    def digest(found: Any) -> str:
        if not case.min_confidence:
            return answer(data, found.sets.lengths, found.items, found.counts)
        rows = np.hstack([found.antecedent, found.consequent, found.consequent])
        sets = Transactions.from_padded(rows, transactions.names)
        return answer(data, sets.lengths, sets.items, found.count)

    return run, digest


def pyfim(data: Data, case: Case, variant: str) -> Contender:
    import fim

    names = np.arange(data.shape[1]).astype(object)[data.items]
    baskets = [tuple(names[start:end]) for start, end in pairwise(data.offsets)]
    del names
    options: dict[str, Any] = {"supp": -case.min_count, "target": "c" if case.closed else "s"}
    if case.max_length:
        options["zmax"] = case.max_length
    if case.min_confidence:
        options |= {"target": "r", "conf": 100 * case.min_confidence, "zmin": 2, "mode": "o"}

    def digest(found: Any) -> str:
        sets = ((*row[1], row[0], row[0]) if case.min_confidence else row[0] for row in found)
        return answer_of(data, sets, [row[-1] for row in found])

    return lambda: getattr(fim, variant)(baskets, report="a", **options), digest


def _frame_digest(data: Data, case: Case) -> Callable[[Any], str]:
    """For the two peers that answer in pandas. They cannot leave out consequents of several items."""

    def digest(frame: Any) -> str:
        if case.min_confidence:
            frame = frame[frame["consequents"].map(len) == 1]
            sets = [(*a, *c, *c) for a, c in zip(frame["antecedents"], frame["consequents"], strict=True)]
        else:
            sets = frame["itemsets"].tolist()
        return answer_of(data, sets, frame["support"].to_numpy() * data.shape[0])

    return digest


def rusket(data: Data, case: Case, variant: str) -> Contender:
    import rusket

    method, _, layout = variant.partition(" ")
    matrix = data.matrix(dense=layout == "dense")

    def run() -> Any:
        found = rusket.mine(
            matrix, data.support(case), use_colnames=False, max_len=case.max_length, method=method
        )
        if not case.min_confidence:
            return found
        threshold = case.min_confidence - 1e-12
        return rusket.association_rules(
            found, data.shape[0], min_threshold=threshold, return_metrics=["support"]
        )

    return run, _frame_digest(data, case)


def mlxtend(data: Data, case: Case, variant: str) -> Contender:
    import pandas as pd
    from mlxtend import frequent_patterns

    dense = np.prod(data.shape) <= MAX_DENSE_CELLS
    frame = (pd.DataFrame if dense else pd.DataFrame.sparse.from_spmatrix)(data.matrix(bool(dense)))

    def run() -> Any:
        found = getattr(frequent_patterns, variant)(frame, data.support(case), max_len=case.max_length)
        if not case.min_confidence:
            return found
        return frequent_patterns.association_rules(
            found, len(frame), min_threshold=case.min_confidence - 1e-12
        )

    return run, _frame_digest(data, case)


def time_one() -> None:
    tool, variant, case = sys.argv[1], sys.argv[2], Case(**json.loads(sys.argv[3]))
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_LIMIT, MEMORY_LIMIT))
    with np.load(case.data) as arrays:
        data = Data(arrays["offsets"], arrays["items"])
    run, digest = {f.__name__: f for f in (mir, pyfim, rusket, mlxtend)}[tool](data, case, variant)
    first = timed(run, repeats=1)
    peak, found = peak_mb(), digest(first.result)
    first = replace(first, result=None)
    warm = timed(run, budget=1.5) if tool == "mir" or first.seconds < 1.5 else first
    times = {"seconds": warm.seconds, "cpu_seconds": warm.cpu_seconds, "cold": first.seconds}
    print(json.dumps({**times, "peak_mb": peak, "answer": found}))


if __name__ == "__main__":
    time_one()
