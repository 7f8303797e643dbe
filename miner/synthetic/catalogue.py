"""The items of a synthetic cohort: the common conditions, then a long tail of rare codes."""

import re
from functools import cache

from miner.synthetic.conditions import ADULT_CHECKUP, CHILD_CHECKUP, CHRONIC, EPISODES
from miner.synthetic.planted import DIABETES
from ontology import code_tables, codes
from ontology.items import Item, System

COMMON = (
    *(condition.code for condition in CHRONIC),
    DIABETES,
    *(condition.code for condition in EPISODES),
    CHILD_CHECKUP,
    ADULT_CHECKUP,
)

# Rare codes fall on anyone, so those tied to a sex or an age stay out, by category and by title.
TIED_CATEGORIES = ((174, 175), (179, 187), (217, 222), (233, 233), (236, 236), (256, 257), (290, 290))
TIED_CHAPTERS = ((600, 679), (740, 779), (797, 798))
TIED_TITLE = re.compile(
    "diabet|senil|infan|newborn|neonat|child|juvenile|adolesc|adult|congenital|fetal|male|pregnan|gestat"
    "|puerper|menopaus|menstru|amnio|semen|sexual|ejacul|genital|breast|mamm|cervix|cervicitis|uter|ovar"
    "|vagin|vulv|salping|endometr|test[ei]s|orchit|epididym|prostat|peni[sl]|balan|scrot|alcohol|death",
    re.IGNORECASE,
)
# Infections, tumours and injuries have thousands of codes that a clinic seldom uses.
EVERYDAY_CATEGORIES = range(240, 800)


@cache
def rare_codes() -> tuple[str, ...]:
    """Commonest first. A short title tends to name an everyday condition."""
    taken = {code[:3] for code in COMMON}
    titles = code_tables.icd9_titles()
    headings = {code[:length] for code in titles for length in range(len(code))}
    ranked = []
    for code, title in titles.items():
        if not code.isdigit() or code[:3] in taken or code in headings:
            continue
        category = int(code[:3])
        if TIED_TITLE.search(title) or any(a <= category <= b for a, b in TIED_CATEGORIES + TIED_CHAPTERS):
            continue
        ranked.append((category not in EVERYDAY_CATEGORIES, not code.endswith("9"), len(title), code))
    return tuple(codes.canonical(System.ICD9, code) or code for *_, code in sorted(ranked))


def as_item(code: str) -> Item:
    return Item(key=code, system=System.ICD9, code=code, label=codes.title(System.ICD9, code) or "")
