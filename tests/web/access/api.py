from tests.web.access import SIGNED_IN, Rule

RULES = [
    Rule("api-schema", SIGNED_IN),
    Rule("api-docs", SIGNED_IN),
    Rule("api-unknown", SIGNED_IN, status=404),
]
