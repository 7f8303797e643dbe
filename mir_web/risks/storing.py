"""Stores an assessment: the rules of its four summaries as ordinary rules, and the rest on the analysis."""

from dataclasses import asdict

import numpy as np
import polars as pl

from miner.cohort import PATIENT_SCHEMA, VISIT_SCHEMA, Cohort
from miner.risk import Assessment, Study, Summary
from miner.transactions import Transactions
from mir_web.analyses.models import Analysis, DataCheck
from mir_web.analyses.storing import store_rules
from mir_web.jobs.steps import Work
from mir_web.risks.concepts import concepts_of
from mir_web.risks.findings import Findings, rule_key


def store_assessment(work: Work[Analysis], assessment: Assessment) -> None:
    study = assessment.study
    summaries = {summary: assessment.summary(summary) for summary in Summary}
    picked = (
        pl.concat(frame.with_columns(summaries=pl.lit(name.value)) for name, frame in summaries.items())
        .group_by("items", maintain_order=True)
        .agg(pl.exclude("summaries").first(), pl.col("summaries").str.join(" "))
    )
    keyed = {rule_key(items): items for items in picked["items"].to_list()}
    findings = Findings(
        outcome=study.outcome.name,
        cases=study.cases,
        prevalent=study.prevalent,
        unfollowed=study.unfollowed,
        tested=sum(assessment.found.tested),
        significant=len(assessment.found.rules),
        summaries={name: list(map(rule_key, frame["items"].to_list())) for name, frame in summaries.items()},
        comparison=list(map(asdict, assessment.comparison())),
        curves={key: assessment.curves(items, guarded=False) for key, items in keyed.items()},
        guarded_curves={key: assessment.curves(items) for key, items in keyed.items()},
    )
    links = work.job.cohort.items.values_list("system", "key", "concepts")
    store_rules(
        work,
        _as_cohort(study),
        _as_rules(picked, study),
        concepts=concepts_of(study, set(picked["items"].explode()), {row[:2]: row[2] for row in links}),
        mining=assessment.options.to_dict(),
        summary=findings,
    )


def _as_rules(picked: pl.DataFrame, study: Study) -> pl.DataFrame:
    """A risk rule's two-by-two table is of patients: those it covers, against those who had the outcome."""
    confidence = pl.col("observed") / pl.col("patients")
    return (
        picked.drop("names", "redundant")
        .rename({"items": "antecedent"})
        .with_columns(
            consequent=pl.lit([study.outcome.key]),
            count="observed",
            antecedent_count="patients",
            consequent_count=study.cases,
            support=pl.col("observed") / len(study),
            confidence=confidence,
            lift=confidence * len(study) / study.cases,
            data_check=pl.lit(DataCheck.HOLDS.value),
            strength="relative_risk_low",
        )
    )


def _as_cohort(study: Study) -> Cohort:
    """One visit for each patient, with their items at baseline and the outcome if it came."""
    items = (*study.items, study.outcome) if study.outcome not in study.items else study.items
    rows, numbers = study.transactions.pairs()
    transactions = Transactions.from_pairs(
        np.append(rows, np.flatnonzero(study.event)),
        np.append(numbers, np.full(study.cases, items.index(study.outcome))),
        len(study),
        [item.key for item in items],
    )
    visits = VISIT_SCHEMA.to_frame().clear(len(study)).drop("patient").with_row_index("patient")
    return Cohort(transactions, items, visits, PATIENT_SCHEMA.to_frame().clear(len(study)))
