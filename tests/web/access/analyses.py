from tests.web.access import PUBLIC, READERS, RESEARCHERS, SIGNED_IN, Rule


def analysis(w):
    return [w.analysis.pk]


def rule(w):
    return [w.rule.pk]


def analysis_in(status):
    def args(w):
        type(w.analysis).objects.update(status=status)
        return analysis(w)

    return args


RULES = [
    Rule("health", PUBLIC),
    Rule("analysis-list", SIGNED_IN),
    Rule("analysis-list", READERS, query=lambda w: {"cohort": w.cohort.pk}),
    Rule(
        "analysis-list",
        RESEARCHERS,
        method="post",
        data=lambda w: {"cohort": w.cohort.pk, "source": "sample"},
    ),
    Rule("analysis-detail", READERS, args=analysis),
    Rule("analysis-detail", RESEARCHERS, method="patch", args=analysis, data=lambda w: {"blinded": True}),
    Rule("analysis-detail", RESEARCHERS, method="delete", args=analysis),
    Rule("analysis-cancel", RESEARCHERS, method="post", args=analysis_in("running")),
    Rule("analysis-resume", RESEARCHERS, method="post", args=analysis_in("cancelled")),
    Rule("analysis-rejudge", RESEARCHERS, method="post", args=analysis),
    Rule("analysis-export", READERS, args=lambda w: [w.analysis.pk, "csv"]),
    Rule("rule-list", SIGNED_IN),
    Rule("rule-list", READERS, query=lambda w: {"analysis": w.analysis.pk}),
    Rule("rule-detail", READERS, args=rule),
    Rule("rule-evidence", READERS, args=rule),
    Rule("rule-graphml", READERS, args=rule),
    Rule("lookup", READERS, method="post", data=lambda w: {"analysis": w.analysis.pk, "codes": ["401.9"]}),
]
