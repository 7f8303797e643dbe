"""The items of a cohort: one for each code or folded text, with its key and its name."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from miner.extracts.arrays import Indexes
from miner.extracts.report import Tally
from ontology import codes
from ontology.items import Item, Kind, System

_PUNCTUATION = str.maketrans("\u2018\u2019\u201c\u201d\u2010\u2013\u2014", "''\"\"---")
_CONTROLS = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1f\u200b\ufeff]")


def plain_text(text: str) -> str:
    """One spelling for what differs only in spacing, accents' encoding or a word processor's marks."""
    if not (text.isascii() and text.isprintable()):
        text = unicodedata.normalize("NFKC", _CONTROLS.sub("", text)).translate(_PUNCTUATION)
    return " ".join(text.split())


@dataclass
class _Entry:
    number: int
    label: str
    spellings: Counter[str] = field(default_factory=Counter)


class Catalogue:
    """Numbers the items as they are met."""

    def __init__(self) -> None:
        self._entries: dict[tuple[Kind, System, str], _Entry] = {}

    def __len__(self) -> int:
        return len(self._entries)

    def add(self, kind: Kind, system: System, code: str, label: str = "", weight: int = 1) -> int:
        """Texts that differ in case or a final stop are one item, which prints in its commonest spelling."""
        folded = code.casefold().rstrip(".")
        entry = self._entries.setdefault((kind, system, folded), _Entry(len(self), label))
        entry.label = entry.label or label
        entry.spellings[code] += weight
        return entry.number

    def items(self) -> list[Item]:
        """In order of their numbers, and as yet without keys."""
        items = []
        for (kind, system, _), entry in self._entries.items():
            code = max(entry.spellings, key=lambda each: (entry.spellings[each], -len(each), each))
            items.append(Item("", system, code, _label(kind, system, code, entry.label), kind))
        return items


def _label(kind: Kind, system: System, code: str, given: str) -> str:
    """A classification's own title comes before the extract's, which is often cut short."""
    if kind is Kind.PROCEDURE:
        return codes.procedure_title(system, code) or given
    if system is System.TEXT:
        return given or code.replace("_", " ")
    return codes.title(system, code) or given


def in_one_revision(items: Sequence[Item], counts: Indexes, tally: Tally) -> list[Item]:
    """Translate ICD-9 to ICD-10 or back, whichever leaves fewer entries without an equivalent."""
    held = [
        (item, int(count)) for item, count in zip(items, counts, strict=True) if count and _is_diagnosis(item)
    ]
    if len({item.system for item, _ in held}) < 2:
        return list(items)
    total: Counter[System] = Counter()
    left: Counter[System] = Counter()
    for item, count in held:
        total[item.system] += count
        left[item.system] += 0 if codes.translate(item.system, item.code) else count
    source, target = sorted(codes.ICD_SYSTEMS, key=lambda system: (left[system], total[system]))
    tally.remark(
        f"The extract mixes ICD-9 and ICD-10. {total[source] - left[source]:,} entries were translated from "
        f"{source} to {target}; {left[source]:,} have no single equivalent and stay as they are."
    )

    def translated(item: Item) -> Item:
        code = codes.translate(source, item.code) if _is_diagnosis(item) and item.system is source else None
        return Item("", target, code, codes.title(target, code) or item.label) if code else item

    return list(map(translated, items))


def _is_diagnosis(item: Item) -> bool:
    return item.kind is Kind.CONDITION and item.system in codes.ICD_SYSTEMS


def keyed(items: Sequence[Item], counts: Indexes) -> tuple[tuple[Item, ...], Indexes]:
    """The distinct items that occur, in order of their keys, and the new number of each old one (or -1)."""
    distinct: dict[tuple[Kind, System, str], Item] = {}
    for item, count in zip(items, counts, strict=True):
        if count:
            distinct.setdefault((item.kind, item.system, item.code), item)
    is_mixed = len({item.system for item in distinct.values() if _is_diagnosis(item)}) > 1
    uses = Counter((kind, code) for kind, _, code in distinct)

    def key(item: Item) -> str:
        needs_system = (
            uses[item.kind, item.code] > 1 or item.system is System.CCS or (is_mixed and _is_diagnosis(item))
        )
        code = f"{item.system}:{item.code}" if needs_system else item.code
        return code if item.kind is Kind.CONDITION else f"{item.kind}:{code}"

    by_key = {key(item): item for item in distinct.values()}
    numbers = {name: number for number, name in enumerate(sorted(by_key))}
    renumbering = [numbers[key(item)] if count else -1 for item, count in zip(items, counts, strict=True)]
    return tuple(replace(by_key[name], key=name) for name in numbers), np.array(renumbering, np.int32)


def distinct_groups(groups: Iterable[Iterable[int]]) -> tuple[tuple[int, ...], ...]:
    """The groups of more than one item, each once and in order."""
    ordered = {tuple(sorted(set(group))) for group in groups}
    return tuple(sorted(group for group in ordered if len(group) > 1))
