"""The concepts of a study's items, some of which no cohort holds. It needs no database."""

from collections.abc import Collection, Mapping, Sequence
from types import MappingProxyType

from miner.risk import Study
from mir_web.home import current_vocabulary
from ontology.items import Item, Kind, System
from ontology.linker import linker_for


def concepts_of(
    study: Study,
    keys: Collection[str],
    linked: Mapping[tuple[str, str], Sequence[str]] = MappingProxyType({}),
) -> dict[str, list[str]]:
    """For these items and the outcome. A band is its measurement, and a list of outcomes is any of them.

    `linked` has a stored cohort's links by system and key, which a researcher may have corrected.
    """
    linker, outcome = linker_for(current_vocabulary()), study.outcome

    def link(item: Item) -> list[str]:
        if (item.system, item.key) in linked:
            return list(linked[item.system, item.key])
        if item.kind is Kind.MEASUREMENT and item.system is System.LOCAL:
            return list(linker.link_text(item.code.replace("_", " "), item.kind).concepts)
        return list(linker.link_items([item])[0].concepts)

    outcomes = study.outcome_items if outcome.system is System.LOCAL else (outcome,)
    concepts = {item.key: link(item) for item in study.items if item.key in keys}
    return concepts | {outcome.key: list(dict.fromkeys(each for item in outcomes for each in link(item)))}
