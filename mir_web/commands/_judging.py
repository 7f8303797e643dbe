"""The flags that say how to judge, shared by every command that gives verdicts."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

from literature.options import METHODS, RANKINGS, JudgingOptions
from mir_web.evidence.sources import SOURCE_NAMES

Command = TypeVar("Command", bound=Callable[..., Any])

_DEFAULTS = JudgingOptions()
_SETTINGS = {
    "false_bridge_rate": "calibrated: the share of unrelated pairs that may get a bridge.",
    "levels": "1 for single bridges only; 2 to search a level further when there is none.",
    "top_terms": "terms, mesh, umls: the length of each side's list.",
    "abstracts": "terms, mesh, umls: the abstracts read for each side.",
    "literature_weight": "terms, mesh, umls: the literature's weight against the records, from 0 to 1.",
}

source_option = click.option(
    "--source",
    type=click.Choice(SOURCE_NAMES, case_sensitive=False),
    help="The literature.  [default: pubmed if NCBI_EMAIL is set, else library]",
)
before_option = click.option(
    "--before", type=int, metavar="YEAR", help="Leave out this year, later ones and undated citations."
)
ranking_option = click.option(
    "--ranking",
    type=click.Choice(RANKINGS, case_sensitive=False),
    default=RANKINGS[0],
    show_default=True,
    help="Rank by enrichment, or by the average or minimum mutual information of a bridge's two edges.",
)


def judging_options(command: Command) -> Command:
    """Adds `--source` and a flag for each field of `JudgingOptions`, which `from_dict` reads."""
    method = click.Choice(METHODS, case_sensitive=False)
    options = [
        source_option,
        click.option(
            "--method", type=method, default=_DEFAULTS.method, show_default=True, help="How to judge."
        ),
        before_option,
        click.option(
            "--hide-direct", is_flag=True, help="Ignore citations that hold both; judge on bridges alone."
        ),
        *(
            click.option(
                f"--{name.replace('_', '-')}", default=getattr(_DEFAULTS, name), show_default=True, help=text
            )
            for name, text in _SETTINGS.items()
        ),
        click.option(
            "--obvious-support",
            type=int,
            help="terms, mesh, umls: the citations that make a rule obvious.  [default: the median]",
        ),
        click.option(
            "--stemming/--no-stemming", default=True, help="terms, mesh, umls: merge words by their stem."
        ),
        click.option(
            "--cohort-dictionary/--mesh-dictionary",
            default=True,
            help="terms, mesh, umls: count the words of the cohort's item names, or all of MeSH's.",
        ),
    ]
    for option in reversed(options):
        command = option(command)
    return command
