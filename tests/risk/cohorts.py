"""Small cohorts written out by hand."""

import polars as pl

from miner.cohort import MEASUREMENT_SCHEMA, PATIENT_SCHEMA, VISIT_SCHEMA, Cohort
from miner.transactions import Transactions
from ontology import codes
from ontology.items import Item, System


def cohort_of(*patients, ends=None, calendar=False, measurements=()):
    """Each patient is a mapping from a day to the items recorded on it, separated by spaces."""
    visits = [(number, day, items) for number, days in enumerate(patients) for day, items in days.items()]
    transactions = Transactions.from_baskets(items.split() for *_, items in visits)
    return Cohort(
        transactions=transactions,
        items=tuple(map(_item, transactions.names)),
        visits=pl.DataFrame([(number, 50, 0, day) for number, day, _ in visits], VISIT_SCHEMA, orient="row"),
        patients=pl.DataFrame(
            [(None, None, end) for end in ends or [None] * len(patients)], PATIENT_SCHEMA, orient="row"
        ),
        sexes=("female",),
        calendar=calendar,
        measurements=pl.DataFrame(list(measurements), MEASUREMENT_SCHEMA, orient="row"),
    )


def _item(key):
    if key[0].isdigit():
        return Item(key, System.ICD9, key, codes.title(System.ICD9, key))
    return Item(key, System.TEXT, key, key)
