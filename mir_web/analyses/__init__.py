"""Analyses: mining a cohort, judging its rules, and handing them out."""
