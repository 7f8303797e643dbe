"""`mir classify`: text models, each beside its plain baseline."""

import sys
from pathlib import Path
from typing import Any

import click

from miner.notes.methods import METHODS
from mir_web.commands._output import out_option, progress_bar, say, write_records

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
# A wider matrix does not fit a terminal.
MOST_LABELS_PRINTED = 40


@click.command(short_help="Train and compare classifiers on labelled notes.")
@click.option("--train", type=FILE, required=True, help="A table of labelled notes to learn from.")
@click.option("--test", type=FILE, help="One to score on.  [default: 40% of the training patients]")
@click.option(
    "--method",
    type=click.Choice(list(METHODS), case_sensitive=False),
    help="Only this one and its baseline.  [default: all, with the best chosen by cross-validation]",
)
@click.option("--text", default="", metavar="COLUMN", help="The notes' column.  [default: text]")
@click.option("--label", default="", metavar="COLUMN", help="The labels' column.  [default: label]")
@click.option("--patient", default="", metavar="COLUMN", help="The column of patient ids, if there is one.")
@out_option
def command(train: Path, test: Path | None, method: str | None, out: Path | None, **columns: Any) -> None:
    """Train text classifiers on labelled notes, and score each beside its plain baseline.

    The best is chosen on the training notes alone. Nothing is stored.
    """
    from miner.notes.labelled import read_labelled

    training = read_labelled(train, **columns)
    given = read_labelled(test, **columns) if test else None

    from miner.notes.comparison import compare_methods
    from mir_web.home import current_vocabulary, vocabulary_folder
    from ontology.hierarchy import open_hierarchy

    with progress_bar("Counting words") as show:
        comparison = compare_methods(
            training,
            given,
            method=method,
            vocabulary=current_vocabulary(),
            hierarchy=open_hierarchy(current_vocabulary(), vocabulary_folder()),
            progress=lambda stage, completed, total: show(completed, total, stage),
        )
    for remark in comparison.remarks:
        say(remark)
    say(f"Trained on {len(comparison.training):,} notes, and tested on {len(comparison.test):,}.")
    chosen = next(record for record in comparison.records if record["chosen"])
    if out or not sys.stdout.isatty():
        write_records(comparison.records, out)
    else:
        write_records(list(map(_row, comparison.records)), None)
        _print_confusion(chosen["labels"], chosen["confusion"])
    say(f"Chosen: {chosen['method']}, with an accuracy of {_interval(chosen, 'accuracy')} on the test.")


def _interval(record: dict[str, Any], name: str, shape: str = ".3f") -> str:
    value, low, high = (format(record[name + end], shape) for end in ("", "_low", "_high"))
    return f"{value} ({low} to {high})"


def _row(record: dict[str, Any]) -> dict[str, str]:
    return {
        "method": record["method"] + " *" * record["chosen"],
        "CV": f"{record['cv_accuracy']:.3f}",
        "accuracy": _interval(record, "accuracy"),
        "macro F1": f"{record['macro_f1']:.3f}",
        "gain on baseline": _interval(record, "gain", "+.3f") if record["baseline"] else "baseline",
    }


def _print_confusion(labels: list[str], confusion: list[list[int]]) -> None:
    if len(labels) > MOST_LABELS_PRINTED:
        say("For the confusion matrices, use --out or a pipe.")
        return
    names = ["".join(filter(str.isprintable, label))[:24] for label in labels]
    width, name_width = len(str(max(len(labels), *map(max, confusion)))) + 1, max(map(len, names))
    click.echo("The chosen method's notes, by true label (rows) and predicted label (columns):\n")
    click.echo(" " * (name_width + 3) + "".join(f"{column:>{width}}" for column in range(1, len(labels) + 1)))
    for number, (name, row) in enumerate(zip(names, confusion, strict=True), 1):
        click.echo(f"{number:>2} {name:<{name_width}}" + "".join(f"{count or '.':>{width}}" for count in row))
    click.echo()
