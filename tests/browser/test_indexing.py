"""A researcher's path: from an export to its tables, an expanded search, a curated rule and the check."""

import pytest

from tests.web.indexing.corpus import nbib

pytestmark = [pytest.mark.browser, pytest.mark.processes]


def test_from_an_export_to_the_indexing_check(researcher, tmp_path):
    (tmp_path / "set.nbib").write_text(nbib())
    researcher.upload(tmp_path / "set.nbib")
    researcher.confirm_and_open_analysis_form()
    researcher.start_analysis()

    researcher.follow("MeSH structure")
    researcher.sees("Ancestor and descendant")
    researcher.check_accessibility()
    researcher.follow("Expand a search with these rules")
    researcher.field("Search for").fill("bronchitis")
    researcher.press("Expand")
    researcher.sees('("Bronchitis"[mh] OR "Asthma"[mh])')
    researcher.check_accessibility()
    researcher.field("Asthma").uncheck()
    researcher.press("Use the ticked headings")
    researcher.sees('("Bronchitis"[mh])')

    researcher.follow("Exact")
    researcher.follow("Make a curated rule from it")
    researcher.field("This").fill("Asthma; Gout")
    researcher.press("Save the rule")
    researcher.check_accessibility()
    researcher.follow("Cohorts")
    researcher.follow("set.nbib")
    researcher.follow("Indexing check")
    researcher.sees("Add Asthma + Gout to Bronchitis")
    researcher.follow("List by document")
    researcher.sees("Drop Heart Failure, which is above Heart Failure, Systolic")
    researcher.check_accessibility()
