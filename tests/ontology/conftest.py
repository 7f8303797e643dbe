import pytest

from ontology.linker import linker_for
from ontology.loading import load_vocabulary
from ontology.tagger import tagger_for
from ontology.vocabulary import bundled_vocabulary


@pytest.fixture(scope="session")
def mesh():
    return bundled_vocabulary()


@pytest.fixture(scope="session")
def tagger(mesh):
    return tagger_for(mesh)


@pytest.fixture(scope="session")
def linker(mesh):
    return linker_for(mesh)


@pytest.fixture(scope="session")
def full_mesh(shared_data, tmp_path_factory):
    """MeSH 2024 with NLM's semantic types and Network."""
    files = [shared_data / "vocabulary" / name for name in ("desc2024-rebuilt.xml.gz", "semantic-network")]
    return load_vocabulary(files, tmp_path_factory.mktemp("vocabulary"))
