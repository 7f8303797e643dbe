"""Whether a queue has a worker, told through `MIR_HOME`, which the site and all its workers share."""

import time

from mir_web.home import folder

# Several missed pulses.
ABSENT_AFTER_SECONDS = 15


def announce(queue: str) -> None:
    (folder("workers") / queue).touch()


def has_worker(queue: str) -> bool:
    mark = folder("workers") / queue
    return mark.exists() and time.time() - mark.stat().st_mtime < ABSENT_AFTER_SECONDS
