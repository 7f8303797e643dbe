import json
import os
import subprocess

import pytest

from tests.processes.conftest import OPTIONS
from tests.processes.installation import ROOT, gist
from tests.services import Postgres

pytestmark = pytest.mark.processes


def script(site, name):
    command = ["sh", ROOT / "deploy" / name, site.folder / "backup"]
    return subprocess.run(command, env=site.env, capture_output=True, text=True)


def test_a_backup_restores_accounts_rules_and_snapshots(site, extract, request):
    printed = site.run("analyze", extract, "--source", "sample", "--min-count", OPTIONS["min_count"]).stdout
    rules = [gist(json.loads(line)) for line in printed.splitlines()]
    assert script(site, "backup.sh").returncode == 0
    assert "is not empty" in script(site, "restore.sh").stderr

    site.home.rename(site.folder / "lost")
    if os.environ.get("MIR_TEST_SERVICES"):
        empty = Postgres().start()
        request.addfinalizer(empty.remove)
        site.env["DATABASE_URL"] = empty.url
    restored = script(site, "restore.sh")
    assert restored.returncode == 0, restored.stderr

    site.serve()
    (analysis,) = site.call("GET", "analyses/")["results"]
    assert site.rules(analysis["id"]) == rules
    assert site.rules(site.analyse(analysis["cohort"], **OPTIONS)) == rules
