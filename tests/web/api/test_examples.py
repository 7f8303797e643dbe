"""The examples in docs/api.md, against a real server."""

import re
import shutil
import subprocess
import sys

import pytest
from drf_spectacular.generators import SchemaGenerator

from miner.synthetic import generate_cohort, write_extract
from tests.processes.installation import ROOT, Installation

PAGE = (ROOT / "docs" / "api.md").read_text()


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    site = Installation(tmp_path_factory.mktemp("examples"))
    write_extract(generate_cohort(4000, seed=1, items=120), site.folder / "cohort.csv")
    try:
        site.sign_up()
        site.serve()
        yield site
    finally:
        site.close()


def run_example(site, language, *interpreter):
    [example] = re.findall(rf"^```{language}\n(.*?)^```", PAGE, re.M | re.S)
    variables = {
        "MIR_URL": f"http://127.0.0.1:{site.port}",
        "MIR_TOKEN": site.headers["Authorization"].split()[1],
    }
    options = {"cwd": site.folder, "env": site.env | variables, "capture_output": True, "text": True}
    done = subprocess.run([*interpreter, "-c", example], timeout=240, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.processes
@pytest.mark.skipif(not (shutil.which("curl") and shutil.which("jq")), reason="curl or jq is not installed")
def test_the_curl_example(site):
    *rules, applying = run_example(site, "bash", "bash", "-e", "-o", "pipefail").splitlines()
    assert rules
    assert all('"verdict":"obvious"' in rule for rule in rules)
    assert int(applying) > 0
    assert "antecedent" in (site.folder / "rules.csv").read_text()


@pytest.mark.processes
def test_the_python_example(site):
    count, *reasons = run_example(site, "python", sys.executable).splitlines()
    analysis = site.call("GET", "analyses/")["results"][0]
    assert count == f"{analysis['rule_count']} rules"
    assert reasons
    [review] = site.call("GET", "reviews/", params={"analysis": analysis["id"]})["results"]
    assert review["comment"] == "Textbook."


def test_the_page_names_every_endpoint():
    paths = SchemaGenerator().get_schema(public=True)["paths"]
    assert [path for path in paths if f"`{path.removeprefix('/api/v1/')}`" not in PAGE] == []
