"""The literature's own indexing: citation cohorts, rules by MeSH structure, expansion and checks."""
