"""Everything that changes reviews. Pages and the API check access, and call these."""

from django.contrib.auth.models import User
from django.db import transaction

from mir_web.analyses.models import Rule
from mir_web.reviews.models import Review, ReviewQuerySet, State
from ontology.errors import MirError


class FinalReviewError(MirError):
    def __init__(self) -> None:
        super().__init__("You have seen the other verdicts on this rule, so your blinded answer is final.")


class StaleReviewError(MirError):
    def __init__(self) -> None:
        super().__init__("This answer has already been replaced or undone.")


@transaction.atomic
def record_review(*, rule: Rule, reviewer: User, answer: str, comment: str = "", blind: bool) -> Review:
    """It replaces the reviewer's earlier answer on this rule, which stays in the history."""
    earlier = _locked_reviews(rule.pk, reviewer.pk).current()
    if _is_final(earlier):
        raise FinalReviewError
    earlier.update(state=State.REPLACED)
    return Review.objects.create(
        analysis_id=rule.analysis_id,
        rule=rule,
        reviewer=reviewer,
        answer=answer,
        comment=comment,
        blind=blind,
    )


@transaction.atomic
def undo_review(*, review: Review) -> None:
    """The answer that it replaced, if any, stands again."""
    reviews = _locked_reviews(review.rule_id, review.reviewer_id)
    if _is_final(reviews.current()):
        raise FinalReviewError
    if not reviews.current().filter(pk=review.pk).update(state=State.UNDONE):
        raise StaleReviewError
    if replaced := reviews.filter(state=State.REPLACED).order_by("pk").last():
        reviews.filter(pk=replaced.pk).update(state=State.CURRENT)
    review.refresh_from_db()


@transaction.atomic
def reveal_verdicts(*, review: Review) -> None:
    """Lift the blinding of one rule for its reviewer. Their answer is then final, so it stays independent."""
    current = _locked_reviews(review.rule_id, review.reviewer_id).current()
    if not current.filter(pk=review.pk).update(revealed=True):
        raise StaleReviewError
    review.refresh_from_db()


def _locked_reviews(rule_id: int, reviewer_id: int) -> ReviewQuerySet:
    """Locking the rule makes a double click wait its turn."""
    Rule.objects.select_for_update(no_key=True).only("pk").get(pk=rule_id)
    return Review.objects.filter(rule=rule_id, reviewer=reviewer_id)


def _is_final(current: ReviewQuerySet) -> bool:
    return current.filter(revealed=True, analysis__blinded=True).exists()
