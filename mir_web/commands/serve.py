import click

from mir_web.commands._output import say
from mir_web.commands._serving import port_option, serve_until_interrupted


@click.command()
@port_option
def command(port: int) -> None:
    """Run the site and its workers, for this machine alone."""
    from mir_web.startup import prepare_site
    from mir_web.supervisor import check_port

    check_port(port)
    prepare_site()
    from django.contrib.auth.models import User

    if not User.objects.exists():
        say("There is no account yet. Make one with `mir adduser NAME`.")
    serve_until_interrupted(port)
