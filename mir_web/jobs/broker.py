"""The Celery application, and the one message that it carries: there may be work in this queue."""

import logging

from celery import Celery
from django.conf import settings
from kombu.exceptions import OperationalError

from mir_web.home import folder

logger = logging.getLogger(__name__)

WAKE_TASK = "mir.work"
# Enough to start a pool at once; idle workers also wake themselves.
MOST_WAKE_UPS = 8


def _transport() -> dict[str, object]:
    if settings.REDIS_URL:
        options = {"socket_connect_timeout": 2, "max_retries": 0}
        return {"broker_url": settings.REDIS_URL, "broker_transport_options": options}
    messages = str(folder("broker"))
    return {
        "broker_url": "filesystem://localhost",
        "broker_transport": "mir_web.jobs.file_transport:Transport",
        "broker_transport_options": {
            "data_folder_in": messages,
            "data_folder_out": messages,
            "polling_interval": 0.05,
        },
        "worker_enable_remote_control": False,
    }


app = Celery("mir")
app.conf.update(
    **_transport(),
    task_ignore_result=True,
    task_publish_retry=False,
    broker_connection_max_retries=None,
    broker_connection_retry_on_startup=True,
    worker_prefetch_multiplier=1,
    worker_lost_wait=1,
    worker_hijack_root_logger=False,
    worker_proc_alive_timeout=60,
)


def wake(queue: str, workers: int = 1) -> None:
    try:
        for _ in range(min(workers, MOST_WAKE_UPS)):
            app.send_task(WAKE_TASK, args=[str(queue)], queue=str(queue))
    except OperationalError:
        logger.warning("The broker is unreachable; work will start when it is back.")
