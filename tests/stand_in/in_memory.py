"""The `pubmed` source on a stand-in, with nothing shared and no waiting."""

from collections import defaultdict
from contextlib import nullcontext

from literature.pubmed.access import Access
from literature.pubmed.answers import Answers
from literature.pubmed.client import Client
from literature.pubmed.source import PubmedSource
from tests.stand_in.eutils import API_KEY


class Unshared:
    """A cache, a limiter and locks for one thread."""

    def __init__(self):
        self.shelves = defaultdict(dict)
        self.turns = []
        self.pauses = []

    def load(self, shelf, keys):
        return {key: self.shelves[shelf][key] for key in keys if key in self.shelves[shelf]}

    def store(self, shelf, values):
        self.shelves[shelf].update(values)

    def wait(self):
        self.turns.append(None)

    def pause(self, seconds):
        self.pauses.append(seconds)

    def hold(self, name, *, wait):
        return nullcontext(True)


def client_of(stand_in, shared=None, key=API_KEY):
    access = Access(email="tests@example.org", api_key=key, base_url=stand_in.url)
    return Client(access, shared or Unshared(), backoff=0)


def source_of(stand_in, shared=None):
    shared = shared or Unshared()
    return PubmedSource(Answers(client_of(stand_in, shared), shared, shared), stand_in.corpus.vocabulary)
