"""Which concepts may serve as a bridge."""

from collections import Counter
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from ontology.vocabulary import Vocabulary

# Anatomy, parasites and microbes, conditions, substances, behaviour, treatments and biology. That leaves out
# laboratory animals, tests, study types, disciplines, groups of people, health services and places.
_BRANCHES = (
    *("A", "B01.043", "B01.046", "B01.050.500.500", "B01.268", "B01.300", "B03", "B04", "C", "D"),
    *("F01.145", "F01.470", "F01.700", "F02.830", "F03", "E02", "E03", "E04", "G"),
)
# Branches inside those that describe a study or a course of illness, not a mechanism.
_EMPTY_BRANCHES = (
    "A01",  # regions of the body
    "A11.251",  # cultured cells
    "C22.232",  # animal models
    "C23.550.260",  # death
    "C23.550.291",  # attributes: chronic, acute, recurrent, rare
    "D26",  # dosage forms
    "E02.319.267",  # routes of administration
    "E02.319.283",  # dosing schedules
    "E02.760",  # patient care
    "E02.785",  # placebos
    "E04.074",  # biopsy
    "G01",  # physics, and time
    "G02",  # chemistry
    "G07.690",  # dose and response
    "G16",  # the environment
    "G17",  # mathematics
)
# Check tags and everyday words of abstracts that lie in the branches above.
_EMPTY_HEADINGS = (
    *("Pregnancy", "Disease", "Syndrome", "Signs and Symptoms", "Drug Therapy", "Combined Modality Therapy"),
    *("Drug Therapy, Combination", "Physical Examination", "Blood", "Serum", "Plasma", "Growth", "Sex"),
    *("Phenotype", "Asymptomatic Diseases", "Conservative Treatment", "Off-Label Use", "Retreatment"),
    *("Bodily Secretions", "Urine", "Patient Satisfaction", "Pharmacokinetics", "Biosimilar Pharmaceuticals"),
)
# A heading with more narrower ones than this names a field: Anemia has 50, and Heart Diseases over 200.
_MOST_NARROWER = 60


@lru_cache(maxsize=2)
def explanatory(vocabulary: Vocabulary) -> NDArray[np.bool_]:
    """By vocabulary index, whether a concept is specific enough, and of a kind, to explain a link."""
    trees = [vocabulary.tree_numbers(concept) for concept in vocabulary.ids]
    narrower = Counter(
        number[:end] for numbers in trees for number in numbers for end in range(3, len(number), 4)
    )
    return np.array(
        [
            any(number.startswith(_BRANCHES) and not number.startswith(_EMPTY_BRANCHES) for number in numbers)
            and all(narrower[number] <= _MOST_NARROWER for number in numbers)
            and vocabulary.name(concept) not in _EMPTY_HEADINGS
            for concept, numbers in zip(vocabulary.ids, trees, strict=True)
        ]
    )


@lru_cache(maxsize=2)
def anatomical(vocabulary: Vocabulary) -> NDArray[np.bool_]:
    return np.array([vocabulary.in_branch(concept, "A") for concept in vocabulary.ids])
