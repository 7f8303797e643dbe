from pathlib import Path
from typing import Any

import click

from mir_web.commands._judging import judging_options
from mir_web.commands._mining import mining_options, options_from
from mir_web.commands._output import out_option, say, write_records
from mir_web.commands._reading import ExtractRequest, reading_options
from mir_web.commands._running import run_to_end
from mir_web.commands._shares import say_shares, shares_option, write_shares

SHOWN = ("antecedent_names", "consequent_names", "patients", "adjusted_or", "data_check", "verdict", "reason")


@click.command()
@reading_options
@mining_options
@judging_options
@click.option("--owner", metavar="NAME", help="Whose cohort it is.  [default: the first account]")
@shares_option
@out_option
def command(extract: ExtractRequest, owner: str | None, shares: bool, out: Path | None, **flags: Any) -> None:
    """Mine an extract, judge its rules against the literature, and store them for the browser.

    By default a rule needs 11 patients and one in 1,500, has three items at most, and a lift of 1.5.
    On a file of citations it needs 3 documents and one in 1,500, and a confidence of 0.7.
    """
    from literature.options import JudgingOptions
    from mir_web.evidence.sources import choose_source
    from mir_web.startup import prepare_site

    # Whatever can be refused is refused before anything is read or stored.
    options = options_from(flags).to_dict() | JudgingOptions.from_dict(flags).to_dict()
    options |= extract.selection.to_dict() | {"source": choose_source(flags["source"])}
    prepare_site()
    from mir_web.accounts.actions import find_account
    from mir_web.analyses.actions import start_analysis
    from mir_web.analyses.exports import rules_frame
    from mir_web.analyses.viewer import Viewer
    from mir_web.cohorts.actions import store_cohort
    from mir_web.cohorts.models import Role

    account = find_account(owner) if owner else None
    reading = extract.read()
    name = ", ".join(path.resolve().name for path in extract.paths)
    cohort = store_cohort(cohort=reading.cohort, name=name, owner=account, report=reading.report)
    del reading  # mining reads the snapshot, and two copies of a large cohort need not be held
    analysis = start_analysis(cohort=cohort, author=cohort.owner, options=options)
    run_to_end(analysis)
    if analysis.found_nothing:
        if out:
            write_records([], out)
        say(analysis.message)
        return

    viewer = Viewer.on(analysis, Role.OWNER)
    rules, collection = rules_frame(viewer, viewer.rules), analysis.summary["collection"]
    if shares:
        write_shares(rules, collection, out)
    else:
        write_records(rules, out, shown=SHOWN)
        if collection:
            say_shares(rules, collection)
    counts = ", ".join(f"{n:,} {verdict}" for verdict, n in (viewer.verdict_counts() or {}).items() if n)
    say(f"Judged against {analysis.source_size:,} citations ({analysis.source}): {counts}.")
    say(f"To review them, run `mir serve` and open {analysis.get_absolute_url()}")
