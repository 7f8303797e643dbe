"""Real PostgreSQL and Redis servers, started on loopback for a test and thrown away after it."""

import os
import shutil
import socket
import subprocess
import tempfile
import time
from pathlib import Path

from mir_web.supervisor import listens


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(condition, *, seconds=120, what="the condition"):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.05)
    return result


def program(name):
    """A server program, on PATH or where Debian keeps PostgreSQL's; None when it is not installed."""
    debian = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))
    return str(debian[-1]) if debian else shutil.which(name)


class Server:
    process = None
    stop_signal = 15

    def __init__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="mir-server-"))
        self.port = free_port()

    def stop(self):
        if self.process and self.process.poll() is None:
            self.process.send_signal(self.stop_signal)
            self.process.wait()

    def restart(self):
        self.stop()
        self.start()

    def remove(self):
        self.stop()
        shutil.rmtree(self.folder, ignore_errors=True)

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.remove()


class Redis(Server):
    """Keeps nothing, so it comes back empty from a restart."""

    installed = bool(program("redis-server"))

    @property
    def url(self):
        return f"redis://127.0.0.1:{self.port}/0"

    def start(self):
        command = [program("redis-server"), "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        self.process = subprocess.Popen(command, cwd=self.folder, stdout=subprocess.DEVNULL)
        wait_until(lambda: listens(self.port), what="Redis")
        return self


class Postgres(Server):
    installed = bool(program("initdb"))
    stop_signal = 2  # a fast shutdown, which drops the clients

    @property
    def url(self):
        return f"postgres://mir@127.0.0.1:{self.port}/postgres"

    def start(self):
        # PostgreSQL refuses to run as root.
        options = {"user": "nobody" if os.geteuid() == 0 else None, "cwd": self.folder}
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        if not (self.folder / "PG_VERSION").exists():
            if options["user"]:
                shutil.chown(self.folder, options["user"])
            initdb = [program("initdb"), "-D", ".", "-U", "mir", "-A", "trust", "-E", "UTF8", "--no-sync"]
            subprocess.run([*initdb, "--locale=C.UTF-8"], check=True, **options, **quiet)
        command = [program("postgres"), "-D", ".", "-h", "127.0.0.1", "-p", str(self.port), "-k", ""]
        self.process = subprocess.Popen(command, **options, **quiet)
        ready = [program("pg_isready"), "-q", "-h", "127.0.0.1", "-p", str(self.port)]
        wait_until(lambda: subprocess.run(ready).returncode == 0, what="PostgreSQL")
        return self
