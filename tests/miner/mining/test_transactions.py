import numpy as np
import pytest
from hypothesis import given

from miner import Transactions
from tests.miner.mining import naive


@given(naive.baskets)
def test_every_form_gives_back_the_distinct_items(rows):
    expected = [sorted(set(row)) for row in rows]
    transactions = Transactions.from_baskets(iter(rows))
    names = transactions.names
    assert transactions.to_baskets() == transactions.to_series().to_list() == expected
    assert transactions.item_counts.tolist() == [sum(name in row for row in rows) for name in names]
    backwards = [column[::-1] for column in transactions.pairs()]
    assert Transactions.from_pairs(*backwards, len(rows), names).to_baskets() == expected
    assert (
        Transactions.from_padded(transactions.to_padded(np.arange(len(rows))), names).to_baskets() == expected
    )
    assert Transactions.joined([transactions, transactions], names).to_baskets() == expected * 2


def test_items_are_named_by_their_text():
    assert Transactions.from_baskets([[1, "1", "01"]]).to_baskets() == [["01", "1"]]


def test_a_string_is_not_taken_for_a_basket_of_letters():
    with pytest.raises(TypeError, match="Split"):
        Transactions.from_baskets(["cough fever"])


@pytest.mark.parametrize(("rows", "items"), [([2], [0]), ([0], [1]), ([-1], [0]), ([0, 1], [0])])
def test_pairs_out_of_range_are_refused(rows, items):
    with pytest.raises(ValueError, match=r"does not exist|differ in length"):
        Transactions.from_pairs(rows, items, 2, ["a"])
