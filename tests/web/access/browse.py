from tests.web.access import READERS, RESEARCHERS, SIGNED_IN, Rule
from tests.web.access.analyses import analysis, rule

RULES = [
    Rule("browse:analyses", SIGNED_IN),
    Rule("browse:analyses", SIGNED_IN, query=lambda w: {"cohort": w.cohort.pk}),
    Rule("browse:start", SIGNED_IN),
    Rule("browse:start", RESEARCHERS, query=lambda w: {"like": w.analysis.pk}),
    *(
        Rule(f"browse:{name}", READERS, args=analysis)
        for name in ("analysis", "progress", "network", "report", "rules")
    ),
    *(Rule(f"browse:{name}", RESEARCHERS, args=analysis) for name in ("rejudge", "edit")),
    *(
        Rule(f"browse:{name}", RESEARCHERS, method="post", args=analysis)
        for name in ("cancel", "resume", "rejudge", "edit", "delete")
    ),
    Rule("browse:rule", READERS, args=rule),
    Rule("browse:item", READERS, args=lambda w: [w.rule.items.first().pk]),
]
