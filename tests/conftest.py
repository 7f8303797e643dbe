import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.services import Postgres, Redis

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="session")
def shared_data():
    folder = Path(os.environ.get("MIR_TEST_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("the real data is absent: set MIR_TEST_DATA to its folder")
    return folder


@pytest.fixture
def redis_server():
    if not Redis.installed:
        pytest.skip("redis-server is not installed")
    with Redis() as server:
        yield server


@pytest.fixture
def postgres_server():
    if not Postgres.installed:
        pytest.skip("PostgreSQL is not installed")
    with Postgres() as server:
        yield server
