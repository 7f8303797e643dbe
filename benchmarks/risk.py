"""Risk rules: whether they hold on NAFLD, how the four summaries compare there, and how fast they come."""

import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import polars as pl
from lifelines import CoxPHFitter

from benchmarks.harness import MIR, data_folder, duration, met, print_table, run_process, timed
from miner.extracts import read_extract
from miner.risk import Assessment, RiskOptions, Study, Summary, assess_risk, study_of
from miner.risk.expectation import fit_age_and_sex
from miner.synthetic import DIABETES, PLANTED_RISKS, generate_cohort
from tests.risk.studies import part_of, random_study, shuffled, with_short_follow_up

PLAIN = RiskOptions(outcome=("diabetes",))
WITH_BMI = replace(PLAIN, cut=("bmi=25,30,35",))
SPLITS, RUNS = 10, 20


def held_out(study: Study, options: RiskOptions) -> dict[Summary, float]:
    """The share of each summary, chosen on half of the patients, with a risk above 1 in the rest."""
    shares: dict[Summary, list[float]] = {summary: [] for summary in Summary}
    for seed in range(SPLITS):
        half = np.random.default_rng(seed).permutation(len(study)) % 2 == 0
        chosen, rest = assess_risk(part_of(study, half), options), part_of(study, ~half)
        expected = fit_age_and_sex(rest).expected
        baskets = list(map(set, rest.transactions.to_baskets()))
        for summary in Summary:
            covers = [np.array([items <= held for held in baskets]) for items in itemsets(chosen, summary)]
            # The expected events add up to the observed, so the rest fall short exactly when a group exceeds.
            shares[summary].append(np.mean([rest.event[who].sum() > expected[who].sum() for who in covers]))
    return {summary: float(np.mean(each)) for summary, each in shares.items()}


def itemsets(assessment: Assessment, summary: Summary | None = None) -> list[set[str]]:
    frame = assessment.summary(summary) if summary else assessment.rules()
    return list(map(set, frame["items"].to_list()))


def against_lifelines(study: Study) -> tuple[float, float]:
    """The largest difference between residuals, and how many times faster ours come."""
    table = pd.DataFrame({"age": study.age, "sex": study.sex, "days": study.days, "event": study.event})
    fitter = CoxPHFitter()
    theirs = timed(lambda: fitter.fit(table, "days", "event").compute_residuals(table, "martingale"))
    ours = timed(lambda: fit_age_and_sex(study))
    gap = np.abs(ours.result.residuals - theirs.result["martingale"].sort_index().to_numpy()).max()
    return float(gap), theirs.seconds / ours.seconds


def with_planted_risks(visits: int) -> int:
    options = RiskOptions(outcome=(DIABETES,))
    studies = (study_of(generate_cohort(visits, seed=seed), options) for seed in range(RUNS))
    found = (itemsets(assess_risk(study, options)) for study in studies)
    return sum(all({code} in rules for code in PLANTED_RISKS) for rules in found)


def check_nafld(plain: Study, with_bmi: Study) -> None:
    rng = np.random.default_rng(0)
    gap, speed = against_lifelines(plain)
    rules = itemsets(assess_risk(plain, PLAIN))
    named = {"htn"} in rules and {"dyslipidemia"} in rules
    empty = sum(not itemsets(assess_risk(shuffled(plain, rng), PLAIN)) for _ in range(RUNS))
    short = (itemsets(assess_risk(with_short_follow_up(plain, rng), PLAIN)) for _ in range(RUNS))
    unfooled = sum({"made-up"} not in found for found in short)
    planted = {visits: with_planted_risks(visits) for visits in (60_000, 200_000)}
    counts = plain.cases, plain.prevalent
    rows = [
        ("new cases, and left out", counts, met(counts == (1058, 2394))),
        ("residuals within 1e-6 of lifelines", f"{gap:.1e}, {speed:.0f}x as fast", met(gap < 1e-6)),
        ("hypertension and dyslipidemia are rules", named, met(named)),
        ("shuffled runs with no rule", f"{empty} of {RUNS}", met(empty >= RUNS - 1)),
        ("runs where shorter follow-up is no rule", f"{unfooled} of {RUNS}", met(unfooled >= RUNS - 1)),
        *(
            (f"cohorts of {visits:,} visits with every planted risk", f"{runs} of {RUNS}", met(runs == RUNS))
            for visits, runs in planted.items()
        ),
    ]
    print_table("Checks", ("check", "measured", "target"), rows)

    for title, study, options in (("NAFLD", plain, PLAIN), ("NAFLD with BMI", with_bmi, WITH_BMI)):
        assessment, kept = assess_risk(study, options), held_out(study, options)
        header = ("summary", "rules", "compression", "overlap", "patients", "cases", "high-risk")
        rows = [
            (
                each.summary.label,
                each.rules,
                f"{each.compression:.1f}",
                f"{each.overlap:.1f}",
                *(f"{x:.0%}" for x in (each.patient_coverage, each.case_coverage, each.high_risk_coverage)),
                f"{each.risk_retained:.0%}",
                f"{assessment.summary(each.summary).select(pl.median('relative_risk')).item():.1f}",
                f"{kept[each.summary]:.1%}",
                met(kept[each.summary] >= 0.9) if each.summary in (Summary.BUS, Summary.TOPK) else "",
            )
            for each in assessment.comparison()
        ]
        header += ("risk retained", "median relative risk", "hold in the other half", "90%")
        print_table(f"{title}: {len(assessment.rules())} rules", header, rows)


def time_large_studies() -> None:
    assess_risk(random_study(0), PLAIN).comparison()
    rows = []
    for prevalence, risky in (((0.01, 0.15), 5), ((0.02, 0.3), 5), ((0.02, 0.3), 30), ((0.2, 0.2), 10)):
        study = random_study(0, patients=100_000, items=100, risky=risky, prevalence=prevalence)

        def work(study: Study = study) -> Assessment:
            assessment = assess_risk(study, PLAIN)
            assessment.comparison()
            return assessment

        timing = timed(work, repeats=1)
        found = timing.result.found
        sizes = f"{study.transactions.lengths.mean():.0f}", f"{sum(found.tested):,}", f"{len(found.rules):,}"
        rows.append(
            (*sizes, duration(timing.seconds), duration(timing.cpu_seconds), met(timing.seconds < 30))
        )
    header = ("items a patient", "itemsets tested", "rules", "wall", "CPU", "under 30 s")
    print_table("100,000 patients and 100 items, up to 4 a rule, summarised four ways", header, rows)


def main() -> None:
    if "--quality" not in sys.argv:
        time_large_studies()
    files = [data_folder() / "extracts" / "nafld" / name for name in ("nafld1.csv", "nafld3.csv")]
    cohort = read_extract(files).cohort
    check_nafld(study_of(cohort, PLAIN), study_of(cohort, WITH_BMI))
    process = run_process([*MIR, "risk", *files, "--outcome", "diabetes"])
    print_table("`mir risk` on NAFLD", ("wall", "failure"), [(duration(process.seconds), process.failure)])


if __name__ == "__main__":
    main()
