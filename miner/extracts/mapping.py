"""How an extract is to be read: one JSON object, the same on the command line, the API and the page."""

from collections import abc
from dataclasses import Field, dataclass, field, fields
from enum import StrEnum
from typing import Any, Self

from miner.extracts.errors import InvalidMappingError
from ontology.items import Kind, System


class Layout(StrEnum):
    LONG = "long"
    WIDE = "wide"
    FLAGS = "flags"
    BASKET = "basket"
    LIST = "list"
    ATTRIBUTES = "attributes"
    NOTES = "notes"
    OMOP = "omop"
    FHIR = "fhir"
    CITATIONS = "citations"


class Headings(StrEnum):
    MAJOR = "major"
    ALL = "all"


class DateOrder(StrEnum):
    DAY_FIRST = "dmy"
    MONTH_FIRST = "mdy"


class Shape(StrEnum):
    """What a field of the mapping holds. Flags and form controls are built from it."""

    COLUMN = "column"
    COLUMNS = "columns"
    CHOICE = "choice"
    CHOICES = "choices"
    SWITCH = "switch"
    TEXT = "text"


# Names no column, where leaving a field out would have MIR look for one.
NO_COLUMN = "none"
# Files of citations take these fields and no others, and are known by their content alone.
CITATION_FIELDS = ("headings", "publication_type", "subheadings", "check_tags")
_EXTRACT_LAYOUTS = [layout for layout in Layout if layout is not Layout.CITATIONS]


def _about(shape: Shape, text: str, choices: abc.Iterable[StrEnum] = ()) -> dict[str, Any]:
    return {"shape": shape, "help": text, "choices": tuple(choices)}


@dataclass(frozen=True, kw_only=True)
class Mapping:
    """A field left as None is recognised from the files.

    A column is named as `column` or `table:column`, in any letter case, and `none` says that there is no
    such column. A list of columns may hold patterns such as `dx*`.
    """

    layout: Layout | None = field(
        default=None, metadata=_about(Shape.CHOICE, "How the items are laid out.", _EXTRACT_LAYOUTS)
    )
    table: str | None = field(
        default=None, metadata=_about(Shape.TEXT, "The file or sheet that holds the conditions.")
    )
    codes: tuple[str, ...] | None = field(
        default=None, metadata=_about(Shape.COLUMNS, "Columns that hold conditions.")
    )
    system: System | None = field(
        default=None, metadata=_about(Shape.CHOICE, "The code system of the conditions.", System)
    )
    version: str | None = field(
        default=None, metadata=_about(Shape.COLUMN, "Column that gives each row's code system.")
    )
    label: str | None = field(default=None, metadata=_about(Shape.COLUMN, "Column that names each code."))
    separator: str | None = field(
        default=None, metadata=_about(Shape.TEXT, "What separates several items in one cell, or none.")
    )
    flags: tuple[str, ...] | None = field(
        default=None, metadata=_about(Shape.COLUMNS, "Yes-or-no columns, each of which is an item.")
    )
    patient: str | None = field(default=None, metadata=_about(Shape.COLUMN, "Column of patient ids."))
    visit: str | None = field(default=None, metadata=_about(Shape.COLUMN, "Column of visit ids."))
    date: str | None = field(default=None, metadata=_about(Shape.COLUMN, "Column of dates or day offsets."))
    date_order: DateOrder | None = field(
        default=None, metadata=_about(Shape.CHOICE, "Whether 01/02/2024 has the day first.", DateOrder)
    )
    age: str | None = field(default=None, metadata=_about(Shape.COLUMN, "Column of ages."))
    age_unit: str | None = field(
        default=None,
        metadata=_about(Shape.COLUMN, "Column that says whether an age is years, months or days."),
    )
    birth: str | None = field(
        default=None, metadata=_about(Shape.COLUMN, "Column of dates or years of birth.")
    )
    sex: str | None = field(default=None, metadata=_about(Shape.COLUMN, "Column of sexes."))
    end: str | None = field(
        default=None, metadata=_about(Shape.COLUMN, "Column with the date or length of follow-up.")
    )
    event: str | None = field(
        default=None, metadata=_about(Shape.COLUMN, "Yes-or-no column of an outcome that ended follow-up.")
    )
    kinds: tuple[Kind, ...] | None = field(
        default=None,
        metadata=_about(
            Shape.CHOICES, "Further kinds of item to look for.", (Kind.MEDICATION, Kind.PROCEDURE)
        ),
    )
    medications: tuple[str, ...] | None = field(
        default=None, metadata=_about(Shape.COLUMNS, "Columns that hold medications.")
    )
    procedures: tuple[str, ...] | None = field(
        default=None, metadata=_about(Shape.COLUMNS, "Columns that hold procedures.")
    )
    measurements: tuple[str, ...] | None = field(
        default=None, metadata=_about(Shape.COLUMNS, "Numeric columns to keep, such as BMI.")
    )
    notes: str | None = field(
        default=None, metadata=_about(Shape.COLUMN, "Column of text whose conditions become items.")
    )
    keep_notes: bool | None = field(
        default=None, metadata=_about(Shape.SWITCH, "Keep the text of the notes once it is read.")
    )
    keep_systems: bool | None = field(
        default=None, metadata=_about(Shape.SWITCH, "Leave mixed ICD-9 and ICD-10 codes untranslated.")
    )
    headings: Headings | None = field(
        default=None, metadata=_about(Shape.CHOICE, "Which MeSH headings of citations are items.", Headings)
    )
    publication_type: str | None = field(
        default=None, metadata=_about(Shape.TEXT, "Only citations of this type, or of these: Review; Letter.")
    )
    subheadings: bool | None = field(
        default=None, metadata=_about(Shape.SWITCH, "Make each heading/subheading pair of citations an item.")
    )
    check_tags: bool | None = field(
        default=None, metadata=_about(Shape.SWITCH, "Keep the check tags of citations, such as Humans.")
    )

    @classmethod
    def from_dict(cls, values: abc.Mapping[str, object]) -> Self:
        """Check a mapping that a user wrote. Null, an empty text and an empty list leave a field unset."""
        if not isinstance(values, abc.Mapping):
            raise InvalidMappingError('A mapping is a JSON object, such as {"codes": ["dx*"]}.')
        known = {option.name: option for option in fields(cls)}
        for name in values.keys() - known.keys():
            raise InvalidMappingError(f"A mapping has no field {name!r}. Its fields are {', '.join(known)}.")
        given = {name: value for name, value in values.items() if value not in (None, "", [], ())}
        return cls(**{name: _checked(known[name], value) for name, value in given.items()})

    def to_dict(self) -> dict[str, Any]:
        values = {option.name: getattr(self, option.name) for option in fields(self)}
        return {name: _plain(value) for name, value in values.items() if value is not None}


def _plain(value: object) -> object:
    if isinstance(value, tuple):
        return [str(part) for part in value]
    return value if isinstance(value, bool) else str(value)


def _checked(option: Field[Any], value: object) -> Any:
    shape = option.metadata["shape"]
    if shape is Shape.SWITCH:
        if not isinstance(value, bool):
            raise InvalidMappingError(f"The mapping's {option.name} must be true or false.")
        return value
    if shape in (Shape.COLUMNS, Shape.CHOICES):
        parts = value if isinstance(value, list | tuple) else [value]
        return tuple(_checked_text(option, part) for part in parts)
    return _checked_text(option, value)


def _checked_text(option: Field[Any], value: object) -> object:
    if not isinstance(value, str):
        raise InvalidMappingError(f"The mapping's {option.name} must be text, not {value!r}.")
    choices = option.metadata["choices"]
    if not choices:
        return value
    for choice in choices:
        if _spelling(value) in (_spelling(choice.value), _spelling(choice.name)):
            return choice
    raise InvalidMappingError(f"The mapping's {option.name} is one of {', '.join(choices)}, not {value!r}.")


def _spelling(text: str) -> str:
    return "".join(filter(str.isalnum, text)).lower()
