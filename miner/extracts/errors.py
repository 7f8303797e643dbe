"""The ways in which an extract is refused."""

from dataclasses import dataclass

from ontology.errors import MirError


class UnreadableExtractError(MirError):
    """A file is damaged, empty, or holds nothing to mine."""


class ExtractTooLargeError(MirError):
    """An extract is past one of the stated limits."""


class InvalidMappingError(MirError):
    """A mapping names a field, column or value that does not exist."""


class InvalidSelectionError(MirError):
    """A selection asks for what the cohort does not record, or leaves nothing."""


class UnreadableSnapshotError(MirError):
    """A snapshot is damaged, or was written by a later release."""


@dataclass(frozen=True, slots=True)
class Question:
    """Setting the mapping's `field` to one of `choices` answers it."""

    field: str
    text: str
    choices: tuple[str, ...]

    def __str__(self) -> str:
        flag = "--" + self.field.replace("_", "-")
        return f"{self.text} Set {self.field} in the mapping ({flag}) to {' or '.join(self.choices)}."


class AmbiguousExtractError(MirError):
    """Two readings are plausible, and only the user knows which is right."""

    def __init__(self, *questions: Question) -> None:
        super().__init__(*questions)
        self.questions = questions

    def __str__(self) -> str:
        return "\n".join(map(str, self.questions))
