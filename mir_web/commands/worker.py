import click

QUEUES = ("mining", "literature")
# A process that has grown past this is replaced after its step, which gives the memory back.
MOST_IDLE_KILOBYTES = 1_500_000


@click.command()
@click.option("--queue", "queues", type=click.Choice(QUEUES), multiple=True, help="Both, if left out.")
@click.option("--processes", type=click.IntRange(1), default=2, show_default=True)
def command(queues: tuple[str, ...], processes: int) -> None:
    """Run a Celery worker alone, as a deployment does."""
    import os
    import warnings

    from celery.exceptions import SecurityWarning
    from django.db import connections

    from mir_web.startup import prepare_site
    from mir_web.supervisor import die_with_supervisor

    die_with_supervisor()
    prepare_site()
    connections.close_all()
    from mir_web.jobs.broker import app
    from mir_web.jobs.worker import Pulse

    os.environ["CELERY_SKIP_CHECKS"] = "1"  # they would import every view
    warnings.simplefilter("ignore", SecurityWarning)  # it warns root of pickles, and messages are JSON
    app.steps["consumer"].add(Pulse)
    app.worker_main(
        [
            *("--quiet", "worker", "--without-gossip", "--without-mingle", "--without-heartbeat"),
            f"--queues={','.join(queues or QUEUES)}",
            f"--concurrency={processes}",
            f"--hostname=mir-{os.getpid()}@%h",
            f"--max-memory-per-child={MOST_IDLE_KILOBYTES}",
        ]
    )
