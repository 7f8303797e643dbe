import click

from mir_web.commands._serving import port_option

# Threads keep a slow upload from holding up other requests, and spare it gunicorn's time limit.
THREADS = 4


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@port_option
@click.option("--processes", type=click.IntRange(1), default=2, show_default=True)
def command(host: str, port: int, processes: int) -> None:
    """Run the site alone, as a deployment does."""
    from django.db import connections
    from django.urls import reverse
    from gunicorn.app.base import BaseApplication

    from mir_web.startup import prepare_site
    from mir_web.supervisor import die_with_supervisor

    die_with_supervisor()
    prepare_site()
    reverse("health")  # imports every view once, before the fork
    connections.close_all()
    settings = {
        "bind": f"{host}:{port}",
        "workers": processes,
        "threads": THREADS,
        "loglevel": "warning",
        "control_socket_disable": True,
    }

    class Site(BaseApplication):  # type: ignore[misc]
        def load_config(self) -> None:
            for name, value in settings.items():
                self.cfg.set(name, value)

        def load(self) -> object:
            from mir_web.wsgi import application

            return application

    Site().run()
