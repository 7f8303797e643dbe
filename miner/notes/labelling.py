"""Labels a cohort's notes with a trained model, and makes each label an item."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from miner.cohort import Cohort
from miner.notes.errors import NameInUseError, NoNotesError
from miner.notes.models import Model
from miner.transactions import Transactions
from ontology.items import Item, Kind, System

# Notes are labelled this many at a time, which bounds the memory that their terms take.
_BATCH = 2000


def add_labels(
    cohort: Cohort, model: Model, name: str, progress: Callable[[int, int], None] = lambda done, total: None
) -> Cohort:
    """Each visit that has a note gains the item `name=label`, in place of any earlier label of that name.

    New items come last, and every item keeps its number.
    """
    if cohort.notes is None:
        raise NoNotesError("This cohort did not keep its notes. Upload it again, and choose to keep them.")
    noted = (cohort.notes.str.strip_chars() != "").fill_null(False).arg_true().to_numpy()
    labels: list[str] = []
    for start in range(0, len(noted), _BATCH):
        progress(start, len(noted))
        labels += model.predict(cohort.notes.gather(noted[start : start + _BATCH]).to_list()).tolist()

    taken = {item.key: item for item in cohort.items}
    wanted = {label: _item(name, label) for label in sorted(set(labels))}
    if any(is_label(item, name) != item.key.startswith(f"{name}=") for item in cohort.items):
        raise NameInUseError(f"The extract has items named “{name}=…” already. Choose another name.")
    items = (*cohort.items, *(item for item in wanted.values() if item.key not in taken))
    numbers = {item.key: number for number, item in enumerate(items)}
    own = tuple(number for number, item in enumerate(items) if is_label(item, name))

    rows, held = cohort.transactions.pairs()
    stays = ~np.isin(held, own)
    given = np.array([numbers[wanted[label].key] for label in labels], np.int32)
    transactions = Transactions.from_pairs(
        np.append(rows[stays], noted), np.append(held[stays], given), len(cohort.visits), tuple(numbers)
    )
    # One patient's visits may differ in their labels, and that is no finding.
    same_source = (*(group for group in cohort.same_source if not set(group) <= set(own)), own)
    return replace(cohort, items=items, transactions=transactions, same_source=same_source)


def is_label(item: Item, name: str) -> bool:
    return item.key.startswith(f"{name}=") and item == _item(name, item.key.removeprefix(f"{name}="))


def _item(name: str, label: str) -> Item:
    return Item(
        f"{name}={label}", System.LOCAL, f"{name}={label}", f"{name}: {label} (predicted)", Kind.CONDITION
    )
