"""Index terms: a MeSH heading, alone or with a subheading, as indexers give them and searchers ask."""

from collections.abc import Iterable
from typing import NamedTuple, Self

from literature.pairs import UnknownConceptError, find_concept, require_concept
from ontology.vocabulary import Vocabulary

# More headings than a search or a rule needs. Each is a group of the query that PubMed gets.
MOST_TERMS = 8

# NLM's check tags go on every paper that they fit, whatever its subject, and so would fill the rules.
CHECK_TAGS = frozenset(
    {
        *("D006801", "D000818", "D008297", "D005260", "D011247"),  # Humans, Animals, the sexes, Pregnancy
        *("D007231", "D007223", "D002675", "D002648", "D000293"),  # Infant, Newborn to Adolescent
        *("D055815", "D000328", "D008875", "D000368", "D000369"),  # Young Adult to Aged, 80 and over
        *("D002415", "D002417", "D002642", "D004285", "D006168"),  # Cats to Guinea Pigs
        *("D006224", "D051379", "D011817", "D051381"),  # Cricetinae, Mice, Rabbits, Rats
        *("D049690", "D049691", *(f"D0496{number}" for number in range(68, 75))),  # periods of history
    }
)

# MeSH's subheadings, then those retired since 2016, which older exports still carry.
SUBHEADINGS = frozenset(
    """abnormalities, administration & dosage, adverse effects, agonists, analogs & derivatives, analysis,
    anatomy & histology, antagonists & inhibitors, biosynthesis, blood, blood supply, cerebrospinal fluid,
    chemical synthesis, chemically induced, chemistry, classification, complications, congenital, cytology,
    deficiency, diagnosis, diagnostic imaging, diet therapy, drug effects, drug therapy, economics, education,
    embryology, enzymology, epidemiology, ethics, ethnology, etiology, genetics, growth & development,
    history, immunology, injuries, innervation, instrumentation, isolation & purification,
    legislation & jurisprudence, metabolism, methods, microbiology, mortality, nursing,
    organization & administration, parasitology, pathogenicity, pathology, pharmacokinetics, pharmacology,
    physiology, physiopathology, poisoning, prevention & control, psychology, radiation effects,
    radiotherapy, rehabilitation, secondary, standards, statistics & numerical data, supply & distribution,
    surgery, therapeutic use, therapy, toxicity, transmission, transplantation, trends, ultrastructure,
    urine, veterinary, virology,
    contraindications, diagnostic use, manpower, radiography, radionuclide imaging, secretion,
    ultrasonography, utilization""".replace("\n    ", " ").split(", ")
)


class IndexTerm(NamedTuple):
    concept: str
    subheading: str = ""

    @classmethod
    def from_code(cls, code: str) -> Self:
        concept, _, subheading = code.partition("/")
        return cls(concept, subheading)

    @property
    def code(self) -> str:
        """`D001064/surgery`."""
        return f"{self.concept}/{self.subheading}".removesuffix("/")

    def name(self, vocabulary: Vocabulary) -> str:
        """`Appendicitis/surgery`. A heading that the vocabulary lacks goes by what the file called it."""
        heading = vocabulary.name(self.concept) if self.concept in vocabulary else self.concept
        return f"{heading}/{self.subheading}".removesuffix("/")

    def fits(self, wanted: "IndexTerm") -> bool:
        """Whether this is that term. A bare heading stands for itself with any subheading."""
        return self.concept == wanted.concept and wanted.subheading in ("", self.subheading)

    def falls_under(self, wanted: "IndexTerm", vocabulary: Vocabulary) -> bool:
        """Whether a search for `wanted`, which takes in its narrower headings, finds this term."""
        above = vocabulary.ancestors(self.concept) if self.concept in vocabulary else frozenset()
        is_within = wanted.concept == self.concept or wanted.concept in above
        return is_within and wanted.subheading in ("", self.subheading)


Terms = tuple[IndexTerm, ...]


def spell_subheading(text: str) -> str:
    return " ".join(text.casefold().split()).replace(" and ", " & ")


def parse_terms(vocabulary: Vocabulary, texts: Iterable[str]) -> Terms:
    """Terms as people type them: `appendicitis/surgery`, or several with semicolons between."""
    parts = [part for text in texts for part in text.split(";") if part.strip()]
    if not 1 <= len(parts) <= MOST_TERMS:
        raise UnknownConceptError(f"Give 1 to {MOST_TERMS} MeSH headings, with semicolons between them.")
    return tuple(dict.fromkeys(_parse_term(vocabulary, part.strip(" *")) for part in parts))


def _parse_term(vocabulary: Vocabulary, text: str) -> IndexTerm:
    heading, slash, rest = text.rpartition("/")
    if (subheading := spell_subheading(rest.strip(" *"))) in SUBHEADINGS and slash:
        return IndexTerm(require_concept(vocabulary, heading.strip()), subheading)
    if slash and not vocabulary.find(text) and find_concept(vocabulary, heading):
        raise UnknownConceptError(f"“{rest}” is not a MeSH subheading, such as surgery or drug therapy.")
    return IndexTerm(require_concept(vocabulary, text))
