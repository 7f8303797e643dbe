"""`mir token`: issue an API token."""

import click


@click.command("token")
@click.argument("name")
@click.option("--label", default="", help="What the token is for, as its page will list it.")
def command(name: str, label: str) -> None:
    """Print a new API token for the account NAME. It is shown only once."""
    from mir_web.startup import prepare_site

    prepare_site()
    from mir_web.accounts.actions import find_account
    from mir_web.accounts.tokens import issue_token

    click.echo(issue_token(user=find_account(name), name=label[:100]))
