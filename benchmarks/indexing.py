"""The tables of Soualmia, Dahamna and Darmoni (2008) on 30,000 citations, and what query expansion gains."""

import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import product
from pathlib import Path

import requests

from benchmarks.harness import MIR, data_folder, duration, met, print_table, run_process
from literature.citations import Citation
from literature.expansion import Groups, RuleKind, TermRule, expand
from literature.formats import read_citations
from literature.terms import IndexTerm
from miner.extracts.mapping import Mapping
from miner.options import MiningOptions
from mir_web.indexing.shares import CLASSES
from ontology.vocabulary import Vocabulary, bundled_vocabulary
from tests.services import free_port

FILE = "literature/pubmed20n0014.xml.gz"
THRESHOLDS = {"closed": True, "min_count": 20, "min_confidence": 0.7}
FLAGS = ("--closed", "--min-count", "20", "--min-confidence", "0.7", "--max-length", "3", "--shares")
CONTEXTS = {"major headings": ("major", False), "major pairs": ("major", True), "all pairs": ("all", True)}
TARGET_SECONDS = 15
SEED = 1

Index = dict[str, set[int]]


@contextmanager
def serving(environment: dict[str, str]) -> Iterator[tuple[requests.Session, str]]:
    """A fresh `mir serve` with its workers, and a session that holds a token for it."""
    environment, port = os.environ | environment, free_port()
    subprocess.run(
        [*MIR, "adduser", "bench"], input="a long password", text=True, env=environment, check=True
    )
    token = subprocess.check_output([*MIR, "token", "bench"], text=True, env=environment).strip()
    with subprocess.Popen([*MIR, "serve", "--port", str(port)], env=environment) as server:
        try:
            session, api = requests.Session(), f"http://127.0.0.1:{port}/api/v1"
            session.headers["Authorization"] = f"Token {token}"
            while server.poll() is None:
                try:
                    session.get(f"{api}/cohorts/")
                    break
                except requests.ConnectionError:
                    time.sleep(0.2)
            yield session, api
        finally:
            server.terminate()


def through_the_site(session: requests.Session, api: str, path: Path, context: str) -> tuple[float, int]:
    """From the start of the upload until every rule is judged and the tables have come back."""
    start = time.perf_counter()
    with path.open("rb") as file:
        mapping = {
            "mapping": json.dumps(dict(zip(("headings", "subheadings"), CONTEXTS[context], strict=True)))
        }
        cohort = session.post(f"{api}/cohorts/", mapping, files={"files": file}).json()["id"]
    analysis = session.post(
        f"{api}/analyses/", json={"cohort": cohort, "source": "sample", **THRESHOLDS}
    ).json()
    while analysis["status"] in ("queued", "running"):
        time.sleep(0.2)
        analysis = session.get(f"{api}/analyses/{analysis['id']}/").json()
    if analysis["status"] != "done":
        raise SystemExit(analysis["message"])
    rows = session.get(f"{api}/analyses/{analysis['id']}/shares/").json()["results"]
    return time.perf_counter() - start, sum(row["rules"] for row in rows)


def tables(path: Path) -> None:
    shares, timings = [], []
    with tempfile.TemporaryDirectory() as home:
        environment = {"MIR_HOME": home}
        # Kernels are compiled, and the database made, once for an installation.
        run_process([*MIR, "analyze", path, *FLAGS, "--source", "sample"], env=environment)
        for context, (headings, subheadings) in CONTEXTS.items():
            flags = [*FLAGS, "--headings", headings, *["--subheadings"] * subheadings]
            for command in (["mine"], ["analyze", "--source", "sample"]):
                done = run_process([*MIR, *command, path, *flags], env=environment)
                if done.failure:
                    raise SystemExit(done.failure)
                rows = list(map(json.loads, done.output.splitlines()))
                count = sum(row["rules"] for row in rows)
                timings.append(
                    [context, f"mir {command[0]}", count, done.seconds, duration(done.cpu_seconds)]
                )
            for row in rows:
                items = f"{row['fewest_items']} to {row['most_items']}, mean {row['mean_items']:.2f}"
                cells = [f"{row[name]} ({row[f'{name}_share'] or 0:.0%})" for name in CLASSES]
                shares.append([context, items, row["basis"], row["rules"], row["pairs"], *cells])
        with serving(environment) as (session, api):
            for context in CONTEXTS:
                seconds, count = through_the_site(session, api, path, context)
                timings.append([context, "site: upload to verdicts", count, seconds, ""])
    print_table(
        "Rules by MeSH structure", ["items", "per document", "basis", "rules", "pairs", *CLASSES], shares
    )
    print_table(
        "Time to the tables",
        ["items", "through", "rules", "wall", "CPU", f"under {TARGET_SECONDS} s"],
        ([*row[:3], duration(row[3]), row[4], met(row[3] < TARGET_SECONDS)] for row in timings),
    )


def mined(citations: Sequence[Citation], headings: str, vocabulary: Vocabulary) -> list[TermRule]:
    from miner.search import mine_rules
    from mir_web.indexing.documents import read_documents

    cohort = read_documents(
        [("half", citations)], Mapping.from_dict({"headings": headings}), vocabulary
    ).cohort
    # Half of the citations, so half of the count.
    options = MiningOptions.from_dict(THRESHOLDS | {"min_count": 10}).for_analysis(cohort)
    terms = {item.key: IndexTerm.from_code(item.code) for item in cohort.items}
    return [
        TermRule(
            RuleKind(rule["basis"]),
            *(tuple(terms[key] for key in rule[side]) for side in ("antecedent", "consequent")),
            confidence=rule["confidence"],
            count=rule["count"],
        )
        for rule in mine_rules(cohort, options).frame.iter_rows(named=True)
    ]


def indexes(citations: Sequence[Citation], vocabulary: Vocabulary) -> dict[str, Index]:
    """The citations under each heading: by all their headings, their major ones, and their text alone."""
    from ontology.tagger import tagger_for

    found: dict[str, Index] = {name: defaultdict(set) for name in ("indexed", "major headings", "text")}
    for row, citation in enumerate(citations):
        held = {
            "indexed": [each.id for each in citation.headings],
            "major headings": [each.id for each in citation.headings if each.major],
            "text": tagger_for(vocabulary).concepts(citation.text),
        }
        for name, concepts in held.items():
            for concept in filter(vocabulary.__contains__, concepts):
                for each in (concept, *vocabulary.ancestors(concept)):
                    found[name][each].add(row)
    return found


def retrieve(index: Index, groups: Groups) -> set[int]:
    return set.intersection(*(set().union(*(index[term.concept] for term in group)) for group in groups))


def scores(index: Index, searches: Sequence[tuple[Groups, set[int]]]) -> list[str]:
    """Precision, recall and F1, each the mean over searches. One that finds nothing has no precision."""
    precisions, recalls, balanced = [], [], []
    for groups, relevant in searches:
        found = retrieve(index, groups)
        right = len(found & relevant)
        precisions += [right / len(found)] if found else []
        recalls.append(right / len(relevant))
        balanced.append(2 * right / (len(found) + len(relevant)))
    return [f"{statistics.mean(each):.1%}" for each in (precisions, recalls, balanced)]


def expansion(path: Path) -> None:
    """Mines one random half. In the other, a citation is relevant if NLM indexed it under the heading."""
    vocabulary = bundled_vocabulary()
    citations = [each for each in read_citations(path) if isinstance(each, Citation) and each.headings]
    random.Random(SEED).shuffle(citations)
    held_out = indexes(citations[1::2], vocabulary)
    indexed, rows = held_out.pop("indexed"), []
    for headings in ("major", "all"):
        by_search = defaultdict(list)
        for rule in mined(citations[::2], headings, vocabulary):
            for term in rule.antecedent + rule.consequent:
                if indexed[term.concept]:
                    by_search[term,].append(rule)
        for backward, kind in product((False, True), (RuleKind.EXACT, RuleKind.APPROXIMATE)):
            before, after = [], []
            for terms, rules in by_search.items():
                expanded = expand(vocabulary, terms, rules)
                if changes := [c for c in expanded.changes if (c.rule.kind, c.backward) == (kind, backward)]:
                    before.append((expanded.original, indexed[terms[0].concept]))
                    after.append((expanded.with_changes(changes), indexed[terms[0].concept]))
            for name, index in held_out.items() if before else ():
                pairs = zip(scores(index, before), scores(index, after), strict=True)
                rows.append(
                    [
                        f"{headings} headings",
                        f"{kind}{', backward' * backward}",
                        len(before),
                        name,
                        *map(" to ".join, pairs),
                    ]
                )
    header = ["mined", "rules", "searches", "searched in", "precision", "recall", "F1"]
    print_table("Query expansion on held-out citations", header, rows)


def main() -> None:
    """Both parts, or the one named."""
    for part in (tables, expansion):
        if sys.argv[1:] in ([], [part.__name__]):
            part(data_folder() / FILE)


if __name__ == "__main__":
    main()
