"""The ways in which a search for rules is refused."""

from ontology.errors import MirError


class InvalidOptionError(MirError, ValueError):
    """An option is out of its range, or contradicts another. `field` names it."""

    def __init__(self, message: str, field: str = "") -> None:
        super().__init__(message)
        self.field = field


class SearchTooLargeError(MirError):
    """The thresholds admit more than MIR holds in memory. Nothing is ever cut short instead."""


class NothingFoundError(MirError):
    """The thresholds leave nothing. The message names one of them, and a value that works."""
