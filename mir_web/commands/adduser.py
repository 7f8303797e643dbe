"""`mir adduser`: make an account."""

import sys

import click

from mir_web.commands._output import say


def _ask_password() -> str:
    if sys.stdin.isatty():
        return str(click.prompt("Password", hide_input=True, confirmation_prompt=True, err=True))
    return sys.stdin.readline().rstrip("\r\n")


@click.command("adduser")
@click.argument("name")
@click.option("--reset", is_flag=True, help="Set a new password for an account that exists.")
def command(name: str, reset: bool) -> None:
    """Make an account. The password comes from a prompt, or from standard input."""
    from mir_web.startup import prepare_site

    prepare_site()
    from mir_web.accounts.actions import create_account, find_account, reset_password

    if reset:
        reset_password(user=find_account(name), password=_ask_password())
        say(f"Set a new password for {name}.")
    else:
        create_account(username=name, password=_ask_password())
        say(f"Made the account {name}.")
