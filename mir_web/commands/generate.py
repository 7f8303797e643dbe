"""`mir generate`: write a synthetic extract."""

from pathlib import Path

import click

from mir_web.commands._output import say


@click.command(short_help="Write a synthetic extract.")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--visits", default=20_000, show_default=True, help="How many visits to draw.")
@click.option("--items", type=int, help="How many ICD-9-CM codes to draw on.  [default: 5819]")
@click.option("--seed", type=click.IntRange(min=0), default=0, show_default=True, help="Fixes the draw.")
@click.option("--overwrite", is_flag=True, help="Replace FILE if it exists.")
def command(file: Path, visits: int, items: int | None, seed: int, overwrite: bool) -> None:
    """Write a synthetic extract to FILE as long CSV, gzipped if the name ends in .gz."""
    from miner.synthetic import DEFAULT_ITEMS, generate_cohort, write_extract

    if file.exists() and not overwrite:
        raise click.ClickException(f"{file} exists. Choose another name, or pass --overwrite.")
    cohort = generate_cohort(visits, seed=seed, items=DEFAULT_ITEMS if items is None else items)
    try:
        write_extract(cohort, file)
    except OSError as error:
        raise click.FileError(str(file), error.strerror) from error
    say(f"Wrote {visits:,} synthetic visits of {len(cohort.patients):,} patients to {file}.")
