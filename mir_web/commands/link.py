from pathlib import Path
from typing import BinaryIO

import click

from mir_web.commands._output import out_option, write_records
from ontology.errors import MirError
from ontology.items import Kind


class NotTextError(MirError):
    pass


@click.command()
@click.argument("file", type=click.File("rb"))
@click.option(
    "--kind",
    type=click.Choice([kind.value for kind in Kind], case_sensitive=False),
    help="What the lines name. Without it they may name any heading, and conditions come first.",
)
@out_option
def command(file: BinaryIO, kind: str | None, out: Path | None) -> None:
    """Link each line of FILE to MeSH concepts. FILE may be - for standard input."""
    import polars as pl

    from mir_web.home import current_vocabulary
    from ontology.decoding import text_of
    from ontology.linker import Linker

    decoded = text_of(file.read())
    if decoded is None:
        raise NotTextError("The file is not plain text. Give one label on each line.")
    vocabulary = current_vocabulary()
    linker = Linker(vocabulary)
    rows = []
    for line in filter(None, map(str.strip, decoded.splitlines())):
        found = linker.link_text(line, Kind(kind) if kind else None)
        names = [vocabulary.name(concept) for concept in found.concepts]
        rows.append((line, list(found.concepts), names, str(found.how), found.confidence))
    texts = pl.List(pl.String)
    schema = pl.Schema(
        {
            "text": pl.String(),
            "concepts": texts,
            "names": texts,
            "how": pl.String(),
            "confidence": pl.Float64(),
        }
    )
    write_records(pl.DataFrame(rows, schema, orient="row"), out)
