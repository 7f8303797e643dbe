from pathlib import Path

import click

from mir_web.commands._output import out_option, write_records


@click.command()
@out_option
def command(out: Path | None) -> None:
    """Check the database, broker, workers, vocabulary and PubMed access.

    Exits with status 1 if a check fails. With NCBI_EMAIL set, it sends PubMed a few requests.
    """
    from dataclasses import asdict

    from mir_web.doctor import run_checks

    findings = list(run_checks())
    write_records([asdict(finding) for finding in findings], out)
    if any(finding.status == "failed" for finding in findings):
        raise SystemExit(1)
