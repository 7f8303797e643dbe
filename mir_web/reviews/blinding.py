"""Which reviews an account may see, and when a blinded reviewer may see a verdict after all."""

from django.contrib.auth.models import User
from django.db.models import Q
from django.shortcuts import get_object_or_404

from miner.privacy import MIN_PATIENTS
from mir_web.analyses.models import Rule
from mir_web.analyses.viewer import Viewer
from mir_web.reviews.models import Review, ReviewQuerySet


def viewer_of_rule(user: User, rule_id: int) -> tuple[Viewer, Rule]:
    """As `Viewer.of_rule`, but not blind to a rule whose verdict the reviewer has had revealed."""
    viewer, rule = Viewer.of_rule(user, rule_id)
    if viewer.blind and rule.reviews.filter(reviewer=user, revealed=True).exists():
        return viewer.unblinded(), rule
    return viewer, rule


def reviews_shown(viewer: Viewer, user: User) -> ReviewQuerySet:
    """Newest first, with their history."""
    reviews = Review.objects.filter(analysis=viewer.analysis)
    if viewer.blind:
        revealed = reviews.filter(reviewer=user, revealed=True).values("rule")
        reviews = reviews.filter(Q(reviewer=user) | Q(rule__in=revealed))
    if viewer.masked:
        reviews = reviews.filter(rule__patients__gte=MIN_PATIENTS)
    return reviews.select_related("reviewer").order_by("-pk")


def own_review(user: User, review_id: int) -> Review:
    """Raises Http404 for another's review, or one of a cohort that is no longer shared."""
    review = get_object_or_404(Review, pk=review_id, reviewer=user)
    Viewer.of_rule(user, review.rule_id)
    return review
