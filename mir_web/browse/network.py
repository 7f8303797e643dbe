"""The network of conditions: the common items of an analysis, and the strongest ties among them."""

import math
import re
from collections import Counter
from dataclasses import dataclass
from typing import Any

from django.utils.text import Truncator, capfirst

from mir_web.analyses.models import AnalysisItem, DataCheck, Rule, Tier
from mir_web.analyses.viewer import Viewer

# Sized to stay readable: past these, labels collide and hypertension ties to everything.
COMMONEST_RULES = 500
MOST_ITEMS = 44
MOST_TIES_PER_ITEM = 3
LABEL_LENGTH = 44
# The hedges of ICD titles, which would fill a label before it names the condition.
HEDGES = re.compile(
    r"^(other and )?unspecified |,? (without mention of|not elsewhere|site not).*|, unspecified$", re.I
)


@dataclass(frozen=True)
class Network:
    ties: list[tuple[Rule, AnalysisItem, AnalysisItem]]

    @property
    def items(self) -> list[AnalysisItem]:
        return list(dict.fromkeys(item for _, *ends in self.ties for item in ends))

    @property
    def elements(self) -> dict[str, Any]:
        commonest = max(item.patients for item in self.items)
        nodes = [
            {
                "id": f"n{item.pk}",
                "name": capfirst(Truncator(HEDGES.sub("", item.name)).chars(LABEL_LENGTH)),
                "size": 7 + 17 * math.sqrt(item.patients / commonest),
            }
            for item in self.items
        ]
        edges = [
            {"id": f"e{rule.pk}", "source": f"n{a.pk}", "target": f"n{c.pk}", "verdict": rule.verdict}
            for rule, a, c in self.ties
        ]
        return {"nodes": nodes, "edges": edges}


def network_of(viewer: Viewer) -> Network:
    """Empty for a blind reviewer, since it is drawn from the rules that pass the data check."""
    if viewer.blind:
        return Network([])
    holding = viewer.with_figures(viewer.rules).filter(data_check=DataCheck.HOLDS, tier=Tier.MAIN)
    commonest = list(holding.order_by("-patients", "number").values_list("pk", flat=True)[:COMMONEST_RULES])
    rules = Rule.objects.only("number", "antecedent", "consequent", "verdict").in_bulk(commonest)
    pairs = [
        rule
        for rule in map(rules.__getitem__, commonest)
        if len(rule.antecedent) == len(rule.consequent) == 1
    ]
    keys: set[str] = set()
    for rule in pairs:
        if len(keys | {*rule.antecedent, *rule.consequent}) <= MOST_ITEMS:
            keys |= {*rule.antecedent, *rule.consequent}
    items = {item.key: item for item in viewer.items.filter(key__in=keys)}
    ties: dict[frozenset[str], tuple[Rule, AnalysisItem, AnalysisItem]] = {}
    degree: Counter[str] = Counter()
    for rule in sorted(pairs, key=lambda rule: rule.number):
        ends = frozenset(rule.antecedent + rule.consequent)
        degrees = [degree[key] for key in ends]
        has_room = max(degrees) < MOST_TIES_PER_ITEM or min(degrees) == 0
        if ends <= items.keys() and ends not in ties and has_room:
            ties[ends] = rule, items[rule.antecedent[0]], items[rule.consequent[0]]
            degree.update(ends)
    return Network(list(ties.values()))
