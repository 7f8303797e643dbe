"""MIR as a user runs it: real processes, with a home of their own, reached over HTTP."""

import os
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import requests

from tests.services import free_port, wait_until

ROOT = Path(__file__).parents[2]
MIR = str(Path(sys.executable).with_name("mir"))
PASSWORD = "correct horse battery"
INHERITED_SERVICES = ("DATABASE_URL", "REDIS_URL", "DJANGO_SETTINGS_MODULE", "MIR_DEBUG")


class Installation:
    def __init__(self, folder, **variables):
        self.folder = folder
        self.home = folder / "home"
        self.log = folder / "log"
        self.port = free_port()
        self.env = {name: value for name, value in os.environ.items() if name not in INHERITED_SERVICES}
        self.env |= {
            "MIR_HOME": str(self.home),
            "MIR_LEASE_SECONDS": "3",
            "PYTHONPATH": str(ROOT),
            **variables,
        }
        self.processes = []
        self.headers = {}

    def run(self, *arguments, stdin="", check=True):
        command = [MIR, *map(str, arguments)]
        done = subprocess.run(
            command, env=self.env, cwd=self.folder, input=stdin, capture_output=True, text=True
        )
        assert not (check and done.returncode), done.stderr
        return done

    def start(self, *arguments):
        with self.log.open("a") as log:
            command = [MIR, *map(str, arguments)]
            options = {"stdout": log, "stderr": log, "stdin": subprocess.DEVNULL, "start_new_session": True}
            self.processes.append(subprocess.Popen(command, env=self.env, cwd=self.folder, **options))
        return self.processes[-1]

    def serve(self):
        process = self.start("serve", "--port", self.port)
        wait_until(self.is_up, what="the site")
        return process

    def is_up(self):
        try:
            return requests.get(f"http://127.0.0.1:{self.port}/health/", timeout=30).ok
        except requests.ConnectionError:
            return False

    def kill(self, process):
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()

    def close(self):
        for process in self.processes:
            self.kill(process)

    def sign_up(self):
        self.run("adduser", "owner", stdin=PASSWORD)
        self.headers["Authorization"] = f"Token {self.run('token', 'owner').stdout.strip()}"

    def call(self, method, path, **options):
        url = f"http://127.0.0.1:{self.port}/api/v1/{path}"
        reply = requests.request(method, url, headers=self.headers, timeout=60, **options)
        assert reply.ok, (reply.status_code, reply.text, self.log.read_text())
        return reply.json()

    def upload(self, path):
        with path.open("rb") as file:
            return self.call("POST", "cohorts/", files={"files": file})["id"]

    def analyse(self, cohort, **options):
        return self.call("POST", "analyses/", json={"cohort": cohort, **options})["id"]

    def wait_for(self, analysis, condition):
        def reached():
            state = self.call("GET", f"analyses/{analysis}/")
            assert state["status"] != "failed", (state["message"], self.log.read_text())
            return state if condition(state) else None

        return wait_until(reached, seconds=240, what="the analysis")

    def rules(self, analysis):
        """Once the analysis is done: what each of its rules says, in order."""
        self.wait_for(analysis, lambda state: state["status"] == "done")
        page = self.call("GET", "rules/", params={"analysis": analysis, "page_size": 1000})
        assert page["next"] is None
        return [gist(rule) for rule in page["results"]]


def gist(rule):
    return tuple(
        rule[name] for name in ("antecedent", "consequent", "count", "data_check", "verdict", "reason")
    )
