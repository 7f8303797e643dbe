from tests.web.access import SIGNED_IN, Rule


def start(_):
    return {"a": "Obesity", "source": "sample"}


def pair(w):
    return start(w) | {"c": "Asthma"}


def edge(_):
    return {"a": "D009765", "c": "D001249", "ids": "399296", "source": "sample"}


RULES = [
    Rule("evidence:explore", SIGNED_IN, query=pair),
    Rule("evidence:discover", SIGNED_IN, query=start),
    Rule("evidence:quotes", SIGNED_IN, query=edge),
    Rule("concepts", SIGNED_IN, query=lambda _: {"q": "heart"}),
    Rule("explain", SIGNED_IN, query=pair),
    Rule("discover", SIGNED_IN, query=start),
    Rule("quotes", SIGNED_IN, query=edge),
]
