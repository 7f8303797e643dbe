"""The items of an analysis, with the concepts that stand for them."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from typing import TYPE_CHECKING

from mir_web.analyses.models import Analysis, AnalysisItem
from mir_web.home import current_vocabulary
from ontology.items import Item, System

if TYPE_CHECKING:
    from miner.cohort import Cohort


def selected_cohort(analysis: Analysis) -> Cohort:
    """The part of the stored cohort that the analysis mines, at its level."""
    from miner.extracts import Selection, select

    selection = Selection.from_dict(analysis.selection)
    concepts = None
    if selection.level == "mesh":
        vocabulary = current_vocabulary()
        concepts = {
            key: tuple(Item(each, System.MESH, each, vocabulary.name(each)) for each in known_concepts(ids))
            for key, ids in analysis.cohort.items.values_list("key", "concepts")
        }
    return select(analysis.cohort.load(), selection, concepts)


def describe_items(
    analysis: Analysis, cohort: Cohort, keys: Collection[str], given: Mapping[str, Sequence[str]]
) -> list[AnalysisItem]:
    """Unsaved rows for these items. The cohort's links are kept; categories and groups are linked here."""
    from ontology.linker import linker_for

    numbers = [number for number, item in enumerate(cohort.items) if item.key in keys]
    items = [cohort.items[number] for number in numbers]
    stored = analysis.cohort.items.values_list("system", "key", "concepts")
    concepts = {(system, key): ids for system, key, ids in stored if key in keys}
    concepts |= {(item.system, item.key): given[item.key] for item in items if item.key in given}
    if new := [item for item in items if (item.system, item.key) not in concepts]:
        for item, linking in zip(new, linker_for(current_vocabulary()).link_items(new), strict=True):
            concepts[item.system, item.key] = linking.concepts
    visits, patients = cohort.transactions.item_counts, cohort.patient_counts
    described = []
    for number, item in zip(numbers, items, strict=True):
        row = AnalysisItem(analysis=analysis, visits=int(visits[number]), patients=int(patients[number]))
        row.key, row.system, row.code, row.label, row.kind = (
            item.key,
            item.system,
            item.code,
            item.label,
            item.kind,
        )
        set_concepts(row, concepts[item.system, item.key])
        described.append(row)
    return described


def set_concepts(item: AnalysisItem, concepts: Sequence[str]) -> None:
    item.concepts = known_concepts(concepts)
    names = map(current_vocabulary().name, item.concepts)
    item.words = " ".join(
        [item.key, item.code.replace(".", ""), item.label, *item.concepts, *names]
    ).casefold()


def known_concepts(concepts: Sequence[str]) -> list[str]:
    """A later MeSH release may have retired a concept to which an item was linked."""
    vocabulary = current_vocabulary()
    return [each for each in concepts if vocabulary.find(each)]
