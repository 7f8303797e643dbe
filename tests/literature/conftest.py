import pytest

from literature.library import load_literature, open_library
from tests.literature.world import make_vocabulary, planted_records, write_records


@pytest.fixture(scope="session")
def small_vocabulary():
    return make_vocabulary()


@pytest.fixture(scope="session")
def planted(small_vocabulary, tmp_path_factory):
    folder = tmp_path_factory.mktemp("planted")
    load_literature(
        [write_records(folder / "planted.jsonl", planted_records())], folder / "library", small_vocabulary
    )
    return open_library(folder / "library", small_vocabulary)
