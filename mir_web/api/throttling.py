"""A limit on each account's requests."""

from __future__ import annotations

import time
from typing import TYPE_CHECKING

from redis.exceptions import RedisError
from rest_framework.throttling import UserRateThrottle

if TYPE_CHECKING:
    from rest_framework.request import Request
    from rest_framework.views import APIView


class AccountThrottle(UserRateThrottle):
    """One counter per account and period. The stock class keeps a list of all recent requests."""

    scope = "account"
    num_requests: int
    duration: int

    def allow_request(self, request: Request, view: APIView) -> bool:
        key = f"{self.get_cache_key(request, view)}:{int(time.time() // self.duration)}"
        try:
            self.cache.add(key, 0, timeout=2 * self.duration)
            return self.cache.incr(key) <= self.num_requests
        except (RedisError, ValueError):
            # Redis is down, or has just lost the counter. The API does not go down with it.
            return True

    def wait(self) -> float:
        return self.duration - time.time() % self.duration
