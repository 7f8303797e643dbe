"""`mir explain`"""

import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import click

from mir_web.commands._judging import judging_options, ranking_option
from mir_web.commands._output import out_option, print_table, write_records


@click.command()
@click.argument("a")
@click.argument("c")
@judging_options
@ranking_option
@out_option
def command(a: str, c: str, source: str | None, ranking: str, out: Path | None, **flags: Any) -> None:
    """Show what joins two concepts in the literature.

    A and C are MeSH ids or names.
    """
    from literature.discovery import explain
    from literature.options import JudgingOptions
    from mir_web.evidence.sources import open_source
    from mir_web.home import current_vocabulary

    options = JudgingOptions.from_dict(flags)
    record = explain(open_source(source), current_vocabulary(), a, c, options, ranking=ranking)
    if out is None and sys.stdout.isatty():
        _show(record)
    else:
        write_records([record], out)


def _show(record: Mapping[str, Any]) -> None:
    import polars as pl

    click.echo(f"{record['verdict'].capitalize()} ({record['reason']}). {record['why']}")
    if record["bridges"]:
        click.echo(f"\nBridges, best first: {'; '.join(bridge['name'] for bridge in record['bridges'])}.")
    names = {node["id"]: node["name"] for node in record["graph"]["nodes"]}
    edges = [
        {
            "from": names[edge["source"]],
            "possible relation": (edge["relation"] or "").replace("_", " "),
            "to": names[edge["target"]],
            "citations": edge["count"],
            "enrichment": edge["enrichment"],
            "for example": ", ".join(edge["citations"][:2]),
        }
        for edge in record["graph"]["edges"]
    ]
    print_table(pl.DataFrame(edges))
