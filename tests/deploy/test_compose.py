"""No container is started: the file is validated, and its commands are run as ordinary processes."""

import json
import os
import secrets
import shutil
import subprocess
import sys

import pytest
import requests

from tests.processes.conftest import OPTIONS
from tests.processes.installation import ROOT
from tests.services import wait_until

SECRETS = {
    "MIR_HOSTS": "mir.example.org",
    "MIR_SECRET_KEY": secrets.token_urlsafe(48),
    "POSTGRES_PASSWORD": "x",
}
OURS = ("web", "mining", "literature")


def compose_config(variables):
    program = ["docker-compose"] if shutil.which("docker-compose") else ["docker", "compose"]
    if not shutil.which(program[0]) or subprocess.run([*program, "version"], capture_output=True).returncode:
        pytest.skip("Docker Compose is not installed")
    env = {name: os.environ[name] for name in ("PATH", "HOME") if name in os.environ} | variables
    command = [*program, "--env-file", os.devnull, "config", "--format", "json"]
    return subprocess.run(command, cwd=ROOT, env=env, capture_output=True, text=True)


@pytest.fixture
def services():
    done = compose_config(SECRETS)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)["services"]


def test_every_service_is_watched_and_only_the_site_is_published(services):
    assert set(services) == {*OURS, "postgres", "redis"}
    assert all(service["healthcheck"]["test"] for service in services.values())
    assert [port["host_ip"] for each in services.values() for port in each.get("ports", ())] == ["127.0.0.1"]


@pytest.mark.parametrize("name", SECRETS)
def test_no_secret_has_a_default(name):
    done = compose_config({key: value for key, value in SECRETS.items() if key != name})
    assert done.returncode != 0
    assert name in done.stderr


@pytest.mark.processes
@pytest.mark.services
def test_the_containers_commands_make_a_working_site(services, site, extract):
    given = services["web"]["environment"]
    site.env |= {name: value for name, value in given.items() if not name.endswith("_URL")}
    site.run("check", "--deploy", "--fail-level", "WARNING")

    def here(words):
        local = {"0.0.0.0": "127.0.0.1", "python": sys.executable}
        return [local.get(word, word).replace("8000", str(site.port)).replace("$$", "$") for word in words]

    def healthy(name):
        kind, *check = here(services[name]["healthcheck"]["test"])
        return not subprocess.run(
            check, shell=kind == "CMD-SHELL", env=site.env, capture_output=True
        ).returncode

    for name in OURS:
        assert not healthy(name)
        site.start(*here(services[name]["command"])[1:])
    wait_until(lambda: all(map(healthy, OURS)), what="the health checks")

    host = {"Host": SECRETS["MIR_HOSTS"]}
    plain = requests.get(f"http://127.0.0.1:{site.port}/", headers=host, allow_redirects=False)
    assert plain.headers["Location"] == "https://mir.example.org/"
    site.headers |= host | {"X-Forwarded-Proto": "https"}
    assert site.rules(site.analyse(site.upload(extract), **OPTIONS))
