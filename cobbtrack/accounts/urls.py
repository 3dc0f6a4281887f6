"""Of allauth, only sign-in, passwords and TOTP: there is no sign-up and no reset by e-mail."""

from allauth.account import views as allauth
from django.urls import include, path

from cobbtrack.accounts import shown_once, views

urlpatterns = [
    path("login/", allauth.login, name="account_login"),
    path("logout/", allauth.logout, name="account_logout"),
    path("inactive/", allauth.account_inactive, name="account_inactive"),
    path("reauthenticate/", allauth.reauthenticate, name="account_reauthenticate"),
    path("password/", allauth.password_change, name="account_change_password"),
    path("2fa/", include("allauth.mfa.urls")),
    path("first/<str:key>/", views.first_account, name="first_account"),
    path("choose-password/<uuid:user_id>/<str:key>/", views.choose_password, name="choose_password"),
    path("session/", views.session_state, name="session_state"),
    path("session/activity/", views.session_activity, name="session_activity"),
    path("people/", views.accounts, name="accounts"),
    path("people/new/", views.edit_account, name="new_account"),
    path("people/<uuid:user_id>/", views.edit_account, name="edit_account"),
    path("people/<uuid:user_id>/reset/", views.reset_account, name="reset_account"),
    path("secret/<uuid:secret_id>/", shown_once.secret, name="secret"),
    path("tokens/", views.tokens, name="tokens"),
    path("tokens/<uuid:token_id>/revoke/", views.revoke_token, name="revoke_token"),
]
