import gzip

import pytest

from miner import Transactions, prefix_graph
from miner.extracts import read_extract


@pytest.fixture(params=["dense", "sparse"], scope="module")
def each_route(request):
    """Small baskets are all dense, so the miner is sent down each of its routes in turn."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(prefix_graph, "DENSE", 0 if request.param == "dense" else 2)
        yield


@pytest.fixture(scope="session")
def nhds(shared_data):
    return read_extract([shared_data / "extracts/nhds-2010/nhds2010.csv.gz"]).cohort


@pytest.fixture
def real_transactions(shared_data, request):
    def load(name):
        if name == "nhds":
            return request.getfixturevalue("nhds").transactions
        with gzip.open(shared_data / "baskets" / f"{name}.dat.gz", "rt") as lines:
            return Transactions.from_baskets(map(str.split, lines))

    return load
