"""Who may open which page. A view needs a signed-in account unless it says otherwise."""

import time
from collections.abc import Callable
from typing import Any, TypeVar

from allauth.mfa.utils import is_mfa_enabled
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import logout
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.utils.deprecation import MiddlewareMixin

from cobbtrack.accounts.models import User
from cobbtrack.accounts.permissions import Permission, may, require
from cobbtrack.problems import problem

View = TypeVar("View", bound=Callable[..., Any])
ACTIVITY_STEP_S = 5  # the session is saved at most this often


class SignedInRequest(HttpRequest):
    user: User


def _marking(name: str, value: object) -> Callable[[View], View]:
    def mark(view: View) -> View:
        setattr(view, name, value)
        return view

    return mark


def needs(permission: Permission) -> Callable[[View], View]:
    """Keeps the page from those whom its service would refuse."""
    return _marking("permission", permission)


def surgeons_only(view: View) -> View:
    return _marking("role", "surgeon")(view)


def administrators_only(view: View) -> View:
    return _marking("role", "administrator")(view)


def passive(view: View) -> View:
    """For what a page asks by itself: it does not count as the person being there."""
    return _marking("is_passive", True)(view)


class AccessMiddleware(MiddlewareMixin):
    def process_view(self, request: HttpRequest, view: Any, args: Any, kwargs: Any) -> HttpResponse | None:
        if request.user.is_authenticated:
            self._sign_out_if_idle(request, getattr(view, "is_passive", False) or "X-Passive" in request.headers)
        if not getattr(view, "login_required", True):
            return None
        if not request.user.is_authenticated:
            if request.headers.get("Accept") == "application/json":
                return JsonResponse(problem("not_authenticated", "You were signed out. Sign in again."), status=401)
            return redirect_to_login(request.get_full_path())
        is_own_account = view.__module__.startswith("allauth.") or request.path.startswith("/accounts/session/")
        if settings.REQUIRE_TOTP and not is_own_account and not is_mfa_enabled(request.user):
            return redirect("mfa_activate_totp")
        if permission := getattr(view, "permission", None):
            require(request.user, permission)
        role = getattr(view, "role", None)
        if role and not getattr(request.user, f"is_{role}"):
            raise PermissionDenied(f"Only {role}s may do this. An administrator can change your role.")
        return None

    def _sign_out_if_idle(self, request: HttpRequest, is_passive: bool) -> None:
        now = time.time()
        idle_s = now - request.session.setdefault("active_at", now)
        if idle_s > settings.IDLE_MINUTES * 60:
            logout(request)
            messages.info(request, f"You were signed out after {settings.IDLE_MINUTES} minutes without activity.")
        elif idle_s > ACTIVITY_STEP_S and not is_passive:
            request.session["active_at"] = now


def what_the_user_may(request: HttpRequest) -> dict[str, Any]:
    """For templates: `{% if may.SIGN_OFF_FILMS %}`."""
    user = request.user
    return {"may": {permission.name: isinstance(user, User) and may(user, permission) for permission in Permission}}
