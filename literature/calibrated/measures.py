"""The three measures by which a link can be bridged."""

import math
from functools import cached_property, lru_cache

from literature.calibrated.bridges import Chain, ChainFinder, Meeting
from literature.calibrated.panel import PanelProfiles
from literature.calibrated.profiles import Reader

MEASURES = ("likeness", "strongest", "chain")


class Gauge:
    def __init__(self, reader: Reader, panel: PanelProfiles) -> None:
        self.reader = reader
        self.chains = ChainFinder(reader)
        self._panel = panel
        self.usual = lru_cache(maxsize=None)(self._usual)

    def measure(self, a: str, c: str) -> "Measured":
        return Measured(self, a, c)

    def _usual(self, concept: str) -> tuple[float, float]:
        return self._panel.likeness(self.reader.study(concept).profile, len(self.reader.vocabulary))


class Measured:
    """One link, measured without the citations that hold both its ends."""

    def __init__(self, gauge: Gauge, a: str, c: str) -> None:
        self._gauge, self._ends = gauge, (a, c)
        reader = gauge.reader
        self.meeting = Meeting(*reader.apart(reader.study(a), reader.study(c)), len(reader.vocabulary))

    @property
    def sizes(self) -> list[float]:
        """The log of the citations read for each end, smaller first."""
        return sorted(math.log1p(profile.citations) for profile in (self.meeting.a, self.meeting.c))

    @property
    def likeness(self) -> float:
        """How many deviations more alike the ends are than each is to the panel, on average."""
        root = math.sqrt(self.meeting.cosine)
        return sum((root - mean) / spread for mean, spread in map(self._gauge.usual, self._ends)) / 2

    @property
    def strongest(self) -> float:
        return math.sqrt(self.meeting.strongest)

    @cached_property
    def chains(self) -> list[Chain]:
        return self._gauge.chains.find(*self._ends, self.meeting)

    @property
    def chain(self) -> float:
        return math.log1p(sum(math.sqrt(chain.strength) for chain in self.chains))
