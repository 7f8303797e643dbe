"""Running the site and its workers as child processes that live and die with this one."""

import os
import signal
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress

from ontology.errors import MirError

LOOPBACK = "127.0.0.1"
SUPERVISED = "MIR_SUPERVISED"
POLL_SECONDS = 0.2
# A child that cannot start must not be restarted in a tight loop.
RESTART_SECONDS = 1


class PortInUseError(MirError):
    pass


def check_port(port: int) -> None:
    try:
        socket.create_server((LOOPBACK, port)).close()
    except OSError as error:
        raise PortInUseError(
            f"Port {port} cannot be used: {os.strerror(error.errno or 0)}. Try --port."
        ) from None


def serve(port: int, *, when_ready: Callable[[], None]) -> None:
    """Until interrupted. A child that dies is started again, and unfinished steps resume by themselves."""
    commands = [
        ("web", "--port", str(port)),
        ("worker", "--queue", "mining"),
        ("worker", "--queue", "literature"),
    ]
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)
    children = {command: _start(command) for command in commands}
    ready = False
    try:
        while True:
            time.sleep(POLL_SECONDS)
            for command, child in children.items():
                if child.poll() is not None:
                    _end(child)
                    time.sleep(RESTART_SECONDS)
                    children[command] = _start(command)
            if not ready and (ready := listens(port)):
                when_ready()
    except KeyboardInterrupt:
        pass
    finally:
        for child in children.values():
            _end(child)


def die_with_supervisor() -> None:
    """A supervisor that is killed outright can tell no one, but its end of our standard input closes."""

    def watch() -> None:
        os.read(0, 1)
        os.killpg(0, signal.SIGKILL)

    if os.environ.pop(SUPERVISED, None):
        threading.Thread(target=watch, daemon=True).start()


def _start(command: Sequence[str]) -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "mir_web", *command],
        stdin=subprocess.PIPE,
        env=os.environ | {SUPERVISED: "1"},
        start_new_session=True,
    )


def _end(child: subprocess.Popen[bytes]) -> None:
    """At once: every step and request is a transaction, so nothing is left half done."""
    with suppress(ProcessLookupError):
        os.killpg(child.pid, signal.SIGKILL)
    child.communicate()


def listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((LOOPBACK, port)) == 0
