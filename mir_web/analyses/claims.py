"""An analysis's rules, put as the claims and records that a judge takes."""

from collections.abc import Collection, Mapping, Sequence
from functools import cache, cached_property
from typing import TYPE_CHECKING

from literature.claims import Claim, End
from mir_web.analyses.items import known_concepts, selected_cohort
from mir_web.analyses.models import Analysis
from ontology.conventions import forced_by_coding

if TYPE_CHECKING:
    from pyroaring import BitMap


class ClaimMaker:
    def __init__(self, analysis: Analysis) -> None:
        rows = list(analysis.items.all())
        items = {row.key: row.as_item() for row in rows}
        self._ends = {row.key: End(tuple(known_concepts(row.concepts)), row.key) for row in rows}
        self._forced = cache(lambda a, c: forced_by_coding(items[a], items[c]))

    def __call__(self, antecedent: Sequence[str], consequent: Sequence[str], data_check: str) -> Claim:
        forced = frozenset(
            (i, j) for i, a in enumerate(antecedent) for j, c in enumerate(consequent) if self._forced(a, c)
        )
        left, right = (tuple(self._ends[key] for key in side) for side in (antecedent, consequent))
        return Claim(left, right, data_check, forced)


class CohortRecords:
    """The cohort as the thesis's methods consult it. It is read only if they do."""

    def __init__(self, analysis: Analysis) -> None:
        self._analysis = analysis

    @cached_property
    def _read(self) -> "tuple[dict[str, str], dict[str, BitMap]]":
        from array import array

        import numpy as np
        from pyroaring import BitMap

        cohort = selected_cohort(self._analysis)
        visits, items = cohort.transactions.pairs()
        by_item = visits[np.argsort(items, kind="stable")].astype(np.uint32)
        columns = np.split(by_item, np.cumsum(cohort.transactions.item_counts)[:-1])
        holders = {
            item.key: BitMap(array("I", column.tobytes()))
            for item, column in zip(cohort.items, columns, strict=True)
        }
        return {item.key: item.name for item in cohort.items}, holders

    @property
    def labels(self) -> Mapping[str, str]:
        return self._read[0]

    def support(self, any_of: Collection[str], all_of: Collection[str]) -> int:
        from pyroaring import BitMap

        holders = self._read[1]
        some, every = ([holders.get(key, BitMap()) for key in keys] for keys in (any_of, all_of))
        return len(BitMap().union(*some).intersection(*every))
