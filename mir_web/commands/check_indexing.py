"""`mir check_indexing`: headings beside their ancestors, and codes beside their parents."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from mir_web.commands._output import out_option, say, write_records
from mir_web.commands._reading import ExtractRequest, reading_options

if TYPE_CHECKING:
    from literature.expansion import TermRule


@click.command(short_help="Find headings or codes that stand beside a narrower one.")
@reading_options
@click.option("--curator", metavar="NAME", help="Also apply this account's curated rules.")
@out_option
def command(extract: ExtractRequest, curator: str | None, out: Path | None) -> None:
    """List the citations that have both a heading and its ancestor. Nothing is stored.

    For medical records, count the visits that have both a code and its parent.
    """
    rules = _curated_by(curator) if curator else []

    from mir_web.home import current_vocabulary
    from mir_web.indexing.checking import Checker, flagged_rows
    from ontology.linker import linker_for

    cohort, vocabulary, concepts = extract.cohort(), current_vocabulary(), {}
    if rules and cohort.documents is None:
        linked = zip(cohort.items, linker_for(vocabulary).link_items(cohort.items), strict=True)
        concepts = {item.key: linking.concepts for item, linking in linked}
    checker = Checker(cohort, vocabulary, concepts)
    findings = checker.findings(rules)
    write_records(checker.to_frame(findings), out)
    units = "visits" if cohort.documents is None else "documents"
    say(f"{len(flagged_rows(findings)):,} of {len(cohort.transactions):,} {units} have a finding.")


def _curated_by(name: str) -> "list[TermRule]":
    from mir_web.startup import prepare_site

    prepare_site()
    from mir_web.accounts.actions import find_account
    from mir_web.indexing.curation import rules_of

    return rules_of(find_account(name))
