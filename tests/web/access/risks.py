from mir_web.cohorts.actions import store_cohort
from mir_web.cohorts.models import Membership
from mir_web.jobs.runner import run_here
from mir_web.risks.actions import start_risk_analysis
from tests.risk.cohorts import cohort_of
from tests.web.access import READERS, RESEARCHERS, Rule

OPTIONS = {"outcome": "asthma", "source": "sample"}


def risk(w):
    """On a cohort that is sure to have a rule, with the same name and members as the shared one."""
    patients = [{0: "gout", 5: "asthma"}] * 20 + [{0: "gout"}] * 20 + [{0: "acne"}] * 200
    cohort = store_cohort(cohort=cohort_of(*patients, ends=[9] * 240), name=w.cohort.name, owner=w.owner)
    Membership.objects.filter(cohort=w.cohort).update(cohort=cohort)
    analysis = start_risk_analysis(cohort=cohort, author=w.owner, options=OPTIONS)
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
