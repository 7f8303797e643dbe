"""The `mir` command as a whole, and the commands that run an analysis."""

import csv
import json
import re
import stat
import subprocess
import sys

import polars as pl
import pytest
from click.testing import CliRunner
from django.contrib.auth import authenticate
from django.contrib.auth.models import User

from miner.synthetic import generate_cohort, write_extract
from mir_web.analyses.models import Analysis
from mir_web.cli import mir
from mir_web.cohorts.models import Cohort
from mir_web.home import home
from mir_web.tables import write_csv

HEAVY = {"django", "celery", "numba", "numpy", "polars", "scipy", "sklearn", "nltk"}


def run(*arguments):
    return CliRunner().invoke(mir, [str(each) for each in arguments], catch_exceptions=False)


@pytest.fixture
def extract(tmp_path):
    write_extract(generate_cohort(3000, seed=3, items=100), tmp_path / "cohort.csv")
    return tmp_path / "cohort.csv"


def test_help_imports_nothing_heavy():
    script = (
        "import sys; from mir_web.cli import mir; mir(['--help'], standalone_mode=False); print(*sys.modules)"
    )
    printed = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    ).stdout
    assert "analyze" in printed
    assert not HEAVY & set(printed.splitlines()[-1].split())


def test_a_home_that_others_could_read_is_closed_to_them(tmp_path, monkeypatch):
    tmp_path.chmod(0o755)
    monkeypatch.setenv("MIR_HOME", str(tmp_path))
    assert stat.S_IMODE(home().stat().st_mode) == 0o700


def test_nested_values_and_formulas_come_out_of_a_csv_as_text(tmp_path):
    frame = pl.DataFrame([{"items": ["=a", "b"], "bridges": [{"id": "D1"}], "leverage": -0.5}])
    with (tmp_path / "out.csv").open("wb") as file:
        write_csv(frame, file)
    (row,) = csv.DictReader((tmp_path / "out.csv").read_text().splitlines())
    assert row == {"items": "'=a; b", "bridges": '[{"id":"D1"}]', "leverage": "-0.5"}


@pytest.mark.django_db
def test_analyze_prints_the_rules_that_mine_finds_with_their_verdicts(extract):
    flags = ["--min-count", 20, "--min-patients", 11, "--min-lift", 2, "--max-length", 3]
    mined, analysed = (
        [json.loads(line) for line in run(*command, extract, *flags).stdout.splitlines()]
        for command in (["mine"], ["analyze", "--source", "sample"])
    )
    names = ("antecedent", "consequent", "count", "confidence", "lift", "data_check")
    assert sorted([rule[name] for name in names] for rule in analysed) == sorted(
        [rule[name] for name in names] for rule in mined
    )
    assert {"obvious", "spurious"} <= {rule["verdict"] for rule in analysed}
    assert Cohort.objects.get().owner is None
    first = User.objects.create_user("first")
    assert Analysis.objects.visible_to(first).count() == 1


@pytest.mark.django_db
@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ([], ["pubmed", "library", "sample"]),
        (["--source", "sample", "--owner", "nobody"], ["no account"]),
        (["--source", "sample", "--min-support", "100"], ["--min-count"]),
        (["--source", "sample", "--out", "rules.pdf"], [".csv"]),
    ],
)
def test_a_mistake_is_one_message_and_stores_nothing(extract, flags, words):
    done = run("analyze", extract, *flags)
    assert done.exit_code != 0
    assert all(word in done.stderr for word in words)
    assert (done.stdout, Cohort.objects.count()) == ("", 0)


@pytest.mark.django_db
def test_the_demo_shows_each_verdict_and_leaves_other_accounts_alone(rf):
    User.objects.create_user("demo", password="someone's own password")
    for _ in range(2):
        printed = run("demo", "--no-serve").stdout
    assert "synthetic" in printed
    assert all(
        re.search(rf"^{verdict} \([1-9]", printed, re.M) for verdict in ("Obvious", "Probable", "Spurious")
    )
    name, password = re.search(r"Sign in as (\S+) with the password (\S+)", printed).groups()
    assert authenticate(rf.get("/"), username=name, password=password) == Analysis.objects.get().cohort.owner
    assert User.objects.get(username="demo").check_password("someone's own password")
