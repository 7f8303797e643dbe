import json

import pytest
from click.testing import CliRunner

from miner.extracts import read_extract
from miner.risk import RiskOptions, assess_risk, study_of
from miner.synthetic import PLANTED_RISKS
from mir_web.commands import generate, risk
from tests.risk.studies import random_study


def run(*arguments):
    result = CliRunner().invoke(risk.command, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.stderr
    return list(map(json.loads, result.stdout.splitlines())), result.stderr


@pytest.fixture(scope="module")
def extract(tmp_path_factory):
    path = tmp_path_factory.mktemp("risk") / "cohort.csv"
    assert CliRunner().invoke(generate.command, [str(path)]).exit_code == 0
    return path


@pytest.fixture
def nafld(shared_data):
    return [shared_data / "extracts" / "nafld" / name for name in ("nafld1.csv", "nafld3.csv")]


def test_generate_overwrites_nothing_unasked(extract):
    result = CliRunner().invoke(generate.command, [str(extract), "--visits", "5"])
    assert (result.exit_code, "--overwrite" in result.stderr) == (1, True)


def test_a_generated_extract_gives_its_planted_risks_with_verdicts(extract):
    rules, _ = run(extract, "--outcome", "250*", "--source", "sample", "--summary", "BUS")
    assert {"278.00", "790.29"} <= {item for rule in rules for item in rule["items"]} & set(PLANTED_RISKS)
    assert all(rule["relative_risk_low"] > 1 and rule["verdict"] for rule in rules)


def test_the_summaries_can_be_compared(extract):
    scores, _ = run(extract, "--outcome", "250", "--level", "category", "--compare")
    assert [row["summary"] for row in scores] == ["bus", "topk", "rpglobal", "aprx"]


@pytest.mark.parametrize(("time", "event"), [("time", "event"), ("futime", "Diabetes"), ("time", "diabetes")])
def test_a_table_with_time_and_event_gives_the_rules_of_its_study(tmp_path, time, event):
    study = random_study(0, items=4)
    names = study.transactions.names
    lines = [",".join(("id", "age", "sex", time, event, *names))]
    for row, basket in enumerate(study.transactions.to_baskets()):
        figures = (row, study.age[row], "FM"[study.sex[row]], int(study.days[row]), int(study.event[row]))
        lines.append(",".join(map(str, (*figures, *(int(name in basket) for name in names)))))
    (tmp_path / "patients.csv").write_text("\n".join(lines))

    rules, _ = run(tmp_path / "patients.csv", "--outcome", event.lower(), "--all")

    expected = assess_risk(study, RiskOptions(outcome="event")).rules()
    assert [rule["items"] for rule in rules] == expected["items"].to_list() != []
    assert [rule["expected"] for rule in rules] == pytest.approx(expected["expected"].to_list(), rel=1e-3)


def test_nafld_needs_no_mapping(nafld):
    rules, said = run(*nafld, "--outcome", "diabetes")
    assert "15,155 patients are at risk of diabetes, and 1,058 are new cases" in said
    assert "2,394 who had it" in said
    assert {"htn", "dyslipidemia"} <= {item for rule in rules for item in rule["items"]}


def test_nafld_has_rules_on_hypertension_dyslipidemia_and_bmi(nafld):
    options = RiskOptions(outcome="diabetes", cut="bmi=25,30,35")
    rules = assess_risk(study_of(read_extract(nafld).cohort, options), options).rules()["items"].to_list()
    assert all([item] in rules for item in ("htn", "dyslipidemia", "bmi>=35"))
    assert ["bmi<25"] not in rules
