"""Bringing Django and the database up, for the commands that need them."""

import os

from mir_web.home import folder
from ontology.errors import MirError


class NoDatabaseError(MirError):
    pass


def use_settings() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "mir_web.settings")


def prepare_site() -> None:
    """Set Django up, and create or upgrade the database."""
    import django
    from django.core.management import call_command
    from django.db import OperationalError, connection
    from django.db.migrations.executor import MigrationExecutor
    from filelock import FileLock

    use_settings()
    django.setup()
    try:
        with FileLock(folder("locks") / "migrate"):
            executor = MigrationExecutor(connection)
            if executor.migration_plan(executor.loader.graph.leaf_nodes()):
                call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
    except OperationalError as error:
        raise NoDatabaseError(f"The database cannot be opened: {str(error).strip()}") from error
