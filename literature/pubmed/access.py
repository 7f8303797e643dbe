"""Who is asking NCBI, where, and how fast they may."""

import math
import os
from dataclasses import dataclass, field
from typing import Self
from urllib.parse import urlsplit

from ontology.errors import MirError

EUTILS_URL = "https://eutils.ncbi.nlm.nih.gov/entrez/eutils/"
RATE_WITHOUT_KEY = 3
RATE_WITH_KEY = 10
# Requests bunch up on the way, so exact pacing still draws 429.
SHARE_OF_RATE = 0.9


class InvalidAccessError(MirError):
    """An NCBI setting is missing or malformed."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Access:
    email: str
    api_key: str = field(default="", repr=False)
    base_url: str = EUTILS_URL
    granted_rate: float | None = None
    """Requests a second, for an installation that NCBI has granted another rate than the usual."""

    @classmethod
    def from_environment(cls) -> Self:
        email = contact_email()
        if "@" not in email:
            raise InvalidAccessError(
                "Set NCBI_EMAIL to your e-mail address: NCBI asks every program for one."
            )
        base_url = os.environ.get("NCBI_BASE_URL", "").strip() or EUTILS_URL
        if urlsplit(base_url).scheme not in ("http", "https"):
            raise InvalidAccessError("NCBI_BASE_URL must start with https:// or http://.")
        return cls(
            email=email,
            api_key=os.environ.get("NCBI_API_KEY", "").strip(),
            base_url=base_url,
            granted_rate=_rate(os.environ.get("NCBI_REQUESTS_PER_SECOND", "").strip()),
        )

    @property
    def rate(self) -> float:
        return self.granted_rate or (RATE_WITH_KEY if self.api_key else RATE_WITHOUT_KEY)

    @property
    def interval(self) -> float:
        """The seconds to leave between any two requests of the installation."""
        return 1 / (self.rate * SHARE_OF_RATE)


def contact_email() -> str:
    return os.environ.get("NCBI_EMAIL", "").strip()


def _rate(text: str) -> float | None:
    if not text:
        return None
    try:
        rate = float(text)
    except ValueError:
        rate = math.nan
    if not 0.1 <= rate < math.inf:
        raise InvalidAccessError("NCBI_REQUESTS_PER_SECOND must be a number, 0.1 or more.")
    return rate
