"""The pages of an account: its password, its tokens and its audit trail."""

from typing import Any

from django.contrib import messages
from django.contrib.auth import views as auth
from django.contrib.auth.models import User
from django.contrib.messages.views import SuccessMessageMixin
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from mir_web.accounts import audit
from mir_web.accounts.forms import SignInForm, TokenForm
from mir_web.accounts.models import Token
from mir_web.accounts.tokens import issue_token, revoke_token

EVENTS_PER_PAGE = 50


def signed_in(request: HttpRequest) -> User:
    if not isinstance(request.user, User):
        raise PermissionDenied
    return request.user


class SignIn(auth.LoginView):
    template_name = "accounts/login.html"
    form_class = SignInForm
    extra_context = {"has_accounts": User.objects.exists}


class ChangePassword(SuccessMessageMixin[Any], auth.PasswordChangeView):
    template_name = "accounts/password.html"
    success_url = "/"
    success_message = "Your password is changed, and your other sessions are ended."


class AcceptInvitation(auth.PasswordResetConfirmView):
    template_name = "accounts/invitation.html"
    success_url = "/"
    post_reset_login = True
    post_reset_login_backend = "django.contrib.auth.backends.ModelBackend"


@never_cache
def tokens(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    form = TokenForm(request.POST if request.method == "POST" else None)
    secret = None
    if form.is_valid():
        # Shown in this reply: a redirect would have to keep the secret somewhere.
        secret, form = issue_token(user=user, name=form.cleaned_data["name"]), TokenForm()
    context = {"form": form, "secret": secret, "tokens": Token.objects.filter(user=user).order_by("-pk")}
    return render(request, "accounts/tokens.html", context)


@require_POST
def revoke(request: HttpRequest, pk: int) -> HttpResponse:
    revoke_token(token=get_object_or_404(Token, pk=pk, user=request.user))
    messages.success(request, "The token is revoked.")
    return redirect("accounts:tokens")


def trail(request: HttpRequest) -> HttpResponse:
    page = Paginator(audit.events_for(signed_in(request)), EVENTS_PER_PAGE).get_page(request.GET.get("page"))
    return render(request, "accounts/audit.html", {"page": page})
