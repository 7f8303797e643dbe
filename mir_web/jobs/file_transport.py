"""Kombu's filesystem transport, made to survive files that are not whole.

It creates a file and then fills it, so a quick reader or a killed writer meets an empty one, which would
stop the worker.
"""

from json import JSONDecodeError
from queue import Empty
from typing import Any

from kombu.transport import filesystem, virtual


class Channel(filesystem.Channel):
    # Without broadcasts, the routing table needs no file.
    supports_fanout = False
    get_table = virtual.Channel.get_table  # type: ignore[assignment]

    def _get(self, queue: str, timeout: float | None = None) -> Any:
        try:
            return super()._get(queue)
        except JSONDecodeError:
            raise Empty from None  # a lost wake-up is made good by the worker's next pulse


class Transport(filesystem.Transport):
    Channel = Channel
