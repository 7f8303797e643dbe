"""Logging that cannot carry patient data.

An exception's message often quotes the value that caused it, so logs keep its type and stack alone.
"""

import logging
import os
import traceback
from types import TracebackType


def describe_crash(error: BaseException) -> str:
    """The stack of an exception and of its causes. `MIR_DEBUG`, for made-up data, adds their messages."""
    if os.environ.get("MIR_DEBUG"):
        return "".join(traceback.format_exception(error))
    chain: list[BaseException] = []
    link: BaseException | None = error
    while link is not None and link not in chain:
        chain.append(link)
        link = link.__cause__ or link.__context__
    return "\n".join(
        "Traceback (most recent call last):\n"
        + "".join(traceback.format_tb(link.__traceback__))
        + f"{type(link).__qualname__} (message withheld)"
        for link in reversed(chain)
    )


class WithholdingFormatter(logging.Formatter):
    def formatException(  # noqa: N802 (the name is logging's)
        self, ei: tuple[type[BaseException], BaseException, TracebackType | None] | tuple[None, None, None]
    ) -> str:
        return describe_crash(ei[1]) if ei[1] else ""

    def format(self, record: logging.LogRecord) -> str:
        record.exc_text = None  # another handler may have cached the full text
        return super().format(record)
