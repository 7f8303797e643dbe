"""The argument and flags of every command that reads an extract."""

import json
from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from miner.extracts.errors import InvalidMappingError
from miner.extracts.mapping import Mapping, Shape
from miner.extracts.scope import Level, Selection, Unit
from mir_web.commands._output import say
from ontology.items import Item, Kind, System

if TYPE_CHECKING:
    from miner.cohort import Cohort
    from miner.extracts import Reading

Command = Callable[..., Any]


@dataclass(frozen=True)
class ExtractRequest:
    paths: tuple[Path, ...]
    mapping: Mapping
    selection: Selection

    def read(self) -> "Reading":
        """The whole extract. Says what was skipped or assumed, so that neither passes unseen."""
        from mir_web.indexing.recognition import read_files

        reading = read_files(self.paths, self.mapping)
        for each in reading.report.skipped_reasons:
            rows = f" (first in row {each.rows[0]})" if each.rows else ""
            say(f"Skipped {each.count:,} in {each.table}: {each.reason}{rows}.")
        for remark in reading.report.remarks:
            say(remark)
        return reading

    def select(self, cohort: "Cohort") -> "Cohort":
        from miner.extracts import select

        return select(
            cohort, self.selection, _concepts(cohort) if self.selection.level is Level.MESH else None
        )

    def cohort(self) -> "Cohort":
        """The part of the extract that is to be mined."""
        return self.select(self.read().cohort)


def _concepts(cohort: "Cohort") -> dict[str, list[Item]]:
    from mir_web.home import current_vocabulary
    from ontology.linker import Linker

    vocabulary = current_vocabulary()
    return {
        item.key: [
            Item(each, System.MESH, each, vocabulary.name(each), item.kind) for each in linking.concepts
        ]
        for item, linking in zip(cohort.items, Linker(vocabulary).link_items(cohort.items), strict=True)
    }


def _mapping_flags() -> list[Callable[[Command], Command]]:
    flags: list[Callable[[Command], Command]] = []
    for field in fields(Mapping):
        shape, choices = field.metadata["shape"], field.metadata["choices"]
        settings: dict[str, Any] = {"is_flag": True, "default": None}
        if shape is not Shape.SWITCH:
            settings = {"metavar": f"[{'|'.join(choices)}]" if choices else shape.upper()}
            settings["multiple"] = shape in (Shape.COLUMNS, Shape.CHOICES)
        flags.append(
            click.option(f"--{field.name.replace('_', '-')}", help=field.metadata["help"], **settings)
        )
    return flags


def _choice(values: type[Level | Unit | Kind]) -> click.Choice[str]:
    return click.Choice([each.value for each in values], case_sensitive=False)


_DATE = click.DateTime(["%Y-%m-%d"])
_SELECTION_FLAGS = (
    click.option("--level", type=_choice(Level), help="Mine codes (the default), or groups of them."),
    click.option(
        "--unit", type=_choice(Unit), help="Mine each visit (the default), or each patient's visits as one."
    ),
    click.option(
        "--min-age", type=click.FloatRange(0), metavar="YEARS", help="Only visits at this age or above."
    ),
    click.option(
        "--max-age", type=click.FloatRange(0), metavar="YEARS", help="Only visits at this age or below."
    ),
    click.option("--only-sex", metavar="SEX", help="Only this sex: female, male, or the extract's own code."),
    click.option("--from-date", type=_DATE, help="Only visits on or after this date."),
    click.option("--to-date", type=_DATE, help="Only visits on or before this date."),
    click.option("--only-kinds", type=_choice(Kind), multiple=True, help="Only items of this kind."),
)


def _written_mapping(given: str | None) -> dict[str, Any]:
    if given is None:
        return {}
    try:
        written = json.loads(given if given.lstrip().startswith("{") else Path(given).read_bytes())
    except OSError as error:
        raise InvalidMappingError(f"The mapping {given} cannot be read: {error.strerror}.") from None
    except ValueError as error:
        raise InvalidMappingError(f"The mapping is not valid JSON: {error}.") from None
    return Mapping.from_dict(written).to_dict()


def reading_options(command: Command) -> Command:
    """Adds EXTRACT... and the mapping and selection flags, and passes them on as one `extract`."""

    @wraps(command)
    def with_request(*, paths: tuple[Path, ...], mapping: str | None, **options: Any) -> Any:
        values = _written_mapping(mapping)
        for field in fields(Mapping):
            if value := options.pop(field.name):
                listed = isinstance(value, tuple)
                values[field.name] = (
                    [part.strip() for each in value for part in each.split(",")] if listed else value
                )
        selection = Selection.from_dict({field.name: options.pop(field.name) for field in fields(Selection)})
        return command(extract=ExtractRequest(paths, Mapping.from_dict(values), selection), **options)

    decorators = (
        click.argument(
            "paths",
            metavar="EXTRACT...",
            nargs=-1,
            required=True,
            type=click.Path(exists=True, path_type=Path),
        ),
        click.option(
            "--mapping",
            metavar="JSON",
            help="How to read the extract: a JSON file or text. Flags override it.",
        ),
        *_mapping_flags(),
        *_SELECTION_FLAGS,
    )
    decorated: Command = with_request
    for decorator in reversed(decorators):
        decorated = decorator(decorated)
    return decorated
