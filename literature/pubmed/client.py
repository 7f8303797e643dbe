"""The E-utilities client: it paces, retries, and returns only answers that it has checked."""

import time
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from http import HTTPStatus
from typing import Literal, TypeVar

import requests
from urllib3.exceptions import DecodeError, ProtocolError

from literature.citations import Citation
from literature.pubmed.access import Access
from literature.pubmed.queries import Search
from literature.pubmed.replies import BadReplyError, SearchReply, parse_citations, parse_search
from literature.pubmed.sharing import MAX_PAUSE_SECONDS, Limiter
from literature.sources import SourceUnavailableError

T = TypeVar("T")
Sort = Literal["relevance", "newest"]

# ESearch reaches no further, however it is asked.
MAX_REACHABLE = 9_999
# With one reply in five bad, one look-up in 400,000 fails them all; its job then tries again later.
ATTEMPTS = 8
# An outage is reported within seconds, so that the page can say why nothing moves.
ATTEMPTS_TO_CONNECT = 3
FIRST_BACKOFF_SECONDS = 0.25
MAX_BACKOFF_FACTOR = 8
TIMEOUT_SECONDS = (10, 120)


class _UnreachableError(BadReplyError):
    pass


class _OverloadedError(BadReplyError):
    def __init__(self, status: int, retry_after: str) -> None:
        super().__init__(f"it answered with status {status}")
        self.seconds = min(int(retry_after), MAX_PAUSE_SECONDS) if retry_after.isdecimal() else 0


@dataclass(frozen=True, slots=True)
class Hits:
    count: int
    pmids: tuple[int, ...] = ()
    unknown: tuple[str, ...] = ()
    """The phrases that PubMed's index lacks, which a later search can leave out."""


class Client:
    """Safe to call from several threads. Every failure is a `SourceUnavailableError`."""

    def __init__(self, access: Access, limiter: Limiter, *, backoff: float = FIRST_BACKOFF_SECONDS) -> None:
        self._access = access
        self._limiter = limiter
        self._backoff = backoff
        self._session = requests.Session()

    def search(
        self,
        search: Search,
        limit: int,
        *,
        sort: Sort = "relevance",
        at_most: int | None = None,
    ) -> Hits:
        """The count and the first `limit` PMIDs. A count above `at_most` is taken for a fault."""
        limit = min(limit, MAX_REACHABLE)
        parameters = search.parameters() | {"retmax": str(limit)}
        if sort == "relevance":
            parameters["sort"] = sort
        warned: set[tuple[int, tuple[str, ...]]] = set()

        def attempt() -> Hits:
            while True:
                reply = parse_search(self._post("esearch.fcgi", parameters))
                hits = self._checked(search, reply, limit, at_most)
                # Warnings come with honest answers too. An honest one is given again.
                answer = (hits.count, hits.unknown)
                if not reply.warned or answer in warned:
                    return hits
                warned.add(answer)
                if len(warned) > 1:
                    raise BadReplyError("its answers to one search disagreed")

        return self._retried(attempt)

    def fetch(self, pmids: Collection[int]) -> dict[int, Citation]:
        """The citations that exist. A reply may lack some, so the rest are asked for until none comes."""
        found: dict[int, Citation] = {}
        missing = set(pmids)
        first = True
        while missing:
            ids = {"id": ",".join(map(str, sorted(missing))), "retmode": "xml"}
            received = {c.pmid: c for c in self._citations(ids) if c.pmid is not None and c.pmid in missing}
            if not received and not first:
                break
            found |= received
            missing -= received.keys()
            first = False
        return found

    def _citations(self, parameters: Mapping[str, str]) -> list[Citation]:
        return self._retried(lambda: parse_citations(self._post("efetch.fcgi", parameters)))

    def _checked(self, search: Search, reply: SearchReply, limit: int, at_most: int | None) -> Hits:
        unknown = reply.unknown_phrases(search)
        if reply.count == 0:
            if search == Search():
                raise BadReplyError("it found no citations at all")
            return Hits(0, (), unknown)
        if lost := reply.lost_groups(search):
            # A group that matches nothing may vanish from the query. Asked for alone, it has nowhere to hide.
            alone = replace(search.only(lost[0]), keep_retracted=True).parameters() | {"retmax": "0"}
            if parse_search(self._post("esearch.fcgi", alone)).count == 0:
                return Hits(0, (), unknown)
        if lost or (reply.loosened and search.groups) or (at_most is not None and reply.count > at_most):
            raise BadReplyError("it answered a wider search than the one sent")
        if len(reply.pmids) < min(limit, reply.count):
            raise BadReplyError("its list of citations was cut short")
        return Hits(reply.count, reply.pmids[:limit], unknown)

    def _retried(self, attempt: Callable[[], T]) -> T:
        failures = 0
        while True:
            try:
                return attempt()
            except BadReplyError as error:
                failures += 1
                if failures >= (ATTEMPTS_TO_CONNECT if isinstance(error, _UnreachableError) else ATTEMPTS):
                    raise SourceUnavailableError(f"PubMed is not available: {error}.") from None
                delay = self._backoff * min(2 ** (failures - 1), MAX_BACKOFF_FACTOR)
                if isinstance(error, _OverloadedError):
                    self._limiter.pause(max(delay, error.seconds))
                else:
                    time.sleep(delay)

    def _post(self, utility: str, parameters: Mapping[str, str]) -> bytes:
        """Always POST: there is then no limit on length, and the key is in no URL that could be logged."""
        form = {"db": "pubmed", "tool": "mir", "email": self._access.email, **parameters}
        if self._access.api_key:
            form["api_key"] = self._access.api_key
        url = f"{self._access.base_url.rstrip('/')}/{utility}"
        request = self._session.prepare_request(requests.Request("POST", url, data=form))
        settings = self._session.merge_environment_settings(url, {}, None, None, None)
        self._limiter.wait()
        try:
            reply = self._session.send(request, timeout=TIMEOUT_SECONDS, allow_redirects=False, **settings)
        except requests.RequestException as error:
            if any(isinstance(cause, ProtocolError | DecodeError) for cause in error.args):
                raise BadReplyError("its reply was cut short") from None
            raise _UnreachableError("the server cannot be reached") from None
        status = reply.status_code
        if status == HTTPStatus.OK:
            return reply.content
        if status == HTTPStatus.TOO_MANY_REQUESTS or status >= HTTPStatus.INTERNAL_SERVER_ERROR:
            raise _OverloadedError(status, reply.headers.get("Retry-After", ""))
        if b"api key" in reply.content.lower():
            raise SourceUnavailableError("PubMed refused the API key. Check NCBI_API_KEY.")
        if status in (HTTPStatus.BAD_REQUEST, HTTPStatus.REQUEST_TIMEOUT):
            # NCBI also answers 400 when its own back end times out.
            raise BadReplyError(f"it answered with status {status}")
        raise SourceUnavailableError(f"PubMed answered with status {status}. Check NCBI_BASE_URL.")
