import pytest

from literature.citations import Citation
from literature.citations import Heading as Indexed
from ontology.release import Heading
from ontology.vocabulary import Vocabulary
from tests.stand_in import Corpus, StandIn


@pytest.fixture(scope="package")
def corpus():
    vocabulary = Vocabulary.from_headings(
        [
            Heading("D1", "Heart Failure", ("C14.1",), ("Cardiac Failure", "Failure, Heart", "CHF")),
            Heading("D2", "Heart Failure, Systolic", ("C14.1.1",), ("Pump Weakness",)),
            Heading("D3", "Gout", ("C05.1",)),
            Heading("D4", 'Unheard "Of" [Syndrome]*#1', ("C05.2",)),
            Heading("D5", "Obesity", ("C18.1",)),
        ]
    )
    citations = [
        *(Citation(f"a{n}", year=1980 + n, title="Cardiac failure with gout.") for n in range(10)),
        *(Citation(f"b{n}", year=2000, headings=(Indexed("D2", "An Old Name"),)) for n in range(20)),
        *(Citation(f"c{n}", year=2000, title="Diet.", abstract="Gout and obesity.") for n in range(1100)),
        Citation("undated", title="Pump weakness."),
        Citation("retracted", year=1980, title="Heart failure causes obesity.", retracted=True),
    ]
    return Corpus(citations, vocabulary)


@pytest.fixture
def pubmed(corpus):
    with StandIn(corpus) as server:
        yield server
