"""A few invented citations whose rules and findings can be counted by hand."""

from django.core.files.uploadedfile import SimpleUploadedFile

from miner.extracts.mapping import Mapping
from mir_web.analyses.actions import start_analysis
from mir_web.cohorts.actions import upload_cohort
from mir_web.cohorts.models import Membership
from mir_web.jobs.runner import run_here

# (how many, publication type, headings)
GROUPS = [
    (6, "Case Reports", ["*Appendectomy", "Appendicitis/*surgery/diagnosis", "Humans"]),
    (2, "Case Reports", ["Appendicitis/*diagnosis", "Abdomen/diagnostic imaging", "Humans"]),
    (4, "Randomized Controlled Trial", ["*Heart Failure, Systolic", "*Heart Failure/drug therapy"]),
    (3, "Review", ["*Heart Failure", "Rats", "Animals"]),
    (4, "Review", ["*Asthma", "*Bronchitis"]),
    (1, "Review", ["*Asthma"]),
    (1, "Letter", ["Gout"]),
]


def nbib(groups=GROUPS):
    kinds = [(kind, headings) for count, kind, headings in groups for _ in range(count)]
    records = (
        [
            f"PMID- {pmid}",
            "DP  - 2001",
            f"TI  - Paper {pmid}",
            f"PT  - {kind}",
            *(f"MH  - {h}" for h in headings),
        ]
        for pmid, (kind, headings) in enumerate(kinds, 1)
    )
    return "\n\n".join(map("\n".join, records)) + "\n"


def upload(groups=GROUPS):
    return SimpleUploadedFile("pubmed-set.nbib", nbib(groups).encode())


def stored(owner, *, members_of=None, name="Papers", **mapping):
    cohort = upload_cohort(files=[upload()], owner=owner, name=name, mapping=Mapping.from_dict(mapping))
    run_here(cohort, wait=False)
    assert cohort.status == "done", cohort.message
    if members_of:
        Membership.objects.filter(cohort=members_of).update(cohort=cohort)
    return cohort


def analysed(cohort, **options):
    analysis = start_analysis(cohort=cohort, author=cohort.owner, options={"source": "sample", **options})
    run_here(analysis, wait=False)
    assert analysis.status == "done", analysis.message
    return analysis
