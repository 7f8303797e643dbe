import json

from click.testing import CliRunner

from mir_web.commands.doctor import command
from mir_web.jobs.presence import announce
from tests.services import free_port
from tests.stand_in.eutils import API_KEY


def doctor():
    result = CliRunner().invoke(command, catch_exceptions=False)
    assert API_KEY not in result.output
    records = map(json.loads, result.stdout.splitlines())
    return result.exit_code, {record["check"]: (record["status"], record["detail"]) for record in records}


def test_a_fresh_installation_has_warnings_and_no_failure(db, tmp_path, monkeypatch):
    monkeypatch.setenv("MIR_HOME", str(tmp_path))
    announce("mining")
    code, found = doctor()
    statuses = [found[name][0] for name in ("database", "mining worker", "literature worker", "pubmed")]
    assert (code, statuses) == (0, ["ok", "ok", "warning", "skipped"])


def test_pubmed_is_really_asked_each_time(db, pubmed, monkeypatch):
    assert doctor()[1]["pubmed"][0] == "ok"
    assert pubmed.log[-1].utility == "efetch"
    monkeypatch.setenv("NCBI_API_KEY", "mistyped")
    code, found = doctor()
    assert (code, found["pubmed"]) == (1, ("failed", "PubMed refused the API key. Check NCBI_API_KEY."))


def test_redis_is_checked(db, settings, redis_server):
    settings.REDIS_URL = redis_server.url
    assert doctor()[1]["broker"][0] == "ok"
    settings.REDIS_URL = f"redis://:hunter2@127.0.0.1:{free_port()}"
    code, found = doctor()
    assert (code, found["broker"][0]) == (1, "failed")
    assert "hunter2" not in str(found)
