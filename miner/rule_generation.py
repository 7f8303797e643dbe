"""Makes rules from frequent itemsets, and prunes the redundant (Fodeh 2006, sections 3.2.2 and 3.2.3)."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from miner import limits
from miner.itemsets import FrequentItemsets
from miner.kernels import Bools, Ints, Longs, in_threads, kernel, popcount, signed
from miner.lattice import Subsets
from miner.options import MiningOptions
from miner.rules import Rules

RULES_PER_CALL = 1 << 17


class Wanted(NamedTuple):
    min_confidence: float
    min_lift: float
    max_consequent: int
    keep_redundant: bool


def association_rules(
    itemsets: FrequentItemsets,
    min_confidence: float = 0.0,
    *,
    min_lift: float = 0.0,
    max_consequent: int = 1,
    keep_redundant: bool = True,
    where: Callable[[Rules], Bools] | None = None,
) -> Rules:
    """Every rule that meets the thresholds, and that `where` accepts.

    A rule is redundant when one with the same consequent and part of its antecedent is at least as confident.
    """
    if not isinstance(itemsets, FrequentItemsets):
        raise TypeError("association_rules takes the result of frequent_itemsets. See also closed_rules.")
    MiningOptions(min_confidence=min_confidence, min_lift=min_lift, max_consequent=max_consequent)
    lattice, subsets = itemsets.lattice, itemsets.lattice.subsets
    wanted = Wanted(
        float(min_confidence), float(min_lift), min(max_consequent, lattice.longest), keep_redundant
    )
    most = min(limits.MAX_RULES, limits.MAX_CELLS // max(lattice.longest, 1))
    budget = limits.Budget(most, limits.too_many_rules())

    def generate(task: tuple[int, int, int]) -> list[Rules]:
        length, first, last = task
        parts, capacity = [], RULES_PER_CALL
        stacks = np.empty((2, length * length + 1, 4), np.int64)
        while first < last:
            found = np.empty((3, capacity), np.int32)
            reached, size = _generate(lattice.counts, subsets, length, first, last, wanted, stacks, found)
            if reached == first:
                capacity = budget.enlarge(capacity)
            first = reached
            if size:
                sides = lattice.spell(found[1, :size], length - 1)
                heads = lattice.spell(found[2, :size], min(wanted.max_consequent, length - 1))
                count, given, concluded = lattice.counts[found[:, :size]].astype(np.int64)
                rules = Rules(sides, heads, count, given, concluded, itemsets.names, itemsets.visits)
                parts.append(rules.take(where(rules)) if where else rules)
                budget.spend(len(parts[-1]))
        return parts

    tasks = [(length, *span) for length in range(2, lattice.longest + 1) for span in lattice.tasks(length)]
    parts = [part for parts in in_threads(generate, tasks, lattice.threads) for part in parts]
    return Rules.joined(parts, itemsets.names, itemsets.visits)


@kernel
def _without(subsets: Subsets, node: int, length: int, position: int) -> int:
    """Items are dropped from the last position down, which leaves the earlier positions as they were."""
    return signed(subsets.sets[np.uint64(subsets.bases[length] + node * length + position)])


@kernel
def _is_redundant(
    counts: Ints, subsets: Subsets, whole: int, antecedent: int, length: int, chosen: int, stack: Longs
) -> bool:
    """Tries every shorter antecedent once. `chosen` has a bit for each position of the consequent."""
    count, given = signed(counts[whole]), signed(counts[antecedent])
    head = popcount(chosen)
    below, top = length, 0
    while True:
        for position in range(below if length - head > 1 else 0):
            if chosen >> position & 1:
                continue
            less = _without(subsets, whole, length, position)
            own = position - popcount(chosen & ((1 << position) - 1))
            shorter = _without(subsets, antecedent, length - head, own)
            if counts[less] * given >= count * counts[shorter]:
                return True
            stack[top, 0], stack[top, 1], stack[top, 2], stack[top, 3] = less, shorter, length - 1, position
            top += 1
        if top == 0:
            return False
        top -= 1
        whole, antecedent, length, below = stack[top]


@kernel
def _generate(
    counts: Ints,
    subsets: Subsets,
    length: int,
    first: int,
    last: int,
    wanted: Wanted,
    stacks: Longs,
    found: Ints,
) -> tuple[int, int]:
    """Writes each rule's set, antecedent and consequent. Returns the first set not done, and the rules."""
    size, stack = 0, stacks[0]
    for whole in range(first, last):
        done, count = size, signed(counts[whole])
        rest, chosen, below, top = whole, 0, length, 0
        while True:
            head = popcount(chosen)
            for position in range(below):
                antecedent = _without(subsets, rest, length - head, position)
                # A larger consequent is never more confident, so it is not tried either.
                if count / counts[antecedent] < wanted.min_confidence:
                    continue
                grown = chosen | 1 << position
                if head + 1 < min(wanted.max_consequent, length - 1):
                    stack[top, 0], stack[top, 1], stack[top, 2] = antecedent, grown, position
                    top += 1
                consequent = _only(subsets, whole, length, grown)
                if count * counts[0] / (signed(counts[antecedent]) * counts[consequent]) < wanted.min_lift:
                    continue
                if wanted.keep_redundant or not _is_redundant(
                    counts, subsets, whole, antecedent, length, grown, stacks[1]
                ):
                    if size == found.shape[1]:
                        return whole, done
                    found[0, size], found[1, size], found[2, size] = whole, antecedent, consequent
                    size += 1
            if top == 0:
                break
            top -= 1
            rest, chosen, below, _ = stack[top]
    return last, size


@kernel
def _only(subsets: Subsets, node: int, length: int, chosen: int) -> int:
    for position in range(length - 1, -1, -1):
        if not chosen >> position & 1:
            node = _without(subsets, node, length, position)
            length -= 1
    return node
