"""Which conditions a clinical note says that the patient has or had.

Cue phrases govern the mentions after or before them, up to the end of the sentence or a turn in it, as in
ConText (Harkema, Dowling, Thornblade and Chapman 2009). A section's heading governs the whole section.
"""

import re
from bisect import bisect_right
from enum import StrEnum
from functools import cache, lru_cache
from typing import NamedTuple

from ontology import wording
from ontology.tagger import Mention, Tagger
from ontology.vocabulary import Vocabulary


class Status(StrEnum):
    AFFIRMED = "affirmed"
    NEGATED = "negated"
    FAMILY = "family"
    HYPOTHETICAL = "hypothetical"


class Finding(NamedTuple):
    mention: Mention
    status: Status


# A cue reaches this many characters either way, which holds a long list of denied symptoms.
_REACH = 400
_ANIMAL_DISEASES = "C22"

# A heading is a few words before a colon: in capitals anywhere, or else at the start of a sentence.
_HEADING = re.compile(
    r"\b([A-Z][A-Z/&]*(?: [A-Z/&]+){0,5}|(?:^|(?<=[.\n,])) ?[A-Z][\w/]*(?: [\w/]+){0,3}) ?:"
)
_FAMILY_SECTION = re.compile(r"family (?:medical )?(?:history|hx)$|^ ?(?:fh|fhx|fmh|family)$", re.IGNORECASE)
_HYPOTHETICAL_SECTION = re.compile(r"differential|\brisks?$|side effects|precautions|allerg", re.IGNORECASE)
_RELATIVE_HEADING = re.compile(
    r" ?(?:mother|father|parents|siblings?|brother|sister|children)$", re.IGNORECASE
)
_SENTENCE_END = re.compile(
    r"(?<!\bDr)(?<!\bvs)(?<!\bMr)(?<!\bMs)(?<!\bMrs)(?<!p\.r\.n)[.!?](?!\d|\w\.)|\n(?![ \t]*[a-z])"
)
_NOTHING_FOLLOWS = re.compile(
    r"[\s,]*[:=?-][\s,]*(?:no|none|negative|absent|denie[sd]|never)\s*(?:[.,;\n]|$)", re.I
)
# "Negative" denies only at the start of a clause: gram negative sepsis is sepsis.
_TERSE_DENIAL = re.compile(r"(?:\bnon[- ]|(?:^|[,:])\s*negative )$", re.IGNORECASE)


def affirmed_conditions(tagger: Tagger, text: str) -> set[str]:
    """The conditions that the note gives the patient, now or in the past."""
    affirmed = {mention.concept for mention, status in findings(tagger, text) if status is Status.AFFIRMED}
    general = _listed(tagger.vocabulary, "general")
    return affirmed - {above for each in affirmed for above in tagger.vocabulary.ancestors(each) & general}


def findings(tagger: Tagger, text: str) -> list[Finding]:
    """Every mention of a condition, with what the note makes of it."""
    conditions = _conditions(tagger.vocabulary)
    mentions = [mention for mention in tagger.mentions(text) if mention.concept in conditions]
    if not mentions:
        return []
    headings = list(_HEADING.finditer(text))
    sections = _sections(headings)
    starts = [heading.start() for heading in headings]
    breaks = sorted([0, *starts, *(end.end() for end in _SENTENCE_END.finditer(text)), len(text)])
    # Cue words inside a condition's name, as in "migraine without aura", are no cues.
    masked = _masked(text, mentions)
    found = []
    for mention in mentions:
        section = bisect_right(starts, mention.start) - 1
        if (
            section >= 0
            and mention.start < headings[section].end()
            and text[mention.start : mention.end].isupper()
        ):
            continue  # ALLERGIES: and COMPLICATIONS: are questions, not findings.
        first = max(breaks[bisect_right(breaks, mention.start) - 1], mention.start - _REACH)
        last = min(breaks[bisect_right(breaks, mention.end - 1)], mention.end + _REACH)
        harmless = _harmless_uses(tagger.vocabulary).get(mention.concept)
        if harmless and harmless.search(f"{text[first : mention.start]}@{text[mention.end : last]}"):
            continue
        status = _status(masked[first : mention.start], masked[mention.end : last])
        found.append(
            Finding(mention, sections[section] if section >= 0 and status is Status.AFFIRMED else status)
        )
    return found


def _sections(headings: list[re.Match[str]]) -> list[Status]:
    statuses = []
    for heading in headings:
        if _FAMILY_SECTION.search(heading[1]) or _RELATIVE_HEADING.match(heading[1]):
            statuses.append(Status.FAMILY)
        else:
            statuses.append(
                Status.HYPOTHETICAL if _HYPOTHETICAL_SECTION.search(heading[1]) else Status.AFFIRMED
            )
    return statuses


def _masked(text: str, mentions: list[Mention]) -> str:
    pieces, done = [], 0
    for _, start, end in mentions:
        pieces += [text[done:start], "#" * (end - start)]
        done = end
    return "".join([*pieces, text[done:]]).replace("’", "'")


def _status(before: str, after: str) -> Status:
    if _TERSE_DENIAL.search(before, max(len(before) - 16, 0)) or _NOTHING_FOLLOWS.match(after):
        return Status.NEGATED
    status = _status_from_before(before)
    return _status_from_after(after) if status is Status.AFFIRMED else status


def _status_from_before(before: str) -> Status:
    before = before.replace("(-)", " no ").replace("(+)", " positive for ")
    status = Status.AFFIRMED
    for cue in _cues("cues_before").finditer(before):
        role = cue.lastgroup
        if role == "patient":
            # "If the patient has" is still a supposition.
            status = (
                status if before[: cue.start()].lower().endswith(("if ", "whether ")) else Status.AFFIRMED
            )
        elif role == "turn" and status is not Status.FAMILY:
            status = Status.AFFIRMED
        elif role == "adjacent":
            status = Status.NEGATED if _is_adjacent(before[cue.end() :]) else status
        elif role == "doubt":
            status = Status.HYPOTHETICAL if _is_adjacent(before[cue.end() :]) else status
        elif role in ("negated", "family", "hypothetical") and status is not Status.FAMILY:
            status = Status(role)
    return status


def _status_from_after(after: str) -> Status:
    cue = _cues("cues_after").search(after)
    if not cue or cue.lastgroup == "turn":
        return Status.AFFIRMED
    between = after[: cue.start()]
    if cue.lastgroup == "adjacent":
        return Status.AFFIRMED if between.strip(" -") else Status.HYPOTHETICAL
    # The cue's subject is the mention, or a list that the mention is in.
    if re.fullmatch(r"(?:[\s#,/-]|\b(?:and|or|is|are|was|were|has|have|been|also|all|both)\b)*", between):
        return Status(cue.lastgroup or "")
    return Status.AFFIRMED


def _is_adjacent(between: str) -> bool:
    """No more than three words stand between, with no pause but those of a list."""
    return len(re.findall(r"[a-zA-Z]+", between)) <= 3 and not re.search(
        r"[a-zA-Z] ?[,;]|#.* (?:with|in) ", between
    )


@cache
def _cues(name: str) -> re.Pattern[str]:
    """One pattern for a list of cues, with a group for each role. The list's order is the order of trial."""
    roles: dict[str, list[str]] = {}
    for role, cues in wording.entries(name):
        roles.setdefault(role, []).extend(cues)
    groups = (f"(?P<{role}>{'|'.join(sorted(cues, key=len, reverse=True))})" for role, cues in roles.items())
    return re.compile(rf"(?:\b|(?=[;,]))(?:{'|'.join(groups)})(?!\w)".replace(" ", r"\s+"), re.IGNORECASE)


@lru_cache(maxsize=6)
def _listed(vocabulary: Vocabulary, name: str) -> frozenset[str]:
    return frozenset(filter(None, map(vocabulary.find, wording.phrases(name))))


@lru_cache(maxsize=2)
def _harmless_uses(vocabulary: Vocabulary) -> dict[str | None, re.Pattern[str]]:
    """Surgeons make a pneumoperitoneum, and a defibrillator gives a shock."""
    return {
        vocabulary.find(heading): re.compile("|".join(uses), re.IGNORECASE)
        for heading, uses in wording.entries("harmless")
    }


@lru_cache(maxsize=2)
def _conditions(vocabulary: Vocabulary) -> frozenset[str]:
    """The conditions that say something about a person."""
    vague = _listed(vocabulary, "vague") | _listed(vocabulary, "not_findings")
    return frozenset(
        concept
        for concept in vocabulary.ids
        if vocabulary.is_condition(concept)
        and concept not in vague
        and not all(number.startswith(_ANIMAL_DISEASES) for number in vocabulary.tree_numbers(concept))
    )
