from mir_web.cohorts.models import Cohort
from mir_web.notes.models import TextModel
from tests.notes.invented import invented_notes
from tests.web.access import OWNER, SIGNED_IN, Rule
from tests.web.notes.made import upload


def model(w):
    Cohort.objects.update(has_notes=True)
    return [TextModel.objects.create(name=w.cohort.name, owner=w.owner, status="done").pk]


def notes(w):
    # The walk sends multipart to an endpoint only when it sees `files`.
    return {"train": upload(invented_notes(9)), "files": ""}


def labelling(w):
    return {"cohort": w.cohort.pk, "name": "smoking"}


def concept(w):
    return {"concept": "Gout"}


RULES = [
    Rule("notes:index", SIGNED_IN),
    Rule("notes:train", SIGNED_IN),
    Rule("notes:train", SIGNED_IN, method="post", data=notes),
    Rule("notes:concept", SIGNED_IN, query=concept),
    Rule("notes:model", OWNER, args=model),
    Rule("notes:clusters", OWNER, args=model),
    Rule("notes:label", OWNER, args=model),
    Rule("notes:label", OWNER, method="post", args=model, data=labelling),
    Rule("notes:delete", OWNER, method="post", args=model),
    Rule("notes-api:list", SIGNED_IN),
    Rule("notes-api:list", SIGNED_IN, method="post", data=notes),
    Rule("notes-api:detail", OWNER, args=model),
    Rule("notes-api:detail", OWNER, method="delete", args=model),
    Rule("notes-api:clusters", OWNER, args=model),
    Rule("notes-api:labellings", OWNER, args=model),
    Rule("notes-api:labellings", OWNER, method="post", args=model, data=labelling),
    Rule("notes-api:importance", SIGNED_IN, query=concept),
]
