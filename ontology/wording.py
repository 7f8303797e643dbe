"""How clinicians, coders and authors say things that MeSH says otherwise. The lists are in `data/wording/`."""

from ontology.vocabulary import Vocabulary


def everyday_words() -> frozenset[str]:
    return frozenset()


def misleading_phrases() -> list[str]:
    return []


def terms_for_text(vocabulary: Vocabulary) -> dict[str, list[str]]:
    return {}
