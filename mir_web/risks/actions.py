"""Starting a risk analysis. After that, `analyses.actions` changes it like any other."""

from __future__ import annotations

from collections.abc import Mapping
from textwrap import shorten
from typing import TYPE_CHECKING, Any

from miner.risk.options import RiskOptions
from mir_web.analyses.actions import launch
from mir_web.analyses.models import Analysis
from mir_web.cohorts.models import Cohort
from mir_web.risks.steps import assess

if TYPE_CHECKING:
    from django.contrib.auth.models import User

NAME_LENGTH = 80


def start_risk_analysis(
    *, cohort: Cohort, author: User | None, options: Mapping[str, Any], name: str = "", blinded: bool = False
) -> Analysis:
    """`options` has the flags of `mir risk`, with underscores. What is absent or null takes its default."""
    mining = RiskOptions.from_dict(options).to_dict()
    name = name or shorten(f"Risk of {' or '.join(mining['outcome'])}", NAME_LENGTH)
    analysis = Analysis(
        kind=Analysis.Kinds.RISK, cohort=cohort, author=author, name=name, blinded=blinded, mining=mining
    )
    return launch(analysis, first_step=assess, options=options)
