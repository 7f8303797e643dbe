"""Loading and deleting rows by the million, in steps short enough for other writers to get a turn."""

from __future__ import annotations

import io
import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from itertools import chain
from typing import TYPE_CHECKING, Any

from django.db import connection
from django.db.models import Max, Model, QuerySet

if TYPE_CHECKING:
    import polars as pl

# SQLite has one write lock, which a batch of this size holds for some hundredths of a second.
BATCH_ROWS = 25_000
# Many rows to a statement are twice as quick as one, and SQLite may allow only 32,766 values.
ROWS_PER_STATEMENT = 500

Transaction = Callable[[], AbstractContextManager[None]]


def insert_rows(model: type[Model], rows: pl.DataFrame, transaction: Transaction) -> None:
    """Add one batch to the model's table, whose columns `rows` names."""
    quote = connection.ops.quote_name
    target = f"{quote(model._meta.db_table)} ({', '.join(map(quote, rows.columns))})"
    if connection.vendor == "postgresql":
        _copy(target, rows, transaction)
    else:
        _insert(target, rows, transaction)


def _copy(target: str, rows: pl.DataFrame, transaction: Transaction) -> None:
    text = io.BytesIO()
    rows.write_csv(text, include_header=False)
    text.seek(0)
    with transaction(), connection.cursor() as cursor, connection.wrap_database_errors:
        cursor.copy_expert(f"COPY {target} FROM STDIN (FORMAT csv)", text, size=1 << 20)


def _insert(target: str, rows: pl.DataFrame, transaction: Transaction) -> None:
    # The values are laid out before the lock is taken, which is when other writers get in.
    values = list(chain.from_iterable(zip(*(column.to_list() for column in rows), strict=True)))
    marks = f"({','.join('?' * rows.width)})"
    step = ROWS_PER_STATEMENT * rows.width
    with transaction(), connection.wrap_database_errors:
        for start in range(0, len(values), step):
            part = values[start : start + step]
            # The driver's own connection: Django's would rewrite each statement, and log its values.
            connection.connection.execute(
                f"INSERT INTO {target} VALUES {','.join([marks] * (len(part) // rows.width))}", part
            )


def delete_rows(rows: QuerySet[Any]) -> None:
    """Delete rows that have a `number` from 0."""
    if connection.vendor == "postgresql":
        rows.delete()
        return
    last = rows.aggregate(last=Max("number"))["last"] or 0
    for start in reversed(range(0, last + 1, BATCH_ROWS)):
        began = time.monotonic()
        rows.filter(number__gte=start).delete()
        # Waiting writers poll for the lock, so they find it free only if it stays free a while.
        time.sleep((time.monotonic() - began) / 2 if start else 0)


def settle(*models: type[Model]) -> None:
    """After many rows are written, PostgreSQL plans badly and cannot read from an index alone until this."""
    if connection.vendor == "postgresql" and not connection.in_atomic_block:
        tables = ", ".join(connection.ops.quote_name(model._meta.db_table) for model in models)
        with connection.cursor() as cursor:
            cursor.execute(f"VACUUM (ANALYZE, SKIP_LOCKED) {tables}")
