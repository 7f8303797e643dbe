"""One rule as a clinician reads it, on its own page and on its card in the review queue."""

from itertools import product
from typing import Any

from mir_web.analyses.models import Rule
from mir_web.analyses.viewer import Viewer
from mir_web.browse.charts import odds_ratios
from mir_web.browse.wording import data_check_sentence

# A common pair has hundreds of longer rules; search finds the rest.
MOST_RELATED = 20


def rule_context(viewer: Viewer, rule: Rule) -> dict[str, Any]:
    """What the `browse/_rule_*.html` partials need. `rule` comes as stored, and is veiled here."""
    items = {item.key: item for item in rule.items.all()}
    evidence = [] if viewer.blind else viewer.evidence(rule)
    same_card = viewer.rules.filter(card=rule.card).exclude(pk=rule.pk)
    if not viewer.analysis.blinded:
        same_card = same_card.filter(shorter=None)
    viewer.veil(rule)
    names = dict(zip(rule.antecedent, rule.antecedent_names, strict=True))
    judged = [names[key] for key in rule.claim[0]]
    links: list[Any] = list(product(judged, rule.consequent_names))
    if len(links) != len(evidence):
        links = [None] * len(evidence)
    return {
        "viewer": viewer,
        "analysis": viewer.analysis,
        "rule": rule,
        "antecedent": [items[key] for key in rule.antecedent if key in items],
        "consequent": [items[key] for key in rule.consequent if key in items],
        "judged_names": judged,
        "weakest_item": items.get(rule.weakest_item) if len(rule.antecedent) > 1 else None,
        "base_rate": rule.confidence / rule.lift if rule.lift else None,
        "odds_ratios": odds_ratios(rule),
        "data_check": "" if viewer.blind else data_check_sentence(rule),
        "links": sorted(zip(links, evidence, strict=True), key=lambda link: link[1]["status"] != rule.reason),
        "same_card": [viewer.veil(each) for each in same_card.order_by("pk")[:MOST_RELATED]],
    }
