"""The itemsets that a summary may pick beside the rules. Each passes the same test as a rule."""

import numpy as np

from miner.risk.itemset_tables import PAD, Sets, lengths_of, rows_of_length, spans
from miner.risk.population import Groups
from miner.risk.rules import RuleSet, joined


def extensions(found: RuleSet, seeds: Sets) -> Groups:
    """Rules with one or two items added. Those no longer than the search went are rules already."""
    population, longest = found.population, len(found.tested)
    items = np.arange(len(population.items), dtype=np.int32)
    parts = [found.rules[np.empty(0, np.int64)]]
    for length in range(max(1, longest - 1), longest + 1):
        rules = seeds[lengths_of(seeds) == length, :length]
        seed, added = np.repeat(np.arange(len(rules)), len(items)), np.tile(items, len(rules))
        once = population.groups(np.column_stack([rules[seed], added]))
        common = (once.patients >= population.min_patients) & (rules[seed] != added[:, None]).all(axis=1)
        seed, once = seed[common], once[common]
        # A second item must be common with the rule alone, so it is one of the first items that come later.
        row = np.arange(len(seed))
        later = np.searchsorted(seed, seed, side="right") - row - 1
        second = once.sets[spans(row + 1, later), -1]
        twice = population.groups(np.column_stack([np.repeat(once.sets, later, axis=0), second]))
        parts += [part[found.passes(part)] for part in (once, twice) if part.sets.shape[1] > longest]
    return _distinct(joined(parts))


def patients_own(found: RuleSet) -> Groups:
    """Whole baselines of single patients, where they are longer than the search went."""
    population, longest = found.population, len(found.tested)
    rows = population.transactions
    parts = [found.rules[np.empty(0, np.int64)]]
    for length in np.unique(rows.lengths[rows.lengths > longest]).tolist():
        sets = rows_of_length(rows.offsets, rows.items, length)
        groups = population.groups(np.unique(sets[found.trie.holds(sets[:, :longest])], axis=0))
        if (passes := found.passes(groups)).any():
            parts.append(groups[passes])
    return joined(parts)


def _distinct(groups: Groups) -> Groups:
    # As unsigned numbers, padding sorts last.
    sets = np.sort(groups.sets.view(np.uint32), axis=1).view(np.int32)
    groups = Groups(sets, groups.patients, groups.observed, groups.expected)
    order = np.lexsort(sets.T[::-1])
    return groups[order[np.diff(sets[order], axis=0, prepend=PAD).any(axis=1)]]
