"""A question put to the literature, and how it is answered."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any, Self

from literature.options import METHODS, RANKINGS, JudgingOptions
from mir_web.evidence.sources import choose_source, open_source
from mir_web.home import current_vocabulary

PARTNERS = 25
MAX_PARTNERS = 200


@dataclass(frozen=True, slots=True, kw_only=True)
class Question:
    """With `c`, why the two concepts are related. Without, which concepts may be related to `a`."""

    source: str
    a: str
    c: str | None = None
    method: str = METHODS[0]
    ranking: str = RANKINGS[0]
    before: int | None = None
    hide_direct: bool = False
    among: str | None = None
    top: int = PARTNERS

    @classmethod
    def from_dict(cls, values: Mapping[str, Any]) -> Self:
        """What is absent or empty takes its default. A source or year that cannot be used is refused."""
        given = {name: value for name, value in values.items() if value not in (None, "")}
        JudgingOptions.from_dict(given)
        return cls(source=choose_source(given.pop("source", None)), **given)

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    def answer(self) -> dict[str, Any]:
        from literature.discovery import discover, explain

        source, vocabulary = open_source(self.source), current_vocabulary()
        options = JudgingOptions.from_dict(self.to_dict())
        size = {"source_size": source.size}
        if self.c:
            return explain(source, vocabulary, self.a, self.c, options, ranking=self.ranking) | size
        partners = discover(
            source, vocabulary, self.a, options, ranking=self.ranking, among=self.among, limit=self.top
        )
        return {"results": partners} | size
