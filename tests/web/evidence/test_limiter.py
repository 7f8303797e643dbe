import subprocess
import sys
import time
from contextlib import contextmanager

import pytest

from literature.citations import Citation
from literature.pubmed.access import Access
from literature.sources import SourceUnavailableError
from mir_web.evidence.pubmed import coordinators
from ontology.release import Heading
from ontology.vocabulary import Vocabulary
from tests.stand_in import Corpus, StandIn

ACCESS = Access(email="tests@example.org", granted_rate=1000)
SENDER = """
import sys
from literature.pubmed.access import Access
from literature.pubmed.client import Client
from literature.pubmed.queries import Search
from mir_web.evidence.pubmed import coordinators

access = Access.from_environment()
client = Client(access, coordinators(access, sys.argv[1])[0])
print(flush=True)
input()
for _ in range(int(sys.argv[2])):
    client.search(Search(), 0)
"""
HOLDER = """
import sys
from literature.pubmed.access import Access
from mir_web.evidence import locks, pubmed

locks.LEASE_SECONDS = 0.6
with pubmed.coordinators(Access(email=""), sys.argv[1])[1].hold("answer", wait=True):
    print(flush=True)
    input()
"""


@pytest.fixture(params=["file", "redis"])
def redis_url(request):
    return request.getfixturevalue("redis_server").url if request.param == "redis" else ""


@contextmanager
def ready(count, script, *arguments):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    processes = [subprocess.Popen([sys.executable, "-c", script, *arguments], **pipes) for _ in range(count)]
    try:
        assert all(process.stdout.readline() for process in processes)
        yield processes
    finally:
        for process in processes:
            process.kill()
            process.communicate()


@pytest.mark.processes
def test_four_processes_share_one_rate(redis_url, monkeypatch):
    key = bool(redis_url)
    limit, each = (10, 7) if key else (3, 2)
    vocabulary = Vocabulary.from_headings([Heading("D1", "Gout", ("C05",))])
    with StandIn(Corpus([Citation("1")], vocabulary)) as pubmed:
        for name, value in pubmed.environment(key=key).items():
            monkeypatch.setenv(name, value)
        with ready(4, SENDER, redis_url, str(each)) as senders:
            for sender in senders:
                sender.stdin.write(b"\n")
                sender.stdin.flush()
            assert [sender.wait(60) for sender in senders] == [0] * 4
    assert len(pubmed.log) == 4 * each
    assert pubmed.busiest_second() <= limit
    assert pubmed.mean_rate() >= 0.8 * limit


def test_a_pause_holds_everyone_back_and_is_never_shortened(redis_url):
    first, second = (coordinators(ACCESS, redis_url)[0] for _ in range(2))
    started = time.monotonic()
    first.pause(0.2)
    second.pause(0.001)
    second.wait()
    assert time.monotonic() - started >= 0.19


@pytest.mark.processes
def test_a_lock_stands_while_its_holder_lives_and_no_longer(redis_url):
    locks = coordinators(ACCESS, redis_url)[1]
    with ready(1, HOLDER, redis_url):
        time.sleep(0.9 if redis_url else 0)
        with locks.hold("answer", wait=False) as same, locks.hold("another", wait=False) as other:
            assert (same, other) == (False, True)
    with locks.hold("answer", wait=True) as taken:
        assert taken


def test_without_redis_nothing_is_sent_and_work_in_hand_is_kept(redis_server):
    limiter, locks = coordinators(ACCESS, redis_server.url)
    with locks.hold("answer", wait=True):
        redis_server.restart()
    limiter.wait()
    redis_server.stop()
    with pytest.raises(SourceUnavailableError, match="Redis"):
        limiter.wait()
