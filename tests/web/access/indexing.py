from mir_web.indexing.models import CuratedRule
from tests.web.access import OWNER, READERS, RESEARCHERS, SIGNED_IN, Rule
from tests.web.indexing.corpus import stored, upload

BY_HAND = {"kind": "add", "antecedent": ["Appendectomy"], "consequent": ["Appendicitis/surgery"]}


def cohort(w):
    return [w.cohort.pk]


def citations(w):
    return [stored(w.owner, members_of=w.cohort, name=w.cohort.name).pk]


def curated(w):
    return [CuratedRule.objects.create(owner=w.owner, kind="add", antecedent=[], consequent=[]).pk]


def search(_):
    return {"q": "Asthma", "source": "sample"}


RULES = [
    Rule("indexing:collect", SIGNED_IN),
    Rule("indexing:collect", SIGNED_IN, method="post", data=lambda w: {"files": upload()}),
    Rule("indexing:check", RESEARCHERS, args=cohort),
    Rule("indexing:download_check", RESEARCHERS, args=cohort),
    Rule("indexing:structure", READERS, args=lambda w: [w.analysis.pk]),
    Rule("indexing:expand", SIGNED_IN, query=search),
    Rule("indexing:curated", SIGNED_IN),
    Rule("indexing:curated", RESEARCHERS, query=lambda w: {"rule": w.rule.pk}),
    Rule("indexing:curated", SIGNED_IN, method="post", data=lambda w: BY_HAND),
    Rule("indexing:delete_curated", OWNER, method="post", args=curated),
    # No source but the sample is set up here.
    Rule("citation-cohorts", SIGNED_IN, method="post", data=lambda w: {"concept": "Asthma"}, status=400),
    Rule("indexing-check", RESEARCHERS, args=cohort),
    Rule("indexing-check-documents", RESEARCHERS, args=citations),
    Rule("analysis-shares", READERS, args=lambda w: [w.analysis.pk]),
    Rule("expand", SIGNED_IN, query=search),
    Rule("curated-rules", SIGNED_IN),
    Rule("curated-rules", SIGNED_IN, method="post", data=lambda w: BY_HAND),
    Rule("curated-rules", RESEARCHERS, method="post", data=lambda w: {"kind": "add", "rule": w.rule.pk}),
    Rule("curated-rule", OWNER, method="delete", args=curated),
]
