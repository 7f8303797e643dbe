"""The `pubmed` source."""

import math
import random
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from itertools import chain
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from literature.citations import Citation
from literature.hierarchy import hierarchy_of
from literature.mentions import Mentions, offsets_of
from literature.pubmed import stored
from literature.pubmed.answers import FETCH_BATCH, IN_FLIGHT, Answers
from literature.pubmed.client import MAX_REACHABLE, Hits, Sort
from literature.pubmed.queries import Group, Search, concept_phrases, without
from literature.pubmed.sharing import Shelf
from literature.sources import CITED_PER_EDGE, Joint, Query, SourceUnavailableError
from literature.tagging import tag_citations, tagging_fingerprint
from ontology.vocabulary import Vocabulary

# The citations read for each concept, best match first.
SAMPLE = 1_000
# One citation of the survey stands for about 1,300 of PubMed's, fewer than most headings have.
SURVEY = 30_000
SURVEY_BATCH = 500
SURVEY_SEED = 1


class PubmedSource:
    name = "pubmed"
    has_text = True
    metered = True

    def __init__(self, answers: Answers, vocabulary: Vocabulary, before: int | None = None) -> None:
        self._answers = answers
        self._client = answers.client
        self._vocabulary = vocabulary
        self._tagging = tagging_fingerprint(vocabulary)
        self._before = before
        self._phrases: dict[str, Group] = {}

    @cached_property
    def size(self) -> int:
        if self._before is None:
            return self._everything().count
        return self._search(Search(before=self._before), 0).count

    def before(self, year: int) -> Self:
        return type(self)(self._answers, self._vocabulary, min(year, self._before or year))

    def counts(self, concepts: Sequence[str]) -> list[int]:
        hits = self._concept_hits(concepts)
        return [hits[concept].count for concept in concepts]

    def joints(self, queries: Sequence[Query]) -> list[Joint]:
        found = self._query_hits(queries, CITED_PER_EDGE)
        return [Joint(hits.count, tuple(map(str, hits.pmids[:CITED_PER_EDGE]))) for hits in found]

    def count(self, search: Search) -> int:
        """The hits of a search just as it is written."""
        return self._search(search, 0).count

    def read_ahead(self, concepts: Sequence[str]) -> None:
        self._samples(concepts)

    def mentions(self, concept: str) -> Mentions:
        [value] = self._samples([concept]).values()
        found = stored.Profile.unpack(value).before(self._before)
        # PubMed also finds "insulin-dependent diabetes" inside "non-insulin-dependent diabetes".
        return found.take(found.rows_with(hierarchy_of(self._vocabulary).subtree(concept)))

    def survey(self) -> Mentions:
        return self._survey

    def frequencies(self) -> NDArray[np.float64]:
        tally = self._survey.tally(len(self._vocabulary.ids)).astype(np.float64)
        return tally * (self.size / max(len(self._survey), 1))

    def abstracts(self, query: Query, limit: int) -> list[Citation]:
        [hits] = self._query_hits([query], limit)
        return self._as_evidence(self._answers.citations(hits.pmids[:limit]))

    def citations(self, ids: Sequence[str]) -> list[Citation]:
        pmids = [int(each) for each in ids if each.isdecimal() and len(each) < 10]
        return self._as_evidence(self._answers.citations(pmids))

    def remember(self, key: str, compute: Callable[[], dict[str, Any]]) -> dict[str, Any]:
        full_key = stored.key_of(self._tagging, self._before, key)
        value = self._answers.once(Shelf.CALIBRATION, full_key, lambda: stored.pack(compute()))
        return dict(stored.unpack(value))

    def _as_evidence(self, citations: Sequence[Citation]) -> list[Citation]:
        """PubMed's date filter also passes a paper that only its electronic date puts in range."""
        kept = [citation for citation in citations if not citation.retracted]
        return [c for c in kept if self._before is None or (c.year or stored.UNDATED) < self._before]

    def _search(self, search: Search, limit: int, sort: Sort = "relevance") -> Hits:
        key = _search_key(search, limit)
        return self._answers.searches({key: partial(self._client.search, search, limit, sort=sort)})[key]

    def _everything(self) -> Hits:
        return self._search(Search(), MAX_REACHABLE, sort="newest")

    def _phrases_of(self, concept: str) -> Group:
        if concept not in self._phrases:
            self._phrases[concept] = concept_phrases(self._vocabulary, concept)
        return self._phrases[concept]

    def _concept_hits(self, concepts: Sequence[str]) -> dict[str, Hits]:
        """One search gives a concept's count and its sample."""
        searches = {concept: Search((self._phrases_of(concept),), self._before) for concept in concepts}
        keys = {concept: _search_key(search, SAMPLE) for concept, search in searches.items()}
        found = self._answers.searches(
            {
                keys[concept]: partial(self._client.search, search, SAMPLE)
                for concept, search in searches.items()
            }
        )
        return {concept: found[key] for concept, key in keys.items()}

    def _samples(self, concepts: Sequence[str]) -> dict[str, bytes]:
        """The concepts' packed profiles. Their citations are fetched together, which fills each request."""
        hits = self._concept_hits(concepts).values()
        samples = {stored.key_of(self._tagging, each.pmids): each.pmids for each in hits}

        def read(keys: list[str]) -> Iterator[tuple[str, bytes]]:
            pmids = list(dict.fromkeys(chain.from_iterable(samples[key] for key in keys)))
            together = self._profile(pmids)
            return ((key, together.only(samples[key]).pack()) for key in keys)

        return self._answers.shared(Shelf.PROFILE, samples, read)

    def _query_hits(self, queries: Sequence[Query], limit: int) -> list[Hits]:
        singles = self._concept_hits(sorted({c for query in queries for group in query for c in group}))
        asks = {}
        plans: list[Hits | str] = []
        for query in queries:
            groups = sorted({tuple(sorted({c for c in group if singles[c].count})) for group in query})
            if not groups or not all(groups):
                plans.append(Hits(0))
            elif len(groups) == len(groups[0]) == 1 and limit <= SAMPLE:
                plans.append(singles[groups[0][0]])
            else:
                known = [
                    [without(self._phrases_of(c), singles[c].unknown) for c in group] for group in groups
                ]
                search = Search(tuple(tuple(dict.fromkeys(chain(*each))) for each in known), self._before)
                ceiling = min(sum(singles[concept].count for concept in group) for group in groups)
                key = _search_key(search, limit)
                asks[key] = partial(self._search_under, search, limit, ceiling)
                plans.append(key)
        found = self._answers.searches(asks)
        return [found[plan] if isinstance(plan, str) else plan for plan in plans]

    def _search_under(self, search: Search, limit: int, ceiling: int) -> Hits:
        """A joint count above a single count is a fault, unless PubMed grew since that was cached."""
        hits = self._client.search(search, limit)
        if hits.count <= ceiling:
            return hits
        today = min(self._client.search(search.only(group), 0).count for group in search.groups)
        return self._client.search(search, limit, at_most=today)

    @cached_property
    def _survey(self) -> Mentions:
        key = stored.key_of(self._tagging, "survey", SURVEY, SURVEY_SEED)
        value = self._answers.once(Shelf.CALIBRATION, key, lambda: self._draw_survey().pack())
        return stored.Profile.unpack(value).before(self._before)

    def _draw_survey(self) -> stored.Profile:
        """PMIDs drawn at random, since no order of a search is free of topic or period."""
        everything = self._everything()
        if everything.count == len(everything.pmids):
            return self._profile(everything.pmids, SURVEY_BATCH)
        newest = max(everything.pmids)
        # Some numbers were never used, so a request asks for more than it expects back.
        batch = min(math.ceil(SURVEY_BATCH * newest / everything.count), MAX_REACHABLE)
        drawn = random.Random(SURVEY_SEED).sample(
            range(1, newest + 1), min(newest, batch * SURVEY // SURVEY_BATCH)
        )
        profile = self._profile(drawn, batch)
        if not len(profile.mentions):
            raise SourceUnavailableError("PubMed is not available: it returned no citations.")
        return profile

    def _profile(self, pmids: Sequence[int], batch: int = FETCH_BATCH) -> stored.Profile:
        """Reads a few batches at a time, so that their text is never all in memory."""
        parts: list[Mentions] = []
        years: list[int] = []
        step = batch * 2 * IN_FLIGHT
        for start in range(0, max(len(pmids), 1), step):
            fetched = self._answers.citations(pmids[start : start + step], batch)
            citations = [citation for citation in fetched if not citation.retracted]
            parts.append(tag_citations(citations, self._vocabulary))
            years.extend(citation.year or stored.UNDATED for citation in citations)
        mentions = Mentions(
            [each for part in parts for each in part.ids],
            offsets_of(np.concatenate([np.diff(part.offsets) for part in parts])),
            np.concatenate([part.concepts for part in parts]),
        )
        return stored.Profile(mentions, np.array(years, np.int16))


def _search_key(search: Search, limit: int) -> str:
    return stored.key_of(search.parameters(), limit)
