import os

import click

from mir_web.commands._output import progress_bar, say


@click.command()
@click.option("--files", type=click.IntRange(1), help="Stop after this many files; the next run goes on.")
@click.option("--workers", type=click.IntRange(1), help="Processes that index.  [default: one per core]")
def command(files: int | None, workers: int | None) -> None:
    """Copy PubMed into the library, or bring the copy up to date.

    The first run downloads 35 to 50 GB from NLM. It can be stopped at any time, and goes on when run again.
    """
    from literature.pubmed.mirror import mirror, pending_files
    from mir_web.home import current_vocabulary, folder, library_folder

    pending = pending_files(library_folder())
    if not pending:
        say("The library is up to date.")
        return
    chosen = pending[:files]
    say(f"Files to load: {len(chosen):,} of {len(pending):,} new, from {chosen[0].name}.")
    with progress_bar("Downloading") as show:
        loads = mirror(
            pending,
            library_folder(),
            folder("downloads"),
            current_vocabulary(),
            limit=files,
            workers=workers or os.cpu_count() or 1,
            progress=lambda name, done, total: show(done, total, name),
        )
        for done, report in loads:
            say(f"Loaded {done:,} of {len(chosen):,}. The library holds {report.size:,} citations.")
