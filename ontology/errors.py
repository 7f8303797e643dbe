"""The one family of errors that MIR shows to its users."""


class MirError(Exception):
    """A user's mistake or a refusal, told in one plain message.

    The message may quote a cell of an extract, so it is shown to the user and never logged.
    """
