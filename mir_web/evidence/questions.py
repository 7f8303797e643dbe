"""A question put to the literature, and how it is answered."""

from dataclasses import asdict, dataclass
from typing import Any

from literature.options import JudgingOptions
from mir_web.evidence.sources import open_source
from mir_web.home import current_vocabulary

PARTNERS = 25
MAX_PARTNERS = 200


@dataclass(frozen=True, slots=True, kw_only=True)
class Question:
    """With `c`, why the two concepts are related. Without, which concepts may be related to `a`."""

    source: str
    a: str
    c: str | None = None
    method: str = "calibrated"
    ranking: str = "enrichment"
    before: int | None = None
    hide_direct: bool = False
    among: str | None = None
    limit: int = PARTNERS

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    def answer(self) -> dict[str, Any]:
        from literature.discovery import discover, explain

        source, vocabulary = open_source(self.source), current_vocabulary()
        options = JudgingOptions(method=self.method, before=self.before, hide_direct=self.hide_direct)
        if self.c:
            return explain(source, vocabulary, self.a, self.c, options, ranking=self.ranking)
        partners = discover(
            source, vocabulary, self.a, options, ranking=self.ranking, among=self.among, limit=self.limit
        )
        return {"results": partners}
