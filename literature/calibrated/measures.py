"""The three measures by which a link can be bridged."""

import math
from functools import cached_property

from literature.calibrated.bridges import Chain, ChainFinder, Meeting
from literature.calibrated.panel import Panel
from literature.calibrated.profiles import Reader

# Some concepts resemble everything. This much of what the ends share with the panel is discounted.
_USUAL_DISCOUNT = 0.8
# A large literature covers many topics, which dilutes any one link. Added per log of its citations read.
_SIZE_CREDIT = 0.022


class Gauge:
    def __init__(self, reader: Reader, panel: Panel) -> None:
        self.reader, self.panel = reader, panel
        self.chains = ChainFinder(reader)


class Measured:
    """One link, measured without the citations that hold both its ends."""

    def __init__(self, gauge: Gauge, a: str, c: str) -> None:
        self._gauge = gauge
        self._studies = gauge.reader.study(a), gauge.reader.study(c)
        self.meeting = Meeting(*gauge.reader.apart(*self._studies), len(gauge.reader.vocabulary))

    @cached_property
    def likeness(self) -> float:
        """How much more alike the two profiles are than either is to the panel's."""
        usual = sum(map(self._gauge.panel.root_cosine, self._studies)) / 2
        read = max(self.meeting.a.citations, self.meeting.c.citations)
        return math.sqrt(self.meeting.cosine) - _USUAL_DISCOUNT * usual + _SIZE_CREDIT * math.log1p(read)

    @cached_property
    def chains(self) -> list[Chain]:
        a, c = self._studies
        return self._gauge.chains.find(a.concept, c.concept, self.meeting)

    @property
    def chain_strength(self) -> float:
        return self.chains[0].strength if self.chains else 0.0
