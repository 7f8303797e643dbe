from mir_web.reviews.actions import record_review
from tests.web.access import OWNER, READERS, Rule
from tests.web.access.analyses import analysis, rule

BY_ANALYSIS = (
    "reviews:queue",
    "reviews:history",
    "reviews:agreement",
    "analysis-queue",
    "analysis-agreement",
)
BY_REVIEW = ("reviews:undo", "reviews:reveal", "review-undo", "review-reveal")


def owners_review(w):
    return [record_review(rule=w.rule, reviewer=w.owner, answer="obvious", blind=False).pk]


RULES = [
    *(Rule(name, READERS, args=analysis) for name in BY_ANALYSIS),
    *(Rule(name, OWNER, method="post", args=owners_review) for name in BY_REVIEW),
    Rule("reviews:card", READERS, args=rule),
    Rule("reviews:answer", READERS, method="post", args=rule, data=lambda w: {"answer": "unsure"}),
    Rule("review-list", READERS, query=lambda w: {"analysis": w.analysis.pk}),
    Rule("review-list", READERS, method="post", data=lambda w: {"rule": w.rule.pk, "answer": "unsure"}),
]
