"""Creating and managing accounts and tokens."""

from uuid import UUID

from allauth.account.adapter import get_adapter
from allauth.mfa.models import Authenticator
from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import SetPasswordForm
from django.contrib.auth.tokens import default_token_generator
from django.core.exceptions import PermissionDenied
from django.db.models import Exists, OuterRef
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.utils.crypto import constant_time_compare
from django.views.decorators.http import require_POST

from cobbtrack.accounts import audit, links
from cobbtrack.accounts.access import SignedInRequest, administrators_only, passive
from cobbtrack.accounts.forms import AccountForm, FirstAccountForm, TokenForm
from cobbtrack.accounts.models import ApiToken, User

SPENT_LINK = "This link has been used or has expired. Sign in, or ask an administrator for a new one."


@login_not_required
def first_account(request: HttpRequest, key: str) -> HttpResponse:
    if User.objects.exists() or not constant_time_compare(key, links.first_account_key()):
        raise PermissionDenied(SPENT_LINK)
    form = FirstAccountForm(request.POST or None, instance=User(is_administrator=True, is_surgeon=True))
    if not form.is_valid():
        lead = "This account will be the clinic's administrator."
        return render(
            request,
            "forms/page.html",
            {"title": "Create the first account", "lead": lead, "form": form, "submit": "Create account"},
        )
    user = form.save()
    audit.changed(user, "created the first account")
    get_adapter(request).login(request, user)
    return redirect("worklist")


@login_not_required
def choose_password(request: HttpRequest, user_id: UUID, key: str) -> HttpResponse:
    user = User.objects.filter(pk=user_id, is_active=True).first()
    if user is None or not default_token_generator.check_token(user, key):
        raise PermissionDenied(SPENT_LINK)
    form = SetPasswordForm(user, request.POST or None)
    if not form.is_valid():
        return render(
            request,
            "forms/page.html",
            {"title": "Choose a password", "lead": f"Your username is {user.username}.", "form": form},
        )
    form.save()
    audit.changed(user, "chose a password")
    messages.success(request, "Your password is set. Sign in with it.")
    return redirect("account_login")


@passive
def session_state(request: SignedInRequest) -> HttpResponse:
    """Lets an open page learn that its session has ended, and leave the screen."""
    return JsonResponse({})


def session_activity(request: SignedInRequest) -> HttpResponse:
    """Lets a page report keys and clicks that needed no request."""
    return JsonResponse({})


@administrators_only
def accounts(request: SignedInRequest) -> HttpResponse:
    people = User.objects.annotate(has_totp=Exists(Authenticator.objects.filter(user=OuterRef("pk"))))
    return render(request, "administration/accounts.html", {"people": people})


def _show_password_link(request: SignedInRequest, user: User) -> HttpResponse:
    lead = f"Give this link to {user}. It lets them choose a password, once, within three days."
    return render(
        request,
        "administration/secret.html",
        {"title": "Password link", "lead": lead, "secret": links.password_link(user), "back": "accounts"},
    )


@administrators_only
def edit_account(request: SignedInRequest, user_id: UUID | None = None) -> HttpResponse:
    account = get_object_or_404(User, pk=user_id) if user_id else None
    form = AccountForm(request.POST or None, instance=account)
    if not form.is_valid():
        return render(request, "administration/account.html", {"form": form, "account": account})
    if account is None:
        form.instance.set_unusable_password()
    user = form.save()
    rights = [right for right in ("is_surgeon", "is_administrator", "is_active") if getattr(user, right)]
    audit.changed(request.user, f"saved account {user.username}: {', '.join(rights)}")
    return redirect("accounts") if account else _show_password_link(request, user)


@administrators_only
@require_POST
def reset_account(request: SignedInRequest, user_id: UUID) -> HttpResponse:
    user = get_object_or_404(User, pk=user_id)
    user.set_unusable_password()
    user.save()
    Authenticator.objects.filter(user=user).delete()
    audit.changed(request.user, f"reset the sign-in of {user.username}")
    return _show_password_link(request, user)


@administrators_only
def tokens(request: SignedInRequest) -> HttpResponse:
    form = TokenForm(request.POST or None)
    if not form.is_valid():
        return render(
            request, "administration/tokens.html", {"form": form, "tokens": ApiToken.objects.order_by("-created_at")}
        )
    secret = ApiToken.issue(**form.cleaned_data)
    audit.changed(request.user, f"issued a token to {form.cleaned_data['name']}")
    return render(
        request,
        "administration/secret.html",
        {"title": "New token", "lead": "Copy it now. It is not shown again.", "secret": secret, "back": "tokens"},
    )


@administrators_only
@require_POST
def revoke_token(request: SignedInRequest, token_id: UUID) -> HttpResponse:
    token = get_object_or_404(ApiToken, pk=token_id)
    ApiToken.objects.filter(pk=token_id, revoked_at=None).update(revoked_at=timezone.now())
    audit.changed(request.user, f"revoked the token of {token.name}")
    return redirect("tokens")
