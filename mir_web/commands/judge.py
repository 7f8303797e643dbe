"""`mir judge`"""

from pathlib import Path
from typing import Any

import click

from mir_web.commands._judging import judging_options
from mir_web.commands._output import out_option, progress_bar, say, write_records


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@judging_options
@out_option
def command(file: Path, source: str | None, out: Path | None, **flags: Any) -> None:
    """Judge pairs of concepts against the literature.

    FILE is a table or JSON Lines with MeSH ids or names in columns `a` and `c`.
    """
    from literature.discovery import judge_pairs
    from literature.options import JudgingOptions
    from literature.pairs import read_pairs
    from mir_web.evidence.sources import open_source
    from mir_web.home import current_vocabulary

    options, pairs = JudgingOptions.from_dict(flags), read_pairs(file)
    if not pairs:
        raise click.ClickException(f"{file.name} has a header but no pairs.")
    with progress_bar("Judging") as show:
        records = judge_pairs(open_source(source), current_vocabulary(), pairs, options, progress=show)
    if unknown := sorted({record[end] for record in records for end in "ac" if not record[f"{end}_name"]}):
        examples = ", ".join(f"“{text}”" for text in unknown[:3])
        say(f"Not MeSH concepts, and so left unlinked: {examples} ({len(unknown):,} in all).")
    write_records(records, out, shown=("a_name", "c_name", "verdict", "reason", "score", "why"))
