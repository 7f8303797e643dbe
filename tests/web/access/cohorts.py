from django.core.files.uploadedfile import SimpleUploadedFile

from mir_web.cohorts.models import Cohort
from tests.web.access import OWNER, READERS, RESEARCHERS, SIGNED_IN, Rule


def cohort(w):
    return [w.cohort.pk]


def previewed(w):
    Cohort.objects.update(status="waiting", confirmed=False)
    return cohort(w)


def item(w):
    return [w.cohort.pk, 0]


def member(w):
    return [w.cohort.pk, w.reviewer.memberships.get().pk]


def files(w):
    return {"files": [SimpleUploadedFile("ward.csv", b"visit,code\n1,I10\n")]}


def share(w):
    return {"username": "outsider", "role": "reviewer"}


RULES = [
    Rule("cohorts:list", SIGNED_IN),
    Rule("cohorts:upload", SIGNED_IN),
    Rule("cohorts:upload", SIGNED_IN, method="post", data=files),
    Rule("cohorts:detail", READERS, args=cohort),
    Rule("cohorts:correct", OWNER, method="post", args=previewed),
    Rule("cohorts:confirm", OWNER, method="post", args=previewed),
    Rule("cohorts:items", READERS, args=cohort),
    Rule("cohorts:relink", RESEARCHERS, args=item),
    Rule("cohorts:relink", RESEARCHERS, method="post", args=item, data=lambda w: {"add": "Asthma"}),
    Rule("cohorts:visits", OWNER, args=cohort),
    Rule("cohorts:visits", OWNER, method="post", args=cohort, data=lambda w: {"extract_id": "1"}),
    Rule("cohorts:sharing", OWNER, args=cohort),
    Rule("cohorts:sharing", OWNER, method="post", args=cohort, data=share),
    Rule("cohorts:unshare", OWNER, method="post", args=member),
    Rule("cohorts:manage", OWNER, args=cohort),
    Rule("cohorts:manage", OWNER, method="post", args=cohort, data=lambda w: {"name": "Ward"}),
    Rule("cohorts:delete", OWNER, method="post", args=cohort),
    Rule("cohorts-api:list", SIGNED_IN),
    Rule("cohorts-api:list", SIGNED_IN, method="post", data=files),
    Rule("cohorts-api:detail", READERS, args=cohort),
    Rule("cohorts-api:detail", OWNER, method="patch", args=cohort, data=lambda w: {"name": "Ward"}),
    Rule("cohorts-api:detail", OWNER, method="delete", args=cohort),
    Rule("cohorts-api:reading", OWNER, args=cohort),
    Rule("cohorts-api:reading", OWNER, method="put", args=previewed, data=lambda w: {"mapping": {}}),
    Rule("cohorts-api:confirm", OWNER, method="post", args=previewed),
    Rule("cohorts-api:items", READERS, args=cohort),
    Rule("cohorts-api:item", RESEARCHERS, method="put", args=item, data=lambda w: {"concepts": []}),
    Rule("cohorts-api:visits", OWNER, args=cohort),
    Rule("cohorts-api:visits", OWNER, method="post", args=cohort, data=lambda w: {"extract_id": "1"}),
    Rule("cohorts-api:members", OWNER, args=cohort),
    Rule("cohorts-api:members", OWNER, method="post", args=cohort, data=share),
    Rule("cohorts-api:member", OWNER, method="delete", args=member),
]
