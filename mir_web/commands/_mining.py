"""The flags that say which rules to look for, shared by `mine` and `analyze`."""

from collections.abc import Callable
from dataclasses import fields
from typing import Any, TypeVar

import click

from miner.options import ITEM_FIELDS, MiningOptions, flag

Command = TypeVar("Command", bound=Callable[..., Any])

THRESHOLDS = {
    "min_count": (int, "Fewest visits that hold both sides."),
    "min_support": (float, "The same as a share of all visits, such as 0.001."),
    "min_patients": (int, "Fewest distinct patients."),
    "min_confidence": (float, "Lowest confidence, from 0 to 1."),
    "min_lift": (float, "Lowest lift."),
    "max_length": (int, "Most items in a rule, counting both sides."),
    "max_consequent": (int, "Most items in a consequent.  [default: 1, or any with --closed]"),
}
SWITCHES = {
    "keep_redundant": "Keep rules that are no more confident than a shorter one.",
    "closed": "Give the exact and approximate bases of closed itemsets.",
}


def _item_help(field: str) -> str:
    verb, _, side = field.partition("_")
    place = f"in the {side}" if side else "on either side"
    action = "Keep only rules with one" if verb == "require" else "Leave out rules with any"
    return f"{action} of these items {place}." + ("" if side else " Repeat it, or use commas or 250*.")


def mining_options(command: Command) -> Command:
    """Adds a flag for each field of `MiningOptions`. Read them with `options_from`."""
    options = [
        *(click.option(flag(name), type=kind, help=text) for name, (kind, text) in THRESHOLDS.items()),
        *(click.option(flag(name), is_flag=True, help=text) for name, text in SWITCHES.items()),
        *(
            click.option(flag(name), multiple=True, metavar="ITEM", help=_item_help(name))
            for name in ITEM_FIELDS
        ),
    ]
    for option in reversed(options):
        command = option(command)
    return command


def options_from(flags: dict[str, Any]) -> MiningOptions:
    """Takes the mining flags out of a command's keyword arguments."""
    return MiningOptions(**{field.name: flags.pop(field.name) for field in fields(MiningOptions)})
