"""The running site, over HTTP: upload to last verdict, answers among 100,000 rules, and 20 clients at once.

`python -m benchmarks.serving [sqlite|postgres]`
"""

import json
import random
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path

import requests

from benchmarks.harness import data_folder, duration, met, print_table
from tests.processes.installation import PASSWORD, Installation
from tests.services import Postgres, Redis

THESIS_SCALE = ("--visits", 3_115_630, "--items", 5_819)
THESIS_THRESHOLDS = {"min_count": 5, "min_confidence": 0.65}
# On the hospital discharge survey these give a little over 100,000 rules.
MANY_RULES = {"min_count": 25, "min_lift": 1.5}
SAMPLES = 40
CLIENTS, LOAD_SECONDS = 20, 60


@contextmanager
def installed(database: str) -> Iterator[Installation]:
    data = data_folder()
    with ExitStack() as stack:
        site = Installation(Path(stack.enter_context(tempfile.TemporaryDirectory())), MIR_LEASE_SECONDS="30")
        site.env["MIR_API_RATE"] = "1000000/minute"
        if database == "postgres":
            site.env["DATABASE_URL"] = stack.enter_context(Postgres()).url
            site.env["REDIS_URL"] = stack.enter_context(Redis()).url
        stack.callback(site.close)
        site.sign_up()
        site.run("load_vocabulary", data / "vocabulary" / "desc2024-rebuilt.xml.gz")
        site.run("load_literature", *sorted((data / "literature").iterdir()))
        site.serve()
        yield site


def finished(site: Installation, analysis: int) -> dict:
    while (state := site.call("GET", f"analyses/{analysis}/"))["status"] in ("queued", "running"):
        time.sleep(0.5)
    assert state["status"] == "done", state["message"]
    return state


def signed_in(site: Installation) -> requests.Session:
    session = requests.Session()
    page = session.get(f"http://127.0.0.1:{site.port}/")
    form = {"username": "owner", "password": PASSWORD, "csrfmiddlewaretoken": session.cookies["csrftoken"]}
    assert "login" not in session.post(page.url, form).url
    return session


def addresses(site: Installation, analysis: int) -> dict[str, list[str]]:
    rules = site.call("GET", "rules/", params={"analysis": analysis, "page_size": 1000, "sort": "count"})
    ids = [rule["id"] for rule in rules["results"]]
    page, api = f"/analyses/{analysis}/", f"/api/v1/rules/?analysis={analysis}"
    found = {"overview": [page], "queue": [f"{page}review/"], "API: analysis": [f"/api/v1{page}"]}
    queries = {
        "": [""],
        ", by verdict": [f"verdict={each}" for each in ("obvious", "probable", "spurious", "flagged")],
        ", searched": [f"q={each}" for each in ("diabetes", "hypertension", "428", "kidney+anemia")],
        ", sorted": [f"sort={each}" for each in ("lift", "confidence", "patients", "adjusted_or")],
        ", by measure": ["min_lift=20", "min_confidence=0.9", "data_check=too_few", "reason=unlinked"],
    }
    for name, variants in queries.items():
        found[f"rule list{name}"] = [f"{page}rules/?{query}" for query in variants]
        found[f"API: rules{name}"] = [f"{api}&{query}" for query in variants]
    return found | {
        "rule list, page 1000": [f"{page}rules/?page=1000"],
        "rule page": [f"/rules/{each}/" for each in ids],
        "API: rule": [f"/api/v1/rules/{each}/" for each in ids],
        "API: evidence": [f"/api/v1/rules/{each}/evidence/" for each in ids],
    }


def fetch(site: Installation, session: requests.Session, path: str) -> tuple[float, bool]:
    start = time.perf_counter()
    reply = session.get(f"http://127.0.0.1:{site.port}{path}", timeout=60)
    return time.perf_counter() - start, reply.status_code == 200


def percentile_95(seconds: list[float]) -> float:
    return statistics.quantiles(seconds, n=20, method="inclusive")[-1]


def latency(site: Installation, paths: dict[str, list[str]]) -> Iterator[list[str]]:
    session, choose = signed_in(site), random.Random(0).choice
    for name, variants in paths.items():
        replies = [fetch(site, session, choose(variants)) for _ in range(SAMPLES + 4)][4:]
        assert all(ok for _, ok in replies), name
        slow = percentile_95([seconds for seconds, _ in replies])
        yield [f"{name}, 95th percentile", duration(slow), f"100 ms: {met(slow <= 0.1)}"]


def under_load(site: Installation, cohort: int, paths: dict[str, list[str]]) -> list[str]:
    sessions = [signed_in(site) for _ in range(CLIENTS)]
    analysis = site.analyse(cohort, **MANY_RULES)
    ends = time.monotonic() + LOAD_SECONDS

    def client(number: int) -> list[bool]:
        choose, results = random.Random(number).choice, []
        while time.monotonic() < ends:
            results.append(fetch(site, sessions[number], choose(choose([*paths.values()])))[1])
        return results

    with ThreadPoolExecutor(CLIENTS) as pool:
        results = [ok for each in pool.map(client, range(CLIENTS)) for ok in each]
    finished(site, analysis)
    errors = results.count(False)
    return [
        f"{CLIENTS} clients during an analysis",
        f"{errors} errors in {len(results):,}",
        f"none: {met(not errors)}",
    ]


def measure(site: Installation) -> Iterator[list[str]]:
    nhds = data_folder() / "extracts" / "nhds-2010" / "nhds2010.csv.gz"
    site.run("analyze", nhds, "--min-count", 1000)  # compiles the kernels, if need be
    start = time.perf_counter()
    printed = site.run("analyze", nhds, "--min-count", 100, "--min-confidence", 0.3, "--max-length", 3).stdout
    seconds = time.perf_counter() - start
    cohort = site.call("GET", f"analyses/{json.loads(printed.partition(chr(10))[0])['analysis']}/")["cohort"]
    yield [
        f"`mir analyze` of NHDS, {printed.count(chr(10)):,} rules",
        duration(seconds),
        f"30 s: {met(seconds < 30)}",
    ]

    extract = site.folder / "thesis.csv"
    site.run("generate", extract, *THESIS_SCALE)
    start = time.perf_counter()
    state = finished(site, site.analyse(site.upload(extract), **THESIS_THRESHOLDS))
    seconds = time.perf_counter() - start
    yield [
        f"upload to last verdict, thesis scale, {state['rule_count']:,} rules",
        duration(seconds),
        f"90 s: {met(seconds <= 90)}",
    ]

    start = time.perf_counter()
    state = finished(site, site.analyse(cohort, **MANY_RULES))
    assert state["rule_count"] >= 100_000, state["rule_count"]
    yield [f"NHDS, {state['rule_count']:,} rules mined and judged", duration(time.perf_counter() - start), ""]
    paths = addresses(site, state["id"])
    yield from latency(site, paths)
    yield under_load(site, cohort, paths)


def main() -> None:
    for database in sys.argv[1:] or ("sqlite", "postgres"):
        with installed(database) as site:
            print_table(f"The site on {database}", ["work", "measured", "target"], measure(site))


if __name__ == "__main__":
    main()
