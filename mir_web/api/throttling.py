"""A limit on each account's requests."""

import time

from rest_framework.request import Request
from rest_framework.throttling import UserRateThrottle
from rest_framework.views import APIView


class AccountThrottle(UserRateThrottle):
    """One counter per account and period. The stock class rewrites a list of all recent requests each time."""

    scope = "account"
    num_requests: int
    duration: int

    def allow_request(self, request: Request, view: APIView) -> bool:
        key = f"{self.get_cache_key(request, view)}:{int(time.time() // self.duration)}"
        self.cache.add(key, 0, timeout=2 * self.duration)
        return self.cache.incr(key) <= self.num_requests

    def wait(self) -> float:
        return self.duration - time.time() % self.duration
