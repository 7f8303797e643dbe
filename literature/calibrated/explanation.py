"""Turns a finding into evidence: one plain sentence and a graph."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise

from literature.calibrated.enrichment import DIRECT_CITATIONS
from literature.calibrated.links import Direct, Finding
from literature.calibrated.profiles import WELL_STUDIED, Reader
from literature.claims import Bridge, Evidence, Reason
from literature.graphs import BRIDGES_DRAWN, BRIDGES_LISTED, Edge, EdgeKind, Graph, Node, Role
from literature.mentions import Mentions
from literature.sentences import citations, listed, times
from literature.sources import CITED_PER_EDGE, pair_query
from ontology.kinship import Kinship, shared_narrow_parent

_CHAINS_DRAWN = 2
# Anatomy, organisms, substances and treatments.
_AGENTS = ("A", "B", "D", "E")


class Explainer:
    def __init__(self, reader: Reader) -> None:
        self._reader, self._vocabulary = reader, reader.vocabulary
        self._name = reader.vocabulary.name
        self._bridge_edge = lru_cache(maxsize=1 << 16)(self._measure_edge)

    def explain(self, finding: Finding) -> Evidence:
        steps = [step for chain in finding.chains for step in (chain.first, chain.second)]
        concepts = list(dict.fromkeys(finding.bridges or steps))[:BRIDGES_LISTED]
        bridges = tuple(Bridge(concept, self._name(concept)) for concept in concepts)
        key = f"{finding.a}:{finding.c}"
        return Evidence(key, finding.status, self._why(finding), finding.score, self._graph(finding), bridges)

    def without_literature(self, a: str | None, c: str | None, status: Reason) -> Evidence:
        """For a link that coding forces, or one with an end that has no concept."""
        ends: list[tuple[str | None, Role]] = [(a, "antecedent"), (c, "consequent")]
        nodes = [
            self._node(concept, role, level, counted=False)
            if concept and (role == "antecedent" or a != c)
            else Node(f"item:{role}", self._name(concept) if concept else "Unlinked item", role, level)
            for level, (concept, role) in enumerate(ends)
        ]
        coded = status is Reason.CODING
        why = (
            "Coding practice makes these two codes appear together."
            if coded
            else "An item is linked to no MeSH concept, so the literature could not be asked about it."
        )
        graph = Graph(tuple(nodes), (Edge(nodes[0].id, nodes[1].id, "coding" if coded else "none"),))
        return Evidence(f"{status.value}:{a or ''}:{c or ''}", status, why, float(coded), graph)

    def _why(self, finding: Finding) -> str:
        a, c = self._name(finding.a), self._name(finding.c)
        if finding.kinship:
            return self._why_kin(finding)
        if finding.status is Reason.LITERATURE:
            return self._why_direct(finding)
        if finding.status is Reason.THIN_LITERATURE:
            thin = min(finding.a, finding.c, key=self._reader.count)
            count = citations(self._reader.count(thin))
            return f"{self._name(thin)} has {count}, and {WELL_STUDIED} are needed to judge a link to it."
        if finding.status is Reason.NO_LINK:
            return f"{a} and {c} {_shared(finding.direct)}, and are no better bridged than random conditions."
        if finding.bridges:
            names = listed([self._name(bridge) for bridge in finding.bridges[:3]])
            return f"{a} and {c} {_shared(finding.direct)}, but both are often cited with {names}."
        first, second = self._name(finding.chains[0].first), self._name(finding.chains[0].second)
        return f"{a} and {c} {_shared(finding.direct)}, but are joined through {first} and then {second}."

    def _why_kin(self, finding: Finding) -> str:
        a, c = self._name(finding.a), self._name(finding.c)
        if finding.kinship is Kinship.SAME:
            return f"Both items stand for {a}."
        if finding.kinship is Kinship.SEE_ALSO:
            return f"MeSH cross-refers {a} and {c}."
        if parent := self._shared_parent(finding):
            return f"MeSH lists both {a} and {c} under {self._name(parent)}."
        narrow, broad = (a, c) if finding.c in self._vocabulary.ancestors(finding.a) else (c, a)
        return f"MeSH lists {narrow} under {broad}."

    def _why_direct(self, finding: Finding) -> str:
        direct = finding.widened or finding.direct
        assert direct
        a, c = (
            self._name(end) if end == wide else f"{self._name(wide)} (which includes {self._name(end)})"
            for end, wide in ((finding.a, direct.a), (finding.c, direct.c))
        )
        count, ratio = citations(direct.overlap.count), times(direct.overlap.ratio)
        return f"{a} and {c} appear together in {count}, {ratio} times as often as chance would have it."

    def _shared_parent(self, finding: Finding) -> str | None:
        siblings = finding.kinship is Kinship.SIBLINGS
        return shared_narrow_parent(self._vocabulary, finding.a, finding.c) if siblings else None

    def _graph(self, finding: Finding) -> Graph:
        a, c = finding.a, finding.c
        first, last = self._node(a, "antecedent", 0), self._node(c, "consequent", 3)
        if a == c:
            twin = replace(last, id="item:consequent")
            return Graph.in_columns(
                [first, twin], [Edge(a, twin.id, "vocabulary" if finding.kinship else "none")]
            )
        nodes, edges = {a: first}, [self._between_ends(finding)]
        if parent := self._shared_parent(finding):
            nodes[parent] = self._node(parent, "parent", 1, counted=False)
            edges += [Edge(end, parent, "vocabulary", relation="isa") for end in (a, c)]
        if wide := finding.widened:
            end, parent = (a, wide.a) if wide.a != a else (c, wide.c)
            nodes[parent] = self._node(parent, "parent", 1)
            edges += [Edge(end, parent, "vocabulary", relation="isa"), self._direct_edge(wide, "direct")]
        # A metered source pays for exact counts only where the verdict rests on the bridges.
        if finding.status is Reason.BRIDGE or not self._reader.source.metered:
            if self._reader.source.metered:
                self._reader.source.counts([step for path in self._paths(finding) for step in path])
            for path in self._paths(finding):
                for level, step in enumerate(path[1:-1], 1):
                    nodes.setdefault(step, self._node(step, "bridge", level))
                edges += [self._step(finding, *step) for step in pairwise(path)]
        return Graph.in_columns([*nodes.values(), last], dict.fromkeys(edges))

    def _paths(self, finding: Finding) -> list[Sequence[str]]:
        middles: list[Sequence[str]] = [(bridge,) for bridge in finding.bridges[:BRIDGES_DRAWN]]
        middles += [(chain.first, chain.second) for chain in finding.chains[:_CHAINS_DRAWN]]
        return [(finding.a, *middle, finding.c) for middle in middles]

    def _between_ends(self, finding: Finding) -> Edge:
        if finding.direct is None:
            return Edge(finding.a, finding.c, "none")
        if finding.kinship:
            return replace(
                self._direct_edge(finding.direct, "vocabulary"),
                source=finding.a,
                target=finding.c,
                relation=None,
            )
        direct = finding.status is Reason.LITERATURE and not finding.widened
        return self._direct_edge(finding.direct, "direct" if direct else "none")

    def _direct_edge(self, direct: Direct, kind: EdgeKind) -> Edge:
        overlap = direct.overlap
        edge = Edge(
            direct.a, direct.c, kind, overlap.count, round(overlap.ratio, 2), citations=direct.citations
        )
        return edge if kind == "none" else self._with_relation(edge)

    def _step(self, finding: Finding, left: str, right: str) -> Edge:
        ends = (finding.a, finding.c)
        near, far = (right, left) if right == finding.c else (left, right)
        return self._bridge_edge(near, far, near in ends, () if finding.direct else ends)

    def _measure_edge(self, near: str, far: str, studied: bool, hidden: tuple[str, ...]) -> Edge:
        """Leaves out the citations that hold all of `hidden`. Unless the source gives the count for free,
        it is scaled up from `near`'s citations, if those were read, or else from the survey.
        """
        reader = self._reader
        if reader.source.metered or hidden:
            sample = reader.study(near).mentions if studied else reader.survey
            total = reader.count(near) if studied else reader.size
            rows = sorted(
                self._holding(sample, (far,) if studied else (near, far)) - self._holding(sample, hidden)
            )
            scaled = min(round(len(rows) * total / len(sample)), reader.count(near), reader.count(far))
            count, estimated = max(scaled, len(rows)), total > len(sample)
            cited = tuple(sample.ids[row] for row in rows[:CITED_PER_EDGE])
        else:
            [joint] = reader.source.joints([pair_query(near, far)])
            count, cited, estimated = joint.count, joint.citations, False
        ratio = count * reader.size / max(reader.count(near) * reader.count(far), 1)
        return self._with_relation(Edge(near, far, "bridge", count, round(ratio, 2), None, cited, estimated))

    def _holding(self, sample: Mentions, concepts: tuple[str, ...]) -> set[int]:
        each = [set(sample.rows_with(self._reader.hierarchy.subtree(one)).tolist()) for one in concepts]
        return set.intersection(*each) if each else set()

    def _with_relation(self, edge: Edge) -> Edge:
        """Points the edge the way its relation reads: a drug treats a condition, an organ is its location."""
        forward = edge.source, edge.target
        ways = sorted(
            [forward, forward[::-1]], key=lambda way: not self._vocabulary.in_branch(way[0], _AGENTS)
        )
        for source, target in ways:
            if relations := self._vocabulary.relations(source, target):
                return replace(edge, source=source, target=target, relation=relations[0])
        return edge

    def _node(self, concept: str, role: Role, level: int, *, counted: bool = True) -> Node:
        count = self._reader.count(concept) if counted else None
        return Node(
            concept, self._name(concept), role, level, self._vocabulary.semantic_types(concept), count
        )


def _shared(direct: Direct | None) -> str:
    if direct is None:
        return "are judged without the citations that hold both"
    count = direct.overlap.count
    if count == 0:
        return "are never cited together"
    return f"share {'only ' if count < DIRECT_CITATIONS else ''}{citations(count)}" + (
        "" if count < DIRECT_CITATIONS else ", too few for a direct link"
    )
