import pytest

from ontology.conventions import family, forced_by_coding, is_convention
from ontology.items import Item, Kind, System


def item(spelt):
    system, code = spelt.split(":")
    return Item(code, {"9": System.ICD9, "10": System.ICD10, "local": System.LOCAL}[system], code)


@pytest.mark.parametrize(
    ("a", "c", "forced", "convention"),
    [
        ("9:428.22", "9:428.9", True, False),
        ("9:V27.0", "9:664.11", True, True),
        ("10:Z37.0", "10:O80", True, True),
        ("9:V30.00", "9:774.6", True, True),
        ("9:294.10", "9:331.0", True, False),
        ("10:B96.20", "10:N39.0", True, False),
        ("9:583.81", "9:710.0", True, False),
        ("9:041.4", "9:250.00", False, False),
        ("9:294.10", "9:276.51", False, False),
        ("9:294.8", "9:599.0", False, False),
        ("9:403.90", "9:585.3", True, False),
        ("10:E11.22", "10:N18.4", True, False),
        ("9:357.2", "9:250.60", True, False),
        ("9:V58.61", "9:415.19", False, True),
        ("9:E885.9", "9:820.8", False, True),
        ("10:W19.XXXA", "10:S72.001A", False, True),
        ("9:648.21", "9:664.11", False, True),
        ("9:438.89", "9:780.79", False, True),
        ("10:T83.511A", "10:N39.0", False, True),
        ("10:T83.511A", "10:N18.6", False, False),
        ("9:362.01", "9:357.2", False, True),
        ("10:E11.9", "10:E66.9", False, False),
        ("9:274.9", "9:585.3", False, False),
        ("9:244.9", "9:530.81", False, False),
        ("local:V1.1", "local:V1.2", False, False),
    ],
)
def test_pairs_are_classed_the_same_either_way_round(a, c, forced, convention):
    for pair in ((item(a), item(c)), (item(c), item(a))):
        assert (forced_by_coding(*pair), is_convention(*pair)) == (forced, convention)


def test_only_diagnoses_have_a_category():
    assert family(item("9:428.22")) == "428"
    assert family(item("local:1.5")) == "1.5"
    assert family(Item("36.06", System.ICD9, "36.06", kind=Kind.PROCEDURE)) == "36.06"
