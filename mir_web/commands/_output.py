"""Where a command's results and messages go."""

import os
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    import polars as pl

# More rows than this scroll past unread on a terminal.
TERMINAL_ROWS = 50

ShowProgress = Callable[..., None]


def _check_out(_context: click.Context, _parameter: click.Parameter, path: Path | None) -> Path | None:
    """Refuse a path before the work, not after it."""
    if path is None:
        return None
    if path.suffix.lower() not in (".csv", ".jsonl"):
        raise click.BadParameter("the name must end in .csv or .jsonl.")
    if not os.access(path.parent, os.W_OK):
        raise click.BadParameter(f"{path.parent} is not a folder that you can write to.")
    return path


out_option = click.option(
    "--out",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    callback=_check_out,
    help="Write the results to this .csv or .jsonl file.",
)


def say(message: str) -> None:
    click.echo(message, err=True)


@contextmanager
def progress_bar(description: str) -> Iterator[ShowProgress]:
    """Yields `show(completed, total=None, description=None)`. Draws on a terminal only."""
    if not sys.stderr.isatty():
        yield lambda *_args, **_kwargs: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn()
    with Progress(*columns, TimeRemainingColumn(), console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(description, total=None)

        def show(completed: float, total: float | None = None, description: str | None = None) -> None:
            bar.update(task, completed=completed, total=total or None, description=description)

        yield show


def write_records(
    records: "pl.DataFrame | Sequence[Mapping[str, Any]]", out: Path | None, *, shown: Sequence[str] = ()
) -> None:
    """Write to `out`, or to standard output. A table on a terminal has only the `shown` columns, if given."""
    import polars as pl

    from mir_web import tables

    frame = records if isinstance(records, pl.DataFrame) else pl.DataFrame(records, infer_schema_length=None)
    if out is not None:
        with out.open("wb") as file:
            (tables.write_csv if out.suffix.lower() == ".csv" else tables.write_json_lines)(frame, file)
        say(f"Wrote {len(frame):,} record{'' if len(frame) == 1 else 's'} to {out}.")
    elif sys.stdout.isatty():
        print_table(frame.select(shown) if shown and frame.width else frame)
    else:
        for part in frame.iter_slices(100_000):
            click.echo(part.write_ndjson(), nl=False)


def print_table(frame: "pl.DataFrame") -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD)
    for name, kind in frame.schema.items():
        table.add_column(name, justify="right" if kind.is_numeric() else "left", overflow="fold")
    for row in frame.head(TERMINAL_ROWS).iter_rows():
        table.add_row(*(Text(_cell(value)) for value in row))
    Console().print(table)
    if len(frame) > TERMINAL_ROWS:
        say(f"These are the first {TERMINAL_ROWS} of {len(frame):,}. For all of them, use --out or a pipe.")


def _cell(value: object) -> str:
    match value:
        case None:
            return ""
        case float():
            return f"{value:.3g}" if abs(value) < 100 else f"{value:,.0f}"
        case list():
            return "; ".join(map(_cell, value))
        case {"name": name}:
            return _cell(name)
        case dict():
            return ", ".join(f"{key}: {_cell(each)}" for key, each in value.items())
    return "".join(letter if letter.isprintable() else " " for letter in str(value))
