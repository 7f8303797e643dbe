"""The step that finds a risk analysis's rules."""

from copy import copy
from dataclasses import replace

from miner.extracts.scope import Selection
from miner.risk.options import RiskOptions
from mir_web.analyses.items import selected_cohort
from mir_web.analyses.models import Analysis
from mir_web.analyses.steps import wait_for_cohort
from mir_web.jobs.models import Queue
from mir_web.jobs.steps import Work, step


@step(queue=Queue.MINING)
def assess(work: Work[Analysis]) -> None:
    from miner.risk import assess_risk, study_of
    from mir_web.risks.storing import store_assessment

    analysis = work.job
    wait_for_cohort(analysis)
    work.report("Finding who is at risk")
    selection, options = Selection.from_dict(analysis.selection), RiskOptions.from_dict(analysis.mining)
    whole = copy(analysis)
    whole.selection = Selection(level=selection.level).to_dict()
    study = study_of(selected_cohort(whole), options, selection)
    assessment = assess_risk(study, replace(options, min_patients=options.patient_floor(len(study))))
    work.report("Summarising the rules")
    store_assessment(work, assessment)
