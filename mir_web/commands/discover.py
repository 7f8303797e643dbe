"""`mir discover`"""

from pathlib import Path

import click

from literature.options import PARTNER_KINDS, JudgingOptions
from mir_web.commands._judging import before_option, ranking_option, source_option
from mir_web.commands._output import out_option, say, write_records


@click.command()
@click.argument("a")
@source_option
@before_option
@ranking_option
@click.option("--among", type=click.Choice(list(PARTNER_KINDS)), help="List partners of this kind only.")
@click.option("--top", type=click.IntRange(min=1), default=200, show_default=True, help="Partners to list.")
@out_option
def command(
    a: str,
    source: str | None,
    before: int | None,
    ranking: str,
    among: str | None,
    top: int,
    out: Path | None,
) -> None:
    """List concepts that the literature bridges to A, but does not cite with it.

    A is a MeSH id or name.
    """
    from literature.discovery import discover
    from mir_web.evidence.sources import open_source
    from mir_web.home import current_vocabulary

    options = JudgingOptions(before=before)
    partners = discover(
        open_source(source), current_vocabulary(), a, options, ranking=ranking, among=among, limit=top
    )
    if not partners:
        say("Nothing is bridged to this concept: the source has too few citations on it.")
    write_records(partners, out, shown=("rank", "c_name", "score", "bridges"))
