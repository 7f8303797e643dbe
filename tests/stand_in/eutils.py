"""ESearch and EFetch over a corpus, with every fault that the real ones are known for."""

import json
import random
import threading
import time
from bisect import bisect_left
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit
from xml.sax.saxutils import escape

from tests.stand_in.serving import LoopbackServer
from tests.stand_in.terms import Term

API_KEY = "0123456789abcdef0123456789abcdef4242"
PROLOG = '<?xml version="1.0" encoding="UTF-8" ?>\n'
REACHABLE = 9_999
ANY_REPLY = ("429", "500", "hang up", "cut", "prolog", "error")
FAULTS_OF = {"esearch": (*ANY_REPLY, "widened", "silently widened"), "efetch": (*ANY_REPLY, "partial")}
FAULTS = tuple(dict.fromkeys((*FAULTS_OF["esearch"], *FAULTS_OF["efetch"])))


class Request(NamedTuple):
    time: float
    utility: str
    parameters: dict
    path: str
    fault: str | None


class StandIn(LoopbackServer):
    """`vanish` chooses between the two things PubMed may do with an unknown phrase. `down` answers 503."""

    def __init__(self, corpus, *, delay=0, vanish=True, seed=0):
        self.corpus, self.delay, self.vanish = corpus, delay, vanish
        self.down = False
        self.retry_after = None
        self.log = []
        self._injected, self._share, self._faults = [], 0, FAULTS
        self._random = random.Random(seed)
        self._lock = threading.Lock()

    def environment(self, *, key=False, rate=None):
        """The variables that point MIR here. `rate` lifts the limit, for tests of anything but pacing."""
        return {
            "NCBI_BASE_URL": self.url,
            "NCBI_EMAIL": "tests@example.org",
            "NCBI_API_KEY": API_KEY if key else "",
            "NCBI_REQUESTS_PER_SECOND": str(rate or ""),
        }

    def fail(self, share, faults=FAULTS):
        self._share, self._faults = share, faults

    def inject(self, *faults):
        self._injected.extend(faults)

    def busiest_second(self):
        times = sorted(request.time for request in self.log)
        return max(bisect_left(times, start + 1) - position for position, start in enumerate(times))

    def mean_rate(self):
        times = [request.time for request in self.log]
        return (len(times) - 1) / (max(times) - min(times))

    def answer(self, handler):
        arrived = time.monotonic()
        address = urlsplit(handler.path)
        form = handler.rfile.read(int(handler.headers.get("Content-Length", 0))).decode()
        parameters = dict(parse_qsl(f"{address.query}&{form}"))
        utility = address.path.rpartition("/")[2].removesuffix(".fcgi")
        fault = self._next_fault(utility)
        self.log.append(Request(arrived, utility, parameters, handler.path, fault))
        time.sleep(self.delay)
        if refusal := self._refusal(utility, parameters, fault):
            status, message = refusal
            body = json.dumps({"error": message, "api-key": parameters.get("api_key", "127.0.0.1")})
            headers = {"Retry-After": self.retry_after} if self.retry_after else {}
            handler.reply(status, body.encode(), headers=headers)
            return
        if fault == "hang up":
            handler.close_connection = True
            return
        body = (PROLOG + self._body(utility, parameters, fault)).encode()
        handler.reply(200, body, cut_at=len(body) // 2 if fault == "cut" else None)

    def _next_fault(self, utility):
        possible = FAULTS_OF.get(utility, ())
        with self._lock:
            if self._injected and self._injected[0] in (*possible, "inflated", None):
                return self._injected.pop(0)
            choices = [fault for fault in self._faults if fault in possible]
            return self._random.choice(choices) if choices and self._random.random() < self._share else None

    def _refusal(self, utility, parameters, fault):
        if self.down:
            return 503, "Service unavailable"
        if utility not in FAULTS_OF or parameters.get("db") != "pubmed":
            return 404, "Not found"
        if parameters.get("api_key", API_KEY) != API_KEY:
            return 400, "API key invalid"
        if fault in ("429", "500"):
            return int(fault), "API rate limit exceeded" if fault == "429" else "Internal error"
        return None

    def _body(self, utility, parameters, fault):
        root = "eSearchResult" if utility == "esearch" else "eFetchResult"
        try:
            if fault == "error":
                raise ValueError("Search Backend failed")
            if fault == "prolog":
                return ""
            return (self._search if utility == "esearch" else self._fetch)(parameters, fault)
        except ValueError as error:
            return f"<{root}><ERROR>{error}</ERROR></{root}>"

    def _search(self, parameters, fault):
        widened = fault in ("widened", "silently widened")
        term = Term(parameters["term"], self.corpus, vanish=self.vanish, lose_group=widened)
        pmids = term.pmids
        if fault == "inflated" or (term.lost and not pmids):
            pmids = self.corpus.everything
        if {"mindate", "maxdate", "datetype"} <= parameters.keys():
            pmids = pmids & self.corpus.published(
                int(parameters["mindate"][:4]), int(parameters["maxdate"][:4])
            )
        if parameters.get("rettype") == "count":
            return f"<eSearchResult><Count>{len(pmids)}</Count></eSearchResult>"
        # Relevance is any fixed order that is not the order of arrival.
        relevance = parameters.get("sort") == "relevance"
        ordered = sorted(pmids, key=lambda pmid: pmid * 2654435761 % 2**32 if relevance else -pmid)
        start = int(parameters.get("retstart", 0))
        listed = ordered[:REACHABLE][start : start + int(parameters.get("retmax", 20))]
        not_found = term.not_found + (term.lost if fault == "widened" else [])
        warnings = "".join(
            f"<QuotedPhraseNotFound>{escape(each)}</QuotedPhraseNotFound>" for each in not_found
        )
        translation = "all[Filter]" if term.lost and not term.pmids else term.translation
        return (
            f"<eSearchResult><Count>{len(pmids)}</Count><RetMax>{len(listed)}</RetMax>"
            f"<IdList>{''.join(f'<Id>{pmid}</Id>' for pmid in listed)}</IdList>"
            f"<QueryTranslation>{escape(translation)}</QueryTranslation>"
            f"<WarningList>{warnings}</WarningList></eSearchResult>"
        )

    def _fetch(self, parameters, fault):
        pmids = [pmid for pmid in map(int, parameters["id"].split(",")) if pmid in self.corpus.citations]
        if fault == "partial":
            pmids = pmids[: (len(pmids) + 1) // 2]
        return f"<PubmedArticleSet>{''.join(map(self.corpus.xml, pmids))}</PubmedArticleSet>"
