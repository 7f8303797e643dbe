"""A small vocabulary and a literature with planted links, in which every verdict is known."""

import json
import random

from ontology.release import Heading
from ontology.vocabulary import Vocabulary

TREES = {
    "Heart Ailments": "C14.100",
    "Galloping Heart": "C14.100.100",
    "Limping Heart": "C14.100.200",
    "Marsh Fever": "C01.100",
    "Copper Rash": "C17.100",
    "Glass Bones": "C05.100",
    "Velvet Cough": "C08.100",
    "Amber Gout": "C18.100",
    "Night Tremor": "C10.100",
    "Scarce Pox": "C01.200",
    "Pale Colic": "C06.100",
    "Quiet Palsy": "C10.200",
    "Zorbin": "D12.100",
    "Kelpate": "D12.200",
    "Dravine": "D12.300",
    "Mellox": "D12.400",
    "Atlantis": "Z01.100",
    **{f"Filler{letter}": f"G07.{100 + place}" for place, letter in enumerate("abcdefghijklmnopqrst")},
}
ID = {name: f"D{900000 + place}" for place, name in enumerate(TREES)}
FILLERS = [name for name in TREES if name.startswith("Filler")]


def make_vocabulary(*extra):
    see_also = {"Amber Gout": (ID["Pale Colic"],)}
    headings = [
        Heading(ID[name], name, (tree,), see_also=see_also.get(name, ())) for name, tree in TREES.items()
    ]
    return Vocabulary.from_headings([*headings, *extra])


PLANTED = [
    (40, "Marsh Fever", "Copper Rash"),  # direct
    (40, "Galloping Heart", "Night Tremor"),  # direct, and so Limping Heart once widened
    (40, "Limping Heart"),
    (40, "Marsh Fever", "Zorbin"),  # Zorbin bridges Marsh Fever and Glass Bones
    (40, "Glass Bones", "Zorbin"),
    (40, "Velvet Cough", "Atlantis"),  # a place is all that these two share
    (40, "Amber Gout", "Atlantis"),
    (40, "Pale Colic", "Kelpate"),  # two steps: Pale Colic, Kelpate, Dravine, Quiet Palsy
    (40, "Kelpate", "Dravine"),
    (40, "Quiet Palsy", "Dravine"),
    (5, "Scarce Pox"),
    (1500,),
]


def planted_records():
    chance = random.Random(1)
    rows = [names for count, *names in PLANTED for _ in range(count)]
    return [
        {
            "pmid": pmid,
            "year": 1990 if "Glass Bones" in names else 1980,
            "title": f"On {chance.choice(FILLERS)}.",
            "abstract": f"It was done. We saw {' with '.join(names) or 'nothing'}. That is all.",
        }
        for pmid, names in enumerate(rows, start=1)
    ]


def write_records(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path
