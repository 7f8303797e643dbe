"""An analysis whose rules are written out here, so that tests of pages need no mining or judging."""

from itertools import count

import pytest

from literature.graphs import Edge, Graph, Node
from literature.options import JudgingOptions
from mir_web.analyses.models import FLAGGED, Analysis, AnalysisItem, Evidence, Rule, RuleItem
from mir_web.cohorts.models import Cohort

NAMES = {
    "278.00": "Obesity",
    "327.23": "Sleep apnea",
    "401.9": "Hypertension",
    "274.9": "Gout",
    "366.9": "Cataract",
    "600.00": "Prostate hypertrophy",
    "696.1": "Psoriasis",
}
BRIDGED = Graph(
    nodes=(
        Node("D006073", "Gout", "antecedent", 0),
        Node("D014527", "Uric Acid", "bridge", 1),
        Node("D011565", "Psoriasis", "consequent", 2),
    ),
    edges=(
        Edge("D006073", "D014527", "bridge", 120, 41.0, "associated_with", ("1", "2")),
        Edge("D014527", "D011565", "bridge", 8, 3.5, None, ("3",), estimated=True),
    ),
).to_dict()
REASONS = {
    "obvious": "literature",
    "probable": "bridge",
    "spurious": "confounded",
    "undetermined": "unexplained",
}
FIGURES = {
    "count": 200,
    "patients": 150,
    "antecedent_count": 500,
    "consequent_count": 1000,
    "support": 0.02,
    "confidence": 0.4,
    "lift": 4.0,
    "small_cell": False,
    "p_value": 1e-9,
    "crude_or": 7.3,
    "crude_or_low": 6.1,
    "crude_or_high": 8.8,
    "age_sex_or": 3.3,
    "age_sex_or_low": 2.8,
    "age_sex_or_high": 3.9,
    "adjusted_or": 2.6,
    "adjusted_or_low": 2.1,
    "adjusted_or_high": 3.1,
}
_cards = count(1)


def add_rule(analysis, antecedent, consequent, verdict, **fields):
    sides = {"antecedent": antecedent.split("+"), "consequent": consequent.split("+")}
    rule = Rule.objects.create(
        **{
            "analysis": analysis,
            "number": analysis.rules.count(),
            **sides,
            **{f"{side}_names": [NAMES.get(key, key) for key in keys] for side, keys in sides.items()},
            **FIGURES,
            "data_check": "confounded" if verdict == "spurious" else "holds",
            "verdict": verdict,
            "verdicts": {"calibrated": verdict},
            "reason": REASONS[verdict],
            "why": f"The sentence behind {antecedent} to {consequent}.",
            "evidence_keys": ["bridged"],
            "tier": 0,
            "card": next(_cards),
            "leads_card": verdict in FLAGGED,
            **fields,
        }
    )
    for key in sides["antecedent"] + sides["consequent"]:
        label = NAMES.get(key, "")
        details = {
            "code": key,
            "label": label,
            "visits": 500,
            "patients": 400,
            "words": f"{key} {label}".lower(),
        }
        item, _ = AnalysisItem.objects.get_or_create(
            analysis=analysis, key=key, system="ICD9CM", kind="condition", defaults=details
        )
        RuleItem.objects.create(rule=rule, item=item, in_antecedent=key in sides["antecedent"])
    Analysis.objects.update(rule_count=analysis.rules.count())
    return rule


@pytest.fixture
def cohort(owner):
    return Cohort.objects.create(name="General hospital", owner=owner, synthetic=True, status="done")


@pytest.fixture
def analysis(cohort, owner):
    analysis = Analysis.objects.create(
        cohort=cohort,
        author=owner,
        name="First look",
        status="done",
        mined=True,
        visit_count=10_000,
        patient_count=6_000,
        mining={"min_patients": 11},
        judging=JudgingOptions().to_dict(),
        source="sample",
        source_size=50_000,
    )
    data = {"key": "bridged", "status": "bridge", "why": "Uric Acid ties them.", "graph": BRIDGED}
    Evidence.objects.create(analysis=analysis, key="bridged", data=data | {"score": 1.0, "bridges": []})
    return analysis


@pytest.fixture
def rules(analysis):
    """One rule of each verdict, by that verdict, and the probable one's reverse."""
    rules = {
        "obvious": add_rule(analysis, "278.00", "327.23", "obvious", confidence=0.7),
        "probable": add_rule(analysis, "274.9", "696.1", "probable"),
        "undetermined": add_rule(analysis, "274.9", "366.9", "undetermined", confidence=0.9),
        "spurious": add_rule(analysis, "366.9", "600.00", "spurious", confounder="age_and_sex"),
    }
    same_card = {"card": rules["probable"].card, "leads_card": False}
    return rules | {"reverse": add_rule(analysis, "696.1", "274.9", "probable", **same_card)}
