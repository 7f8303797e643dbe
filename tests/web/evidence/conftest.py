import pytest

from ontology.vocabulary import bundled_vocabulary
from tests.stand_in import Corpus, StandIn, sample_citations


@pytest.fixture(scope="session")
def sample_corpus():
    return Corpus(sample_citations(bundled_vocabulary(), every=10), bundled_vocabulary())


@pytest.fixture
def pubmed(sample_corpus, monkeypatch):
    """A stand-in that the site takes for PubMed, with an API key and no limit to speak of."""
    with StandIn(sample_corpus) as server:
        for name, value in server.environment(key=True, rate=5000).items():
            monkeypatch.setenv(name, value)
        yield server
