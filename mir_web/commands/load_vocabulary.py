from collections.abc import Sequence
from pathlib import Path

import click

from mir_web.commands._output import progress_bar, say


@click.command()
@click.argument("files", nargs=-1, type=click.Path(exists=True, path_type=Path))
@click.option("--hierarchy", metavar="SOURCE", help="From MRREL, keep only this source, such as SNOMEDCT_US.")
def command(files: Sequence[Path], hierarchy: str | None) -> None:
    """Load MeSH, the Semantic Network or UMLS files.

    With no FILES, the current MeSH, its semantic types and the Network are downloaded from NLM.
    """
    import shutil

    from mir_web import home
    from ontology.download import download_vocabulary
    from ontology.loading import load_vocabulary

    downloads = None if files else home.folder("vocabulary-downloads")
    with progress_bar("Loading") as show:
        if downloads:
            files = download_vocabulary(downloads, lambda name, done, total: show(done, total, name))
        try:
            vocabulary = load_vocabulary(
                files,
                home.vocabulary_folder(),
                hierarchy_source=hierarchy,
                progress=lambda name: show(0, None, f"Reading {name}"),
            )
        finally:
            # Kept only across a broken download: a damaged or outdated file must be fetched again.
            if downloads:
                shutil.rmtree(downloads)
    terms = sum(len(vocabulary.terms(concept)) for concept in vocabulary.ids)
    say(f"The vocabulary is {vocabulary.release}: {len(vocabulary):,} headings and {terms:,} terms.")
