from typing import TYPE_CHECKING

import click

from mir_web.commands._output import say
from mir_web.commands._running import run_to_end
from mir_web.commands._serving import port_option, serve_until_interrupted

if TYPE_CHECKING:
    from mir_web.analyses.models import Analysis, Rule

VISITS = 20_000
COHORT_NAME = "Demo hospital"
RULES_SHOWN = 4


@click.command()
@click.option("--no-serve", is_flag=True, help="Stop after printing the verdicts.")
@port_option
def command(no_serve: bool, port: int) -> None:
    """Analyse a synthetic cohort against the bundled literature, and serve the result."""
    import secrets

    from mir_web.startup import prepare_site
    from mir_web.supervisor import check_port

    if not no_serve:
        check_port(port)
    prepare_site()
    password = secrets.token_hex(8)
    analysis = _demo_analysis(password)
    _print_verdicts(analysis)
    click.echo(f"Sign in as {analysis.cohort.owner} with the password {password}")
    if no_serve:
        say("Run `mir serve` to see it in the browser.")
    else:
        serve_until_interrupted(port)


def _demo_analysis(password: str) -> "Analysis":
    """Made once. The account that holds it gets a new password each time, and no other account is touched."""
    from itertools import count

    from django.contrib.auth.models import User

    from miner.synthetic import generate_cohort
    from mir_web.accounts.actions import create_account, reset_password
    from mir_web.analyses.actions import start_analysis
    from mir_web.cohorts.actions import store_cohort
    from mir_web.cohorts.models import Cohort

    cohort = Cohort.objects.filter(synthetic=True, name=COHORT_NAME, hidden=False).first()
    if cohort and cohort.owner:
        reset_password(user=cohort.owner, password=password)
    else:
        names = (f"demo{number if number > 1 else ''}" for number in count(1))
        free = next(name for name in names if not User.objects.filter(username__iexact=name).exists())
        owner = create_account(username=free, password=password)
        say(f"Generating {VISITS:,} synthetic visits. The first run also compiles the miner.")
        cohort = store_cohort(cohort=generate_cohort(VISITS), name=COHORT_NAME, owner=owner, synthetic=True)
    analysis = cohort.analyses.filter(name="Demo", status="done").first()
    if analysis is None:
        analysis = start_analysis(
            cohort=cohort, author=cohort.owner, options={"source": "sample"}, name="Demo"
        )
        run_to_end(analysis)
    return analysis


def _print_verdicts(analysis: "Analysis") -> None:
    click.echo(
        f"\n{analysis.rule_count:,} rules from {analysis.visit_count:,} synthetic visits, judged against "
        f"{analysis.source_size:,} citations ({analysis.source}).\n"
    )
    for verdict in ("obvious", "probable", "spurious", "undetermined"):
        rules = analysis.rules.filter(verdict=verdict).order_by("number")
        click.secho(f"{verdict.capitalize()} ({rules.count():,})", bold=True)
        # One for each card, or a rule would be followed by its own reverse.
        cards: dict[int, Rule] = {}
        for rule in (
            rules.exclude(reason="no_link").order_by("-reason", "-count") if verdict == "spurious" else rules
        ):
            cards.setdefault(rule.card, rule)
        for rule in list(cards.values())[:RULES_SHOWN]:
            click.echo(f"  {' + '.join(rule.antecedent_names)} -> {' + '.join(rule.consequent_names)}")
            click.echo(click.wrap_text(rule.why, 100, initial_indent=" " * 6, subsequent_indent=" " * 6))
        click.echo()
