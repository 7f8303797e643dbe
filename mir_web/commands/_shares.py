"""`--shares`: the rules counted by MeSH structure, in place of the rules themselves."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from mir_web.commands._output import say, write_records
from mir_web.home import current_vocabulary

if TYPE_CHECKING:
    import polars as pl

    from miner.cohort import Cohort

shares_option = click.option(
    "--shares",
    is_flag=True,
    help="Give the shares of exact and approximate rules that MeSH's structure knows, and not the rules.",
)


def with_kinship(rules: "pl.DataFrame", cohort: "Cohort") -> "pl.DataFrame":
    import polars as pl

    from mir_web.indexing.shares import classify
    from ontology.linker import linker_for

    vocabulary = current_vocabulary()
    antecedents, consequents = rules["antecedent"].to_list(), rules["consequent"].to_list()
    keys = {side[0] for side in antecedents + consequents}
    items = [item for item in cohort.items if item.key in keys]
    linked = zip(items, linker_for(vocabulary).link_items(items), strict=True)
    concepts = {item.key: linking.concepts for item, linking in linked}
    classes = classify(vocabulary, zip(antecedents, consequents, strict=True), concepts)
    return rules.with_columns(kinship=pl.Series(classes, dtype=pl.String))


def write_shares(rules: "pl.DataFrame", collection: dict[str, float] | None, out: Path | None) -> None:
    from mir_web.indexing.shares import CLASSES, has_see_also

    rows = [row | (collection or {}) for row in _table(rules)]
    write_records(rows, out, shown=("basis", "rules", "pairs", *CLASSES))
    say_shares(rules, collection)
    if not has_see_also(current_vocabulary()):
        say("This vocabulary has no see-also links, so those rules count as new. See `mir load_vocabulary`.")


def say_shares(rules: "pl.DataFrame", collection: dict[str, float] | None) -> None:
    from mir_web.indexing.shares import CLASSES

    if collection:
        line = "{documents:,} documents, with {fewest_items} to {most_items} items (mean {mean_items:.2f})."
        say(line.format(**collection))
    for row in _table(rules):
        classes = [(label, row[name], row[f"{name}_share"]) for name, label in CLASSES.items() if row[name]]
        found = ", ".join(f"{label.lower()} {count:,} ({share:.1%})" for label, count, share in classes)
        say(f"{row['basis'].capitalize()} rules: {row['rules']:,}. Pairs: {found or 'none'}.")


def _table(rules: "pl.DataFrame") -> list[dict[str, Any]]:
    from mir_web.indexing.shares import share_table

    exact: Iterable[bool] = rules["count"] == rules["antecedent_count"]
    return share_table(Counter(zip(exact, rules["kinship"], strict=True)))
