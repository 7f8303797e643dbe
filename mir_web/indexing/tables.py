"""An analysis's rules counted by MeSH structure, as one account may see them."""

from typing import Any

from django.core.exceptions import PermissionDenied
from django.db.models import BooleanField, Count, ExpressionWrapper, F, Q

from mir_web.analyses.viewer import Viewer
from mir_web.home import current_vocabulary
from mir_web.indexing.shares import has_see_also, share_table


def tables_of(viewer: Viewer) -> dict[str, Any]:
    """Whether a rule is exact is one of its figures, so those withheld from a reviewer are not counted."""
    if viewer.blind:
        raise PermissionDenied("This analysis is blinded, and MeSH's structure would give its verdicts away.")
    exact = ExpressionWrapper(Q(count=F("antecedent_count")), BooleanField())
    rules = viewer.with_figures(viewer.rules).order_by().annotate(exact=exact)
    counts = rules.values_list("exact", "kinship").annotate(Count("number"))
    return {
        "collection": viewer.analysis.summary.get("collection"),
        "results": share_table({(is_exact, kinship): count for is_exact, kinship, count in counts}),
        "has_see_also": has_see_also(current_vocabulary()),
    }
