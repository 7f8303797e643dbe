import os
from contextlib import ExitStack

import pytest

from miner.synthetic import generate_cohort, write_extract
from tests.processes.installation import Installation
from tests.services import Postgres, Redis

OPTIONS = {"source": "sample", "min_count": 25}


@pytest.fixture(scope="session")
def extract(tmp_path_factory):
    path = tmp_path_factory.mktemp("extract") / "cohort.csv"
    write_extract(generate_cohort(4000, seed=2, items=120), path)
    return path


@pytest.fixture
def site(tmp_path):
    """On SQLite and the filesystem broker or, under `make test-services`, on servers of its own."""
    site = Installation(tmp_path)
    with ExitStack() as stack:
        if os.environ.get("MIR_TEST_SERVICES"):
            site.postgres, site.redis = stack.enter_context(Postgres()), stack.enter_context(Redis())
            site.env |= {"DATABASE_URL": site.postgres.url, "REDIS_URL": site.redis.url}
        stack.callback(site.close)
        site.sign_up()
        yield site
