"""The ways in which notes and text models are refused."""

from ontology.errors import MirError


class UnusableNotesError(MirError):
    """A file of labelled notes lacks a column, is past a limit, or has too little to learn from."""


class UnreadableModelError(MirError):
    """A stored model is damaged, or was written by a later release."""


class NoNotesError(MirError):
    """A cohort's notes were dropped once read, or it never had any."""


class NameInUseError(MirError):
    """Labels may replace earlier labels, but never what the extract itself said."""

    field = "name"
