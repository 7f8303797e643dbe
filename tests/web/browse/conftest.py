from tests.web.browse.made import analysis, cohort, rules

__all__ = ["analysis", "cohort", "rules"]
