import json

import polars as pl
import pytest
from click.testing import CliRunner

from mir_web.cli import mir


@pytest.fixture
def mine(tmp_path):
    path = tmp_path / "baskets.txt"
    path.write_text("cough fever rash\n" * 3 + "cough fever\n" * 2 + "cough\nitch\n")
    return lambda *flags: CliRunner().invoke(
        mir, ["mine", str(path), *map(str, flags)], catch_exceptions=False
    )


def records(result):
    assert result.exit_code == 0, result.stderr
    return [json.loads(line, parse_constant=pytest.fail) for line in result.stdout.splitlines()]


def test_rules_come_as_valid_json_lines(mine):
    found = records(mine("--min-count", 5, "--min-confidence", 1))
    assert [
        (r["antecedent"], r["consequent"], r["count"], r["confidence"], r["data_check"]) for r in found
    ] == [(["fever"], ["cough"], 5, 1, "too_few")]
    assert found[0]["lift"] == pytest.approx(7 / 6)


def test_redundant_rules_are_kept_on_request(mine):
    assert len(records(mine("--min-count", 3))) == 6
    assert len(records(mine("--min-count", 3, "--keep-redundant"))) == 9


def test_itemsets_and_closed_sets(mine):
    assert len(records(mine("--min-count", 3, "--itemsets"))) == 7
    closed = records(mine("--min-count", 3, "--itemsets", "--closed"))
    assert [(len(r["items"]), r["count"]) for r in closed] == [(1, 6), (2, 5), (3, 3)]


def test_a_csv_file_holds_every_rule(mine, tmp_path):
    assert mine("--min-count", 3, "--out", tmp_path / "rules.csv").exit_code == 0
    assert len(pl.read_csv(tmp_path / "rules.csv")) == 6


def test_assumed_thresholds_are_told(mine):
    assert "--min-count 2 --max-length 3" in mine().stderr


@pytest.mark.parametrize("name", ["rules.jsonl", "rules.csv"])
def test_an_empty_result_gives_advice_and_replaces_the_old_one(mine, tmp_path, name):
    (out := tmp_path / name).write_text("old")
    result = mine("--min-count", 6, "--out", out)
    assert (result.exit_code, out.read_text().strip()) == (0, "")
    assert "No rule meets --min-count 6. --min-count 5 would give some." in result.stderr


def test_a_support_in_percent_is_one_plain_message(mine):
    result = mine("--min-support", 100)
    assert result.exit_code == 1
    assert "--min-count" in result.stderr
