"""How well a summary stands for the whole rule set."""

from dataclasses import dataclass

import numpy as np

from miner.risk.options import Summary
from miner.risk.population import Groups, covers, sizes
from miner.risk.rules import RuleSet
from miner.risk.summaries import BATCH_WORDS


@dataclass(frozen=True)
class Scores:
    """Shares run from 0 to 1. High-risk patients are the half of the cases with the largest residuals."""

    summary: Summary
    rules: int
    # Rules of the whole set whose items all lie within a rule of the summary, for each rule of the summary.
    compression: float
    # Rules of the summary that cover a patient, on average over the patients it covers. 1 is no overlap.
    overlap: float
    patient_coverage: float
    case_coverage: float
    high_risk_coverage: float
    # Each case takes the largest excess ratio of any rule that covers it: their sum, over the whole set's.
    risk_retained: float


def compare(found: RuleSet, summaries: dict[Summary, Groups]) -> list[Scores]:
    if not len(found.rules):
        return []
    event, expected = found.population.event, found.population.expected
    high_risk = event & (expected <= np.median(expected[event]))
    all_risk = _attributed_risk(found, found.rules)
    scores = []
    for summary, picked in summaries.items():
        covered = found.population.covered(picked.sets)
        scores.append(
            Scores(
                summary=summary,
                rules=len(picked),
                compression=len(np.unique(found.rules_inside(picked)[1])) / max(1, len(picked)),
                overlap=float(picked.patients.sum() / max(1, covered.sum())),
                patient_coverage=float(covered.mean()),
                case_coverage=float(covered[event].mean()),
                high_risk_coverage=float(covered[high_risk].mean()),
                risk_retained=_attributed_risk(found, picked) / all_risk,
            )
        )
    return scores


def _attributed_risk(found: RuleSet, groups: Groups) -> float:
    bits, excess = found.population.case_bits, groups.ratio - 1
    order = np.argsort(-excess, kind="stable")
    batch = max(1, BATCH_WORDS // bits.shape[1])
    total, covered = 0.0, np.zeros_like(bits[-1])
    for start in range(0, len(order), batch):
        rows = order[start : start + batch]
        running = np.bitwise_or.accumulate(np.vstack([covered, covers(bits, groups.sets[rows])]))
        total += float(np.diff(sizes(running)) @ excess[rows])
        covered = running[-1]
    return total
