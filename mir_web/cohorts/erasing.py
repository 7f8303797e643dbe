"""Removing a cohort's rows and files."""

import time
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

from django.conf import settings
from django.db import connection

from mir_web.cohorts.models import Cohort
from mir_web.files import erase_folder

# How long emptying SQLite's log may wait for readers, during which nobody can write.
CHECKPOINT_WAIT_MS = 500


def erase_cohort(cohort: Cohort) -> None:
    """Remove everything. This can be done again after an interruption, even once the cohort's row is gone."""
    erase_folder(cohort.folder)
    cohort.erase_contents()
    Cohort.objects.filter(pk=cohort.pk).delete()
    if connection.vendor == "sqlite" and not connection.in_atomic_block:
        _empty_write_ahead_log()


def _empty_write_ahead_log() -> None:
    """It holds copies of the deleted rows until they happen to be overwritten."""
    with connection.cursor() as cursor:
        (usual_wait,) = cursor.execute("PRAGMA busy_timeout").fetchone()
        cursor.execute(f"PRAGMA busy_timeout = {CHECKPOINT_WAIT_MS}")
        cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        cursor.execute(f"PRAGMA busy_timeout = {usual_wait}")


def erase_broken_uploads(*, older_than: timedelta) -> None:
    """Remove the files that a web process was receiving when it was killed."""
    for path in Path(str(settings.FILE_UPLOAD_TEMP_DIR)).glob("*.upload*"):
        with suppress(FileNotFoundError):
            if time.time() - path.stat().st_mtime > older_than.total_seconds():
                path.unlink()
