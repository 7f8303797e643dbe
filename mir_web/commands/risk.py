"""`mir risk`: the combinations of items that describe who develops an outcome."""

from __future__ import annotations

from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from miner.extracts.scope import Selection
from miner.risk.options import RiskOptions, Summary
from mir_web.commands._judging import judging_options
from mir_web.commands._output import out_option, say, write_records
from mir_web.commands._reading import ExtractRequest, reading_options

if TYPE_CHECKING:
    from miner.cohort import Cohort
    from miner.risk import Assessment

DEFAULTS = RiskOptions(outcome=("any",))
SHOWN = ("names", "patients", "observed", "expected", "relative_risk", "verdict")


@click.command(short_help="Find who is at risk of an outcome.")
@click.option(
    "--outcome",
    metavar="ITEM",
    multiple=True,
    required=True,
    help="A code, a name, or a prefix such as 250*. Repeat it for the first of several.",
)
@click.option(
    "--baseline",
    metavar="DAYS|DATE",
    default=DEFAULTS.baseline,
    show_default=True,
    help="Days after each patient's day 0 or first visit, or a date.",
)
@click.option("--cut", metavar="NAME=POINTS", multiple=True, help="Turn a measurement into items: bmi=25,30.")
@click.option("--exclude", metavar="ITEM", multiple=True, help="Keep an item out of the rules.")
@click.option("--min-patients", type=int, help="The fewest that a rule covers.  [default: 11, or 1 in 1,500]")
@click.option(
    "--max-length", default=DEFAULTS.max_length, show_default=True, help="The most items in a rule."
)
@click.option(
    "--summary",
    type=click.Choice([each.value for each in Summary], case_sensitive=False),
    default=DEFAULTS.summary.value,
    show_default=True,
    help="How the rules are summarised.",
)
@click.option("--top", default=DEFAULTS.top, show_default=True, help="The most rules in a summary.")
@click.option("--alpha", default=DEFAULTS.alpha, show_default=True, help="aprx: false rules per true one.")
@click.option(
    "--delta", default=DEFAULTS.delta, show_default=True, help="rpglobal: patients that may differ."
)
@click.option("--all", "every_rule", is_flag=True, help="List every rule, in place of a summary.")
@click.option("--compare", is_flag=True, help="Compare the four summaries, in place of listing one.")
@out_option
@judging_options
@reading_options
def command(extract: ExtractRequest, every_rule: bool, compare: bool, out: Path | None, **flags: Any) -> None:
    """Find the combinations of items, known at baseline, that best describe who develops an outcome.

    Nothing is stored. Where a literature source is set up, each rule also gets a verdict.
    """
    from literature.options import JudgingOptions
    from miner.risk import assess_risk, study_of
    from mir_web.evidence.sources import choose_source, usable_source_names

    if every_rule and compare:
        raise click.UsageError("Give --all or --compare, not both.")
    options, judging = RiskOptions.from_dict(flags), JudgingOptions.from_dict(flags)
    judged = flags["source"] or usable_source_names() != ["sample"]
    source = choose_source(flags["source"]) if judged else None

    cohort = _whole_cohort(extract, options)
    assessment = assess_risk(study_of(cohort, options, extract.selection), options)
    _describe(assessment)
    if compare:
        write_records(list(map(asdict, assessment.comparison())), out)
        return
    rules = assessment.rules() if every_rule else assessment.summary()
    if source and len(rules):
        from mir_web.risks.verdicts import verdicts_of

        rules = rules.hstack(verdicts_of(rules, assessment.study, source, judging))
    elif len(rules):
        say("For verdicts, set NCBI_EMAIL or add citations with `mir load_literature`.")
    write_records(rules, out, shown=[name for name in SHOWN if name in rules.columns])


def _whole_cohort(extract: ExtractRequest, options: RiskOptions) -> Cohort:
    """Every visit, at the level asked for. In an undated table, the outcome's column is the event column."""
    extract = replace(extract, selection=Selection(level=extract.selection.level))
    reading = extract.read()
    outcome, *others = options.outcome
    columns = map(str.casefold, reading.mapping.flags or ())
    if not others and outcome.casefold() in columns and not reading.cohort.visits["day"].count():
        reading = replace(extract, mapping=replace(extract.mapping, event=outcome)).read()
    return extract.select(reading.cohort)


def _describe(assessment: Assessment) -> None:
    study, found = assessment.study, assessment.found
    say(f"{len(study):,} patients are at risk of {study.outcome.name}, and {study.cases:,} are new cases.")
    unfollowed = f", and {study.unfollowed:,} who are not followed from it" if study.unfollowed else ""
    say(f"Left out: {study.prevalent:,} who had it by the baseline{unfollowed}.")
    say(f"Combinations of items tested: {sum(found.tested):,}. Rules among them: {len(found.rules):,}.")
    if not len(found.rules):
        say("A later --baseline knows more about each patient, and a coarser --level makes larger groups.")
