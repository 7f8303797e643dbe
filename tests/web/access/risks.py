from mir_web.jobs.runner import run_here
from mir_web.risks.actions import start_risk_analysis
from tests.web.access import READERS, RESEARCHERS, Rule

# Neuropathy follows diabetes so closely that even the small shared cohort has a rule for it.
OPTIONS = {"outcome": "357.2", "source": "sample", "max_length": 1}


def risk(w):
    analysis = w.cohort.analyses.filter(kind="risk", mined=True).first()
    if analysis is None:
        analysis = start_risk_analysis(cohort=w.cohort, author=w.owner, options=OPTIONS)
        run_here(analysis, wait=False)
    return analysis


def curves(w):
    analysis = risk(w)
    return [analysis.pk, analysis.rules.first().pk]


RULES = [
    Rule("risks:start", RESEARCHERS, args=lambda w: [w.cohort.pk]),
    Rule("risks:start", RESEARCHERS, method="post", args=lambda w: [w.cohort.pk], data=lambda w: OPTIONS),
    Rule("risks:detail", READERS, args=lambda w: [risk(w).pk]),
    Rule("risk-list", RESEARCHERS, method="post", data=lambda w: {"cohort": w.cohort.pk, **OPTIONS}),
    Rule("risk-detail", READERS, args=lambda w: [risk(w).pk]),
    Rule("risk-curves", READERS, args=curves),
]
