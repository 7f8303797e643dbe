"""`mir load_literature`"""

import os
from pathlib import Path

import click

from mir_web.commands._output import progress_bar, say


@click.command()
@click.argument("files", nargs=-1, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--workers", type=click.IntRange(min=1), help="Files read at once.  [default: one per core]")
def command(files: tuple[Path, ...], workers: int | None) -> None:
    """Add citations to the library.

    FILES are PubMed XML, PubMed-format exports (.nbib) or JSON Lines, plain or gzipped. They apply in the
    order given, and a later record replaces an earlier one. With no file, the library is indexed again
    if the vocabulary has changed.
    """
    from literature.library import library_size, load_literature
    from mir_web.home import current_vocabulary, library_folder

    if not files and not library_size(library_folder()):
        raise click.UsageError("Name at least one file of citations.")
    with progress_bar("Loading citations") as show:
        report = load_literature(
            files,
            library_folder(),
            current_vocabulary(),
            workers=workers or os.cpu_count() or 1,
            progress=show,
        )
    if report.reindexed:
        say("Indexed the library again with the current vocabulary.")
    if files:
        say(
            f"Read {report.citations:,} citations, of which {report.retracted:,} are retracted and left out, "
            f"and {report.deletions:,} deletions."
        )
    say(f"The library holds {report.size:,} citations.")
