"""The three-way procedure: obvious by expected support, else probable if the two sides' lists meet."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import median
from typing import Any

from literature.claims import Bridge, Claim, End, Evidence, Judgement, Reason, Records, Verdict
from literature.graphs import BRIDGES_DRAWN, BRIDGES_LISTED, Edge, Graph, Node, Role
from literature.options import JudgingOptions
from literature.sentences import citations, listed
from literature.sources import Joint, Query, Source
from literature.thesis.dictionary import Dictionary
from literature.thesis.lists import Lister, TopList, word_id
from ontology.errors import MirError
from ontology.vocabulary import Vocabulary

# The median expected support in Fodeh (2006), used when there is only one claim to take a median of.
THESIS_THRESHOLD = 13
_VERDICTS = {
    Reason.LITERATURE: Verdict.OBVIOUS,
    Reason.BRIDGE: Verdict.PROBABLE,
    Reason.NO_LINK: Verdict.SPURIOUS,
}


class SourceWithoutTextError(MirError):
    """The method reads abstracts, and the source has none."""


@dataclass(frozen=True)
class Search:
    """How far one side has got: its own list, then the list of the term it expanded."""

    node: Node
    first: TopList
    expanded: int | None = None
    second: TopList | None = None

    def offers(self) -> dict[str, tuple[float, int]]:
        return (self.second.offers if self.second else {}) | self.first.offers


class ThesisJudge:
    def __init__(
        self, source: Source, vocabulary: Vocabulary, options: JudgingOptions, records: Records | None
    ) -> None:
        if not source.has_text:
            raise SourceWithoutTextError(
                f"The `{options.method}` method reads abstracts, and the `{source.name}` source has none. "
                "Use `calibrated`, or another source."
            )
        self._source, self._vocabulary, self._options, self._records = source, vocabulary, options, records
        labels = records.labels if records else {}
        own = records is not None and options.cohort_dictionary
        self._dictionary = Dictionary(vocabulary, labels, own=own, stemming=options.stemming)
        self._lister = Lister(source, vocabulary, self._dictionary, options)

    def calibrate(self, claims: Sequence[Claim]) -> dict[str, Any]:
        threshold: float | None = self._options.obvious_support
        if threshold is None:
            supports = [joint.count for joint in self._supports(claims) if joint]
            threshold = max(median(supports), 1) if len(supports) > 1 else THESIS_THRESHOLD
        return {"method": self._options.method, "obvious_support": threshold}

    def judge(self, claims: Sequence[Claim], calibration: Mapping[str, Any]) -> list[Judgement]:
        found = (
            self._evidence(claim, joint, calibration["obvious_support"])
            for claim, joint in zip(claims, self._supports(claims), strict=True)
        )
        return [
            Judgement(_VERDICTS[each.status], each.status, each.why, each.score, (each,)) for each in found
        ]

    def _supports(self, claims: Sequence[Claim]) -> list[Joint | None]:
        """Each claim's expected support; None where an item has no concept to ask for."""
        queries = [_query(claim.antecedent + claim.consequent) for claim in claims]
        asked = list({query: None for query in queries if all(query)})
        joints = [Joint(0)] * len(asked) if self._options.hide_direct else self._source.joints(asked)
        answers = dict(zip(asked, joints, strict=True))
        return [answers.get(query) for query in queries]

    def _evidence(self, claim: Claim, joint: Joint | None, threshold: float) -> Evidence:
        a, c = self._side(claim.antecedent, "antecedent", 0), self._side(claim.consequent, "consequent", 2)
        key = claim.digest()
        if joint is None:
            why = "An item is linked to no MeSH concept, so there are no abstracts in which to find a link."
            return Evidence(key, Reason.NO_LINK, why, 0.0, Graph((a, c), (Edge(a.id, c.id, "none"),)))
        obvious = joint.count >= threshold
        direct = Edge(a.id, c.id, "direct" if obvious else "none", joint.count, citations=joint.citations)
        if obvious:
            why = f"The items appear together in {citations(joint.count)}; {threshold:g} make a rule obvious."
            return Evidence(key, Reason.LITERATURE, why, joint.count, Graph((a, c), (direct,)))
        left, right, met = self._search(claim, a, c)
        if not met:
            why = f"The most frequent terms of {a.name} and of {c.name} do not meet."
            return Evidence(key, Reason.NO_LINK, why, joint.count, Graph((a, c), (direct,)))
        bridges = tuple(Bridge(offer, self._name(offer)) for offer, _ in met[:BRIDGES_LISTED])
        names = listed([bridge.name for bridge in bridges[:3]])
        level = ", one level further," if left.second or right.second else ""
        why = f"The most frequent terms of {a.name} and of {c.name} meet{level} on {names}."
        graph = self._draw(claim, left, right, bridges[:BRIDGES_DRAWN], direct)
        return Evidence(key, Reason.BRIDGE, why, joint.count + round(met[0][1], 4), graph, bridges)

    def _search(self, claim: Claim, a: Node, c: Node) -> tuple[Search, Search, list[tuple[str, float]]]:
        antecedent, consequent = _query(claim.antecedent), _query(claim.consequent)
        ends = {concept for group in antecedent + consequent for concept in group}
        left = Search(a, self._lister.of_side(antecedent, consequent))
        right = Search(c, self._lister.of_side(consequent, antecedent))
        met = _meet(left, right, ends)
        if not met and self._options.levels > 1:
            left = self._expand(left, claim.antecedent, claim.consequent)
            right = self._expand(right, claim.consequent, claim.antecedent)
            met = _meet(left, right, ends)
        return left, right, met

    def _expand(self, search: Search, side: tuple[End, ...], other: tuple[End, ...]) -> Search:
        """Follows the term B with the highest lambda * literature(A, B) + (1 - lambda) * records(B, C)."""
        literature = {
            term: count
            for term, count in search.first.frequencies.items()
            if term in self._dictionary.headings
        }
        if not literature:
            return search
        weight = self._options.literature_weight if self._records else 1.0
        records = {term: self._record_support(term, other) for term in literature}
        most_cited, most_recorded = max(literature.values()), max(*records.values(), 1)
        best = max(
            literature,
            key=lambda term: (
                weight * literature[term] / most_cited + (1 - weight) * records[term] / most_recorded
            ),
        )
        return Search(
            search.node, search.first, best, self._lister.of_term(best, _query(side), _query(other))
        )

    def _record_support(self, term: int, other: tuple[End, ...]) -> int:
        keys = {end.key for end in other}
        items = set(self._dictionary.items.get(term, ())) - keys
        return self._records.support(items, keys) if self._records and items else 0

    def _side(self, ends: tuple[End, ...], role: Role, level: int) -> Node:
        concepts = [concept for end in ends for concept in end.concepts]
        if len(ends) == len(concepts) == 1:
            types = tuple(self._vocabulary.semantic_types(concepts[0]))
            return Node(concepts[0], self._name(concepts[0]), role, level, types)
        names = (" or ".join(map(self._name, end.concepts)) or "an unlinked item" for end in ends)
        return Node(f"item:{role}", " with ".join(names), role, level)

    def _name(self, node: str) -> str:
        return node.removeprefix(word_id("")) if node.startswith(word_id("")) else self._vocabulary.name(node)

    def _draw(
        self, claim: Claim, left: Search, right: Search, bridges: Sequence[Bridge], direct: Edge
    ) -> Graph:
        nodes = {left.node.id: left.node}
        edges = {(direct.source, direct.target): direct}
        for bridge in bridges:
            types = (
                () if self._options.method == "terms" else tuple(self._vocabulary.semantic_types(bridge.id))
            )
            nodes[bridge.id] = Node(bridge.id, bridge.name, "bridge", 2, types)
            for search, ends, level in ((left, claim.antecedent, 1), (right, claim.consequent, 3)):
                for edge in self._path(search, ends, bridge.id):
                    edges[edge.source, edge.target] = edge
                    for step in (edge.source, edge.target):
                        if step not in nodes and step != search.node.id:
                            nodes[step] = Node(step, self._name(step), "bridge", level)
        return Graph.in_columns([*nodes.values(), right.node], edges.values())

    def _path(self, search: Search, ends: tuple[End, ...], offer: str) -> Iterator[Edge]:
        """An edge counts the abstracts read that hold the word which brought its far end."""
        start, top = search.node.id, search.first
        if offer not in top.offers:
            assert search.second and search.expanded is not None
            step = word_id(self._dictionary.words[search.expanded])
            yield Edge(
                start,
                step,
                "bridge",
                top.frequencies[search.expanded],
                citations=top.citations(search.expanded),
            )
            start, top = step, search.second
        _, term = top.offers[offer]
        relation, inward = self._relation(ends, offer) if top is search.first else (None, False)
        source, target = (offer, start) if inward else (start, offer)
        yield Edge(source, target, "bridge", top.frequencies[term], None, relation, top.citations(term))

    def _relation(self, ends: tuple[End, ...], heading: str) -> tuple[str | None, bool]:
        """The relation that admitted a heading under `umls`, and whether it points at the side."""
        if self._options.method == "umls":
            for concept in (concept for end in ends for concept in end.concepts):
                for inward, pair in ((False, (concept, heading)), (True, (heading, concept))):
                    if relations := self._vocabulary.relations(*pair):
                        return relations[0], inward
        return None, False


def _query(ends: tuple[End, ...]) -> Query:
    return tuple(sorted({tuple(sorted(end.concepts)) for end in ends}))


def _meet(left: Search, right: Search, ends: set[str]) -> list[tuple[str, float]]:
    """What both sides offer, by the lower of its two weights."""
    ours, theirs = left.offers(), right.offers()
    met = [(offer, min(ours[offer][0], theirs[offer][0])) for offer in ours.keys() & theirs.keys() - ends]
    return sorted(met, key=lambda meeting: (-meeting[1], meeting[0]))
