"""The Celery worker: its task, and the pulse that finds work whose message or worker was lost."""

import logging
import time
from typing import Any

from celery import bootsteps, signals
from celery.worker import state
from django.db import Error as DatabaseError
from django.db import close_old_connections

from mir_web.jobs.broker import WAKE_TASK, app, wake
from mir_web.jobs.models import Step
from mir_web.jobs.presence import announce
from mir_web.jobs.runner import run_next

logger = logging.getLogger(__name__)

PULSE_SECONDS = 2
# A task hands back to Celery this often, so that a worker can stop or be replaced between steps.
TURN_SECONDS = 5


@app.task(name=WAKE_TASK)
def work(queue: str) -> None:
    turn_ends = time.monotonic() + TURN_SECONDS
    try:
        close_old_connections()
        while run_next(Step.objects.filter(queue=queue)):
            if time.monotonic() > turn_ends:
                wake(queue)
                return
    except DatabaseError as error:
        logger.warning(
            "The database is unreachable (%s); work goes on when it is back.", type(error).__name__
        )


class Pulse(bootsteps.StartStopStep):
    """Wakes idle processes. It runs in their parent, which forks, so it leaves the database alone."""

    requires = ("celery.worker.consumer.tasks:Tasks",)
    timer: Any = None

    def start(self, parent: Any) -> None:
        self.timer = parent.timer.call_repeatedly(PULSE_SECONDS, self.beat, (parent,))
        self.beat(parent)

    def stop(self, parent: Any) -> None:
        if self.timer:
            self.timer.cancel()

    def beat(self, consumer: Any) -> None:
        idle = consumer.controller.concurrency - len(state.reserved_requests)
        for queue in consumer.app.amqp.queues.consume_from:
            announce(queue)
            wake(queue, idle)


@signals.setup_logging.connect
def keep_djangos_logging(**_: object) -> None:
    """Having a receiver stops Celery from installing handlers that print exception messages."""
