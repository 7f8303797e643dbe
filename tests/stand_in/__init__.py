"""Loopback stand-ins for NCBI's E-utilities and NLM's file servers.

with StandIn(Corpus(citations, vocabulary), delay=0.3) as pubmed:
    os.environ.update(pubmed.environment(rate=200))
    pubmed.fail(0.2)        # any of FAULTS, in one reply of five
    pubmed.inject("429")    # in the next reply that can have it
    pubmed.down = True
    pubmed.log, pubmed.busiest_second()
"""

from tests.stand_in.corpus import Corpus, sample_citations
from tests.stand_in.eutils import FAULTS, StandIn

__all__ = ["FAULTS", "Corpus", "StandIn", "sample_citations"]
