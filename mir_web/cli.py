"""The `mir` command: MIR's own commands, each a module in `commands`, and then Django's."""

import os
import pkgutil
import sys
from importlib import import_module

import click

from mir_web import commands
from mir_web.logs import describe_crash
from mir_web.startup import use_settings
from ontology.errors import MirError


def _django_command(name: str) -> click.Command | None:
    import django
    from django.core.management import execute_from_command_line, get_commands

    use_settings()
    django.setup()
    if name not in get_commands():
        return None

    @click.command(name, add_help_option=False, context_settings={"ignore_unknown_options": True})
    @click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
    def command(arguments: tuple[str, ...]) -> None:
        execute_from_command_line(["mir", name, *arguments])

    return command


class _Commands(click.Group):
    """Imports a command only when it is asked for."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [each.name for each in pkgutil.iter_modules(commands.__path__) if each.name[0] != "_"]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return _django_command(cmd_name)
        command: click.Command = import_module(f"{commands.__name__}.{cmd_name}").command
        command.name = cmd_name
        return command

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except MirError as error:
            raise click.ClickException(str(error)) from None


@click.group(
    cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110}
)
@click.version_option(package_name="mir")
def mir() -> None:
    """Mine association rules from medical records, and check them against the literature.

    Django's commands, such as `check` and `changepassword`, work too.
    """


def main() -> None:
    os.umask(0o077)  # whatever MIR writes may describe patients
    sys.excepthook = lambda _kind, error, _stack: print(describe_crash(error), file=sys.stderr)
    mir(prog_name="mir")
