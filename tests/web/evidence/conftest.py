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


@pytest.fixture
def no_panel(monkeypatch):
    """Spares a test the hundreds of requests of a calibration."""
    monkeypatch.setattr("literature.calibrated.panel.panel_concepts", tuple)
    monkeypatch.setattr("literature.pubmed.source.SURVEY", 500)
    monkeypatch.setattr("literature.pubmed.source.MAX_REACHABLE", 600)


@pytest.fixture
def no_backoff(monkeypatch):
    monkeypatch.setattr("literature.pubmed.client.MAX_BACKOFF_FACTOR", 0)
