"""Literature-based discovery with no cohort: why two concepts are related, and what else might be."""

from collections.abc import Callable, Sequence
from typing import Any

from literature.calibrated.judge import CalibratedJudge
from literature.calibrated.partners import find_partners
from literature.calibrated.profiles import Reader
from literature.claims import Claim, End, Judge
from literature.judging import make_judge, within_years
from literature.options import PARTNER_KINDS, RANKINGS, InvalidJudgingOptionError, JudgingOptions
from literature.pairs import find_concept, require_concept
from literature.sources import Source
from ontology.vocabulary import Vocabulary

_DEFAULTS = JudgingOptions()
# Pairs judged between two reports of progress.
_BATCH = 20


def judge_pairs(
    source: Source,
    vocabulary: Vocabulary,
    pairs: Sequence[tuple[str, str]],
    options: JudgingOptions = _DEFAULTS,
    *,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> list[dict[str, Any]]:
    """One record per pair of ids or names, in order. A name that MeSH lacks is judged as unlinked."""
    return _records(make_judge(source, vocabulary, options), vocabulary, pairs, progress)


def explain(
    source: Source,
    vocabulary: Vocabulary,
    a: str,
    c: str,
    options: JudgingOptions = _DEFAULTS,
    *,
    ranking: str = RANKINGS[0],
) -> dict[str, Any]:
    """One pair in full. `ranking` orders the bridges of `calibrated`, and never changes a verdict."""
    _check("ranking", ranking, RANKINGS)
    pair = require_concept(vocabulary, a), require_concept(vocabulary, c)
    judge: Judge
    if options.method == "calibrated":
        judge = CalibratedJudge(within_years(source, options), vocabulary, options, ranking)
    else:
        judge = make_judge(source, vocabulary, options)
    return _records(judge, vocabulary, [pair], lambda done, total: None, graphs=True)[0]


def discover(
    source: Source,
    vocabulary: Vocabulary,
    a: str,
    options: JudgingOptions = _DEFAULTS,
    *,
    ranking: str = RANKINGS[0],
    among: str | None = None,
    limit: int = 25,
) -> list[dict[str, Any]]:
    """The concepts best bridged to `a` that are not cited with it. Of `options`, only `before` counts."""
    _check("ranking", ranking, RANKINGS)
    if among:
        _check("among", among, list(PARTNER_KINDS))
    start = require_concept(vocabulary, a)
    reader = Reader(within_years(source, options), vocabulary)
    return [
        {
            "a": start,
            "c": partner.concept,
            "a_name": vocabulary.name(start),
            "c_name": vocabulary.name(partner.concept),
            "rank": rank,
            "score": round(partner.score, 4),
            "count": partner.count,
            "types": list(vocabulary.semantic_types(partner.concept)),
            "bridges": [{"id": bridge, "name": vocabulary.name(bridge)} for bridge in partner.bridges],
        }
        for rank, partner in enumerate(
            find_partners(reader, start, ranking, PARTNER_KINDS[among] if among else (), limit), start=1
        )
    ]


def _check(flag: str, value: str, choices: Sequence[str]) -> None:
    if value not in choices:
        raise InvalidJudgingOptionError(f"--{flag} must be one of {', '.join(choices)}.")


def _records(
    judge: Judge,
    vocabulary: Vocabulary,
    pairs: Sequence[tuple[str, str]],
    progress: Callable[[int, int], None],
    *,
    graphs: bool = False,
) -> list[dict[str, Any]]:
    concepts = {text: find_concept(vocabulary, text) for pair in pairs for text in pair}
    ends = {text: End((concept,) if concept else ()) for text, concept in concepts.items()}
    names = {text: vocabulary.name(concept) for text, concept in concepts.items() if concept}
    claims = [Claim((ends[a],), (ends[c],)) for a, c in pairs]
    calibration = judge.calibrate(claims)
    records = []
    for start in range(0, len(claims), _BATCH):
        progress(start, len(claims))
        judgements = judge.judge(claims[start : start + _BATCH], calibration)
        for (a, c), judgement in zip(pairs[start : start + _BATCH], judgements, strict=True):
            [evidence] = judgement.evidence
            record: dict[str, Any] = {
                "a": concepts[a] or a,
                "c": concepts[c] or c,
                "a_name": names.get(a),
                "c_name": names.get(c),
                "verdict": judgement.verdict.value,
                "reason": judgement.reason.value,
                "score": judgement.score,
                "why": judgement.why,
                "bridges": [{"id": bridge.id, "name": bridge.name} for bridge in evidence.bridges],
            }
            records.append(record | {"graph": evidence.graph.to_dict()} if graphs else record)
    return records
