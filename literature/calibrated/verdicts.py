"""The verdict table. A rule is as strong as its weakest link, and the first row that matches wins."""

from collections.abc import Sequence

from literature.claims import Evidence, Judgement, Reason, Verdict

# Weakest first.
_ORDER = (
    Reason.NO_LINK,
    Reason.UNLINKED,
    Reason.THIN_LITERATURE,
    Reason.BRIDGE,
    Reason.LITERATURE,
    Reason.VOCABULARY,
    Reason.CODING,
)
_OBVIOUS = _ORDER[-3:]
_FAILED_CHECKS = {
    "confounded": "The association fades once age, sex and the number of diagnoses are allowed for.",
    "chance": "Among so many rules searched, an association this weak could be chance.",
}
_VOUCHED_FOR = ("holds", "adds_nothing")


def strength(status: Reason, score: float) -> tuple[int, float]:
    return _ORDER.index(status), score


def decide(links: Sequence[Evidence], data_check: str | None) -> Judgement:
    weakest = min(links, key=lambda link: strength(link.status, link.score))
    verdict, reason, why = Verdict.UNDETERMINED, weakest.status, weakest.why
    if reason in _OBVIOUS:
        verdict = Verdict.OBVIOUS
    elif data_check in _FAILED_CHECKS:
        verdict, reason, why = Verdict.SPURIOUS, Reason(data_check), _FAILED_CHECKS[data_check]
    elif reason is Reason.NO_LINK and data_check in _VOUCHED_FOR:
        reason, why = Reason.UNEXPLAINED, f"The rule holds in the records, yet {why}"
    elif reason is Reason.NO_LINK:
        verdict = Verdict.SPURIOUS
    elif reason is Reason.BRIDGE:
        verdict = Verdict.PROBABLE
    return Judgement(verdict, reason, why, weakest.score, tuple(links))
