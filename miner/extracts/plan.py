"""What recognition decides: which columns of which tables are read, and as what."""

from dataclasses import dataclass, field
from enum import StrEnum

from miner.extracts.mapping import Layout
from miner.extracts.names import Role
from miner.extracts.tables import Table
from ontology.items import Kind


class Form(StrEnum):
    """How a column gives items: its cells name them, say yes to its own name, qualify it, or mention them."""

    CODES = "codes"
    FLAGS = "flags"
    ATTRIBUTES = "attributes"
    NOTES = "notes"


@dataclass(frozen=True)
class ItemColumns:
    kind: Kind
    form: Form
    columns: tuple[str, ...]
    # What separates several items of text in a cell. Lists of codes need no telling.
    separator: str | None = None


@dataclass
class Part:
    """One table, and what its columns mean."""

    table: Table
    roles: dict[Role, str] = field(default_factory=dict)
    items: list[ItemColumns] = field(default_factory=list)
    measurements: tuple[str, ...] = ()
    # Whether a row stands for a whole visit, and not for one item of it.
    row_is_visit: bool = False


@dataclass(frozen=True)
class Dictionary:
    """A table that says what the values of `key` stand for."""

    table: Table
    key: str
    label: str
    code: str | None = None


@dataclass
class Plan:
    layout: Layout
    sources: list[Part]
    visits: list[Part] = field(default_factory=list)
    patients: list[Part] = field(default_factory=list)
    tests: list[Part] = field(default_factory=list)
    dictionaries: list[Dictionary] = field(default_factory=list)

    @property
    def parts(self) -> list[Part]:
        return [*self.sources, *self.visits, *self.patients, *self.tests]
