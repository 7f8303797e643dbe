from django.contrib.auth.models import User

from mir_web.accounts.actions import create_account, invitation_path
from mir_web.accounts.tokens import issue_token
from tests.web.access import OWNER, PUBLIC, SIGNED_IN, Rule


def owners_token(w):
    issue_token(user=w.owner)
    return [w.owner.tokens.latest("pk").pk]


def invitation(w):
    create_account(username="invited", password=None, by=w.owner)
    return invitation_path(user=User.objects.get(username="invited"), by=w.owner).split("/")[-3:-1]


RULES = [
    Rule("accounts:login", PUBLIC),
    Rule("accounts:logout", SIGNED_IN, method="post"),
    Rule("accounts:invitation", PUBLIC, args=invitation),
    Rule("accounts:password", SIGNED_IN),
    Rule("accounts:tokens", SIGNED_IN),
    Rule("accounts:tokens", SIGNED_IN, method="post", data=lambda w: {"name": "nightly"}),
    Rule("accounts:revoke", OWNER, method="post", args=owners_token),
    Rule("accounts:audit", SIGNED_IN),
    Rule("accounts-api:token-list", SIGNED_IN),
    Rule("accounts-api:token-detail", OWNER, method="delete", args=owners_token),
    Rule("accounts-api:audit-list", SIGNED_IN),
]
