"""The tokens of integrations."""

from typing import Any
from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from cobbtrack.accounts.access import SignedInRequest, needs
from cobbtrack.accounts.models import ApiToken
from cobbtrack.accounts.permissions import Permission
from cobbtrack.accounts.shown_once import show_once
from cobbtrack.accounts.tokens import issue, revoke
from measurements.web.shortcuts import form_page, posted


class TokenForm(forms.Form):
    name = forms.CharField(max_length=100, help_text="The integration's name, as the audit trail will show it.")
    days = forms.IntegerField(label="Valid for (days)", min_value=1, max_value=3650, initial=ApiToken.DEFAULT_DAYS)
    is_read_only = forms.BooleanField(label="Read-only", required=False, initial=True)


@needs(Permission.ADMINISTER)
def tokens(request: SignedInRequest) -> HttpResponse:
    def save(**terms: Any) -> HttpResponse:
        lead = "Copy it now. It is not shown again."
        return show_once(request, title="New token", lead=lead, secret=issue(request.user, **terms), back="tokens")

    issued = ApiToken.objects.order_by("-created_at")
    return form_page(request, TokenForm(posted(request)), save, "administration/tokens.html", tokens=issued)


@needs(Permission.ADMINISTER)
@require_POST
def revoke_token(request: SignedInRequest, token_id: UUID) -> HttpResponse:
    token = get_object_or_404(ApiToken, pk=token_id)
    revoke(request.user, token)
    messages.success(request, f"The token of {token.name} is revoked.")
    return redirect("tokens")
