"""`mir mine`: rules or itemsets from an extract, with no database."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from miner.errors import NothingFoundError
from mir_web.commands._mining import mining_options, options_from
from mir_web.commands._output import out_option, say, write_records
from mir_web.commands._reading import ExtractRequest, reading_options
from mir_web.commands._shares import say_shares, shares_option, with_kinship, write_shares
from ontology.items import Item

if TYPE_CHECKING:
    import polars as pl

SHOWN = ("antecedent", "consequent", "count", "confidence", "lift", "adjusted_or", "data_check")


@click.command(short_help="Mine rules or itemsets from an extract.")
@reading_options
@mining_options
@click.option(
    "--itemsets", is_flag=True, help="Give the frequent itemsets, or with --closed the closed ones."
)
@click.option("--threads", type=click.IntRange(1, 256), help="[default: one per core, up to 8]")
@shares_option
@out_option
def command(
    extract: ExtractRequest, itemsets: bool, shares: bool, threads: int | None, out: Path | None, **flags: Any
) -> None:
    """Mine rules from an extract and check them against its data. Nothing is stored.

    With no count, support or patient floor, it asks for one visit in 1,500 and three items at most.
    """
    options = options_from(flags)
    if itemsets and shares:
        raise click.UsageError("--shares counts rules, so it does not go with --itemsets.")
    if itemsets and (options.min_confidence or options.min_lift):
        say("Itemsets have no confidence or lift, so those thresholds are not applied.")

    from miner.search import mine_itemsets, mine_rules
    from mir_web.indexing.shares import describe_collection

    cohort = extract.cohort()
    if (filled := options.for_mining(len(cohort.transactions))) != options:
        say(f"Using --min-count {filled.min_count} --max-length {filled.max_length}.")
    try:
        if itemsets:
            found = mine_itemsets(cohort, options, threads=threads)
        else:
            found = mine_rules(cohort, options, threads=threads).frame
    except NothingFoundError as nothing:
        # An empty result is an answer, and must not leave an earlier one in its place.
        if out:
            write_records([], out)
        say(str(nothing))
        return
    collection = describe_collection(cohort)
    if shares:
        write_shares(with_kinship(found, cohort), collection, out)
        return
    if collection and not itemsets:
        found = with_kinship(found, cohort)
        say_shares(found, collection)
    if out is None and sys.stdout.isatty():
        found = _with_labels(found, cohort.items)
    write_records(found, out, shown=() if itemsets else SHOWN)


def _with_labels(found: "pl.DataFrame", items: Sequence[Item]) -> "pl.DataFrame":
    """A person reads names more easily than codes."""
    import polars as pl

    named = {item.key: f"{item.key} {item.label}" for item in items if item.label not in ("", item.key)}
    return found.with_columns(pl.col(pl.List(pl.String)).list.eval(pl.element().replace(named)))
