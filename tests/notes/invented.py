"""Invented notes, whose smoking status hangs on one remark. Smokers tend to have chest trouble."""

import csv
import io
import random

REMARKS = {
    "current": ["Smokes a pack of cigarettes daily.", "Continues smoking cigarettes despite counselling."],
    "former": ["Quit tobacco years ago.", "Stopped tobacco long ago, abstinent since."],
    "never": ["Lifelong nonsmoker.", "Has never smoked, lifelong abstainer."],
}
CHEST = "Has emphysema with wheezing, and uses an inhaler and oxygen."
OTHERS = [
    "Gout in the toe, on allopurinol.",
    "Migraine treated with sumatriptan in a dark room.",
    "Eczema on both elbows, using ointment.",
    "Cataract clouds the left lens.",
    "Denies fever.",
    "Mother had diabetes.",
]


def invented_notes(count, seed=0):
    """Rows of text and label."""
    chance = random.Random(seed)
    rows = []
    for number in range(count):
        label = list(REMARKS)[number % 3]
        sentences = [chance.choice(REMARKS[label]), *chance.sample(OTHERS, 2)]
        if chance.random() < (0.8 if label == "current" else 0.05):
            sentences.append(CHEST)
        chance.shuffle(sentences)
        rows.append((" ".join(sentences), label))
    return rows


def as_csv(rows, header=("text", "label"), **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows([header, *rows])
    return text.getvalue().encode()
