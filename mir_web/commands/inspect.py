"""`mir inspect`: how an extract is read."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from mir_web.commands._output import out_option, write_records
from mir_web.commands._reading import ExtractRequest, reading_options

if TYPE_CHECKING:
    from miner.cohort import Cohort

_COUNTS = ("patients", "visits", "items", "entries", "skipped")


@click.command()
@reading_options
@out_option
def command(extract: ExtractRequest, out: Path | None) -> None:
    """Show how an extract is read. Nothing is stored."""
    from miner.extracts.report import counts_of

    reading = extract.read()
    cohort = extract.select(reading.cohort)
    record = reading.report.to_dict() | counts_of(cohort) | {"linked": _linked_share(cohort)}
    record["mapping"] = reading.mapping.to_dict()
    if out is None and sys.stdout.isatty():
        _show(record)
    elif out is not None and out.suffix.lower() == ".csv":
        write_records(
            [{name: value for name, value in record.items() if not isinstance(value, list | dict)}], out
        )
    else:
        write_records([record], out)


def _linked_share(cohort: "Cohort") -> float:
    from mir_web.home import current_vocabulary
    from ontology.linker import Linker

    counts = cohort.transactions.item_counts
    is_linked = [bool(each.concepts) for each in Linker(current_vocabulary()).link_items(cohort.items)]
    return round(float(counts[is_linked].sum() / max(counts.sum(), 1)), 4)


def _show(record: dict[str, Any]) -> None:
    def line(name: str, value: object) -> None:
        click.echo("".join(filter(str.isprintable, f"  {name:<15} {value}")).rstrip())

    click.secho(f"{', '.join(record['tables'])}: {record['layout']} layout", bold=True)
    for name in _COUNTS:
        line(name, f"{record[name]:,}")
    line("labelled", f"{record['labelled']:.1%} of entries")
    line("linked", f"{record['linked']:.1%} of entries")
    line("systems", ", ".join(record["systems"]))
    click.secho("\nMapping", bold=True)
    for name, value in record["mapping"].items():
        line(name, ", ".join(value) if isinstance(value, list) else value)
    for number, visit in enumerate(record["samples"], 1):
        about = "".join(f", {name} {visit[name]}" for name in ("age", "sex") if visit[name] is not None)
        click.secho(f"\nVisit {number}{about}", bold=True)
        for item in visit["items"]:
            line(item["key"], item["label"] if item["label"] != item["key"] else "")
