"""The library's speed and scale: loading, `explain`, and judging real rules.

`--citations 5000000` also repeats the corpus under new ids up to that size, which takes about ten minutes
and 4 GB of disk. The default is a tenth of it.
"""

import argparse
import gzip
import json
import statistics
import sys
import tempfile
import time
from collections.abc import Sequence
from itertools import cycle, islice
from pathlib import Path

from benchmarks.harness import MIR, data_folder, duration, met, print_table, run_process

PUBMED_CITATIONS = 40_000_000
FILE_CITATIONS = 30_000
RULES = 10_000
PAIRS = [
    ("Hypertension", "Obesity"),
    ("Gout", "Kidney Calculi"),
    ("Neoplasms", "Anemia"),
    ("Diabetes Mellitus", "Dementia"),
    ("Asthma", "Cataract"),
    ("Heart Failure", "Liver Cirrhosis"),
    ("Infections", "Stroke"),
]


def mir(home: Path, *arguments: str | Path):
    process = run_process([*MIR, *arguments], env={"MIR_HOME": str(home), "NCBI_EMAIL": ""}, limit=7200)
    if process.failure:
        raise SystemExit(process.failure)
    return process


def in_child(task: str, *arguments: object):
    """Runs a task of this module in a process of its own, so that this one stays small."""
    process = run_process([sys.executable, "-m", "benchmarks.library", "--task", task, *map(str, arguments)])
    if process.failure:
        raise SystemExit(process.failure)
    return json.loads(process.output)


def opened(home: str):
    from literature.library import open_library
    from ontology.vocabulary import open_vocabulary

    vocabulary = open_vocabulary(Path(home) / "vocabulary")
    return open_library(Path(home) / "library", vocabulary), vocabulary


def time_explain(home: str) -> list[float]:
    """The first call, which calibrates, then the median and the slowest of pairs not asked for before."""
    from literature.discovery import explain

    source, vocabulary = opened(home)
    seconds = []
    for a, c in [("Psoriasis", "Epilepsy"), *PAIRS]:
        start = time.perf_counter()
        explain(source, vocabulary, a, c)
        seconds.append(time.perf_counter() - start)
    return [seconds[0], statistics.median(seconds[1:]), max(seconds[1:])]


def time_rules(home: str, extract: str) -> list[float]:
    """Seconds to calibrate and judge an extract's rules, their distinct links, and how many they are."""
    from literature.claims import Claim, End
    from literature.judging import make_judge
    from literature.options import JudgingOptions
    from miner.extracts import read_extract
    from miner.options import MiningOptions
    from miner.search import mine_rules
    from ontology.linker import linker_for

    source, vocabulary = opened(home)
    cohort = read_extract([Path(extract)]).cohort
    frame = mine_rules(cohort, MiningOptions().for_analysis(cohort)).frame
    frame = frame.sample(min(RULES, len(frame)), seed=1)
    linkings = linker_for(vocabulary).link_items(cohort.items)
    ends = {item.key: End(linking.concepts) for item, linking in zip(cohort.items, linkings, strict=True)}
    claims = [
        Claim(tuple(map(ends.get, antecedent)), tuple(map(ends.get, consequent)), check)
        for antecedent, consequent, check in frame.select(
            "antecedent", "consequent", "data_check"
        ).iter_rows()
    ]
    for memo in (Path(home) / "library").glob("*.memo"):
        memo.unlink()
    start = time.perf_counter()
    judge = make_judge(source, vocabulary, JudgingOptions())
    judgements = judge.judge(claims, judge.calibrate(claims))
    links = {evidence.key for judgement in judgements for evidence in judgement.evidence}
    return [time.perf_counter() - start, len(links), len(claims)]


def write_repeats(folder: str, first: str, last: str, *files: str) -> list[str]:
    """Citations `first` to `last` of the corpus repeated without end under new ids, as JSON Lines."""
    from literature.citations import Citation
    from literature.formats import read_citations

    bodies = [
        json.dumps(
            {"year": c.year, "title": c.title, "abstract": c.abstract, "mesh": [h.name for h in c.headings]}
        )
        for file in files
        for c in read_citations(Path(file))
        if isinstance(c, Citation)
    ]
    numbered = islice(enumerate(cycle(bodies), start=100_000_000), int(first), int(last))
    paths = []
    while batch := list(islice(numbered, FILE_CITATIONS)):
        paths.append(f"{folder}/repeat-{batch[0][0]}.jsonl")
        Path(paths[-1]).write_text("".join(f'{{"pmid": {pmid}, {body[1:]}\n' for pmid, body in batch))
    return paths


TASKS = {task.__name__: task for task in (time_explain, time_rules, write_repeats)}


def xml_rows(scratch: Path, xml: Sequence[Path]) -> list[list[str]]:
    """Loads NLM's files under new PMIDs, a few and then three times as many."""
    copies, citations = [], []
    for copy in range(6):
        for path in xml:
            copies.append(scratch / f"{copy}-{path.name}")
            citations.append(0)
            with gzip.open(path) as original, gzip.open(copies[-1], "wb", compresslevel=1) as renumbered:
                while lines := b"".join(original.readlines(1 << 20)):
                    citations[-1] += lines.count(b"<PubmedArticle>")
                    renumbered.write(
                        lines.replace(b'<PMID Version="1">', b'<PMID Version="1">%d' % (copy + 1))
                    )
    rows = []
    for files in (len(copies) // 3, len(copies)):
        load = mir(scratch / f"xml-{files}", "load_literature", "--workers", "2", *copies[:files])
        rate = sum(citations[:files]) / load.seconds
        measured = f"{rate:,.0f} a second ({sum(citations[:files]) / load.cpu_seconds:,.0f} a CPU second)"
        rows.append(
            [
                f"load {files} XML files",
                f"{measured}, {load.peak_mb:.0f} MB",
                "5,000 a second",
                met(rate >= 5000),
            ]
        )
    return rows


def explain_row(home: Path, what: str, target: float) -> list[str]:
    first, usual, slowest = in_child("time_explain", home)
    measured = f"{duration(usual)} (slowest {duration(slowest)}; first ever {duration(first)})"
    return [f"explain, {what}", measured, duration(target), met(usual <= target)]


def scale_rows(scratch: Path, corpus: Sequence[Path], citations: int) -> list[list[str]]:
    """Grows one library in five loads, so that a load that slows or swells with size shows."""
    home, rows, step = scratch / "large", [], citations // 5
    for size in range(step, citations + 1, step):
        files = [Path(file) for file in in_child("write_repeats", scratch, size - step, size, *corpus)]
        load = mir(home, "load_literature", "--workers", "2", *files)
        for file in files:
            file.unlink()
        measured = f"{step / load.seconds:,.0f} a second ({step / load.cpu_seconds:,.0f} a CPU second)"
        rows.append([f"load JSON Lines, up to {size:,}", f"{measured}, {load.peak_mb:.0f} MB", "flat", ""])
    rows.append(explain_row(home, f"{citations:,} citations", 1.0))
    stored = {
        kind: sum(file.stat().st_size for file in home.glob(f"library/*.{kind}")) for kind in ("text", "part")
    }
    text, index = (size / citations * PUBMED_CITATIONS / 1e9 for size in stored.values())
    rows.append(["all of PubMed, estimated", f"{text:.0f} GB of text, {index:.1f} GB of index", "", ""])
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--citations", type=int, default=500_000)
    parser.add_argument("--task", nargs="+", help=argparse.SUPPRESS)
    flags = parser.parse_args()
    if flags.task:
        print(json.dumps(TASKS[flags.task[0]](*flags.task[1:])))
        return
    data = data_folder()
    corpus = sorted((data / "literature").iterdir())
    with tempfile.TemporaryDirectory() as name:
        scratch, home = Path(name), Path(name) / "corpus"
        rows = xml_rows(scratch, [path for path in corpus if ".xml" in path.suffixes])
        mir(home, "load_vocabulary", data / "vocabulary" / "desc2024-rebuilt.xml.gz")
        mir(home, "load_literature", *corpus)
        rows.append(explain_row(home, "the corpus", 0.05))
        seconds, links, rules = in_child(
            "time_rules", home, *(data / "extracts" / "nhds-2010").glob("*.csv.gz")
        )
        rows.append(
            [
                f"judge {rules:,} NHDS rules ({links:,} links), with calibration",
                duration(seconds),
                "10 s",
                met(seconds < 10),
            ]
        )
        rows += scale_rows(scratch, corpus, flags.citations)
    print_table("The library", ["work", "measured", "target", ""], rows)


if __name__ == "__main__":
    main()
