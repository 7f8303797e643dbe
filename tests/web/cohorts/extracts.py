"""Small extracts, and the steps that upload them."""

from pathlib import Path

from django.conf import settings
from django.core.files.uploadedfile import SimpleUploadedFile

from mir_web.cohorts.actions import upload_cohort
from mir_web.jobs.runner import run_here

WARD = """patient_id,visit_id,full_name,age,sex,visit_date,icd10_code
MRN-7001,ENC-1,Quillfeather,54,F,2020-03-01,I10
MRN-7001,ENC-1,Quillfeather,54,F,2020-03-01,E11.9
MRN-7001,ENC-2,Quillfeather,55,F,2021-04-20,I10
MRN-7002,ENC-3,Thistlewood,30,M,2020-05-17,J45.909
"""
# Whether the day or the month comes first cannot be told.
AMBIGUOUS = "patient_id,visit_date,icd10_code\n1,01/02/2020,I10\n1,03/04/2020,E11.9\n2,05/06/2020,I10\n"


def as_file(text, name="ward.csv"):
    return SimpleUploadedFile(name, text.encode())


def uploaded(owner, text=WARD, name="ward.csv", **options):
    cohort = upload_cohort(files=[as_file(text, name)], owner=owner, **options)
    run_here(cohort, wait=False)
    return cohort


def files_of(cohort):
    return sorted(path.name for path in Path(settings.MEDIA_ROOT, cohort.folder).rglob("*") if path.is_file())


def complaints(visits):
    """An extract of free text, with a visit for each list of complaints."""
    rows = (
        f'{number},"{text.replace(chr(34), chr(34) * 2)}"'
        for number, texts in enumerate(visits)
        for text in texts
    )
    return "\n".join(["visit_id,complaint", *rows])
