"""Verdicts on risk rules that are not stored, as `mir risk` prints them."""

import polars as pl

from literature.claims import Claim, End
from literature.judging import make_judge
from literature.options import JudgingOptions
from miner.risk import Study
from mir_web.evidence.sources import open_source
from mir_web.home import current_vocabulary
from mir_web.risks.concepts import concepts_of
from ontology.conventions import forced_by_coding


def verdicts_of(rules: pl.DataFrame, study: Study, source: str, options: JudgingOptions) -> pl.DataFrame:
    """`verdict`, `reason` and `why` for each rule, judged against the study's outcome."""
    concepts = concepts_of(study, set(rules["items"].explode()))
    ends = {key: End(tuple(ids), key) for key, ids in concepts.items()}
    forced = {item.key for item in study.items if item.key in ends and forced_by_coding(item, study.outcome)}
    claims = [
        Claim(
            antecedent=tuple(ends[key] for key in keys),
            consequent=(ends[study.outcome.key],),
            data_check="holds",
            forced=frozenset((place, 0) for place, key in enumerate(keys) if key in forced),
        )
        for keys in rules["items"].to_list()
    ]
    judge = make_judge(open_source(source), current_vocabulary(), options)
    rows = [
        (each.verdict.value, each.reason.value, each.why)
        for each in judge.judge(claims, judge.calibrate(claims))
    ]
    return pl.DataFrame(rows, schema=["verdict", "reason", "why"], orient="row")
