"""Single sign-on, which is off until an operator names an OpenID Connect provider."""

from dataclasses import dataclass, field
from urllib.parse import urlsplit

from cobbtrack.settings.environment import IS_DEMO, LOOPBACK_HOSTS, listed, matching, setting


@dataclass(frozen=True)
class SignOn:
    issuer: str
    client_id: str
    client_secret: str = field(repr=False)
    name: str
    scopes: list[str]
    groups_claim: str
    staff_groups: list[str]
    surgeon_groups: list[str]
    administrator_groups: list[str]


def _issuer(text: str) -> str:
    url = urlsplit(matching(r"|https?://[^\s?#@/]+(/[^\s?#]*)?")(text))
    if url.scheme == "http" and url.hostname not in (*LOOPBACK_HOSTS, "::1"):
        raise ValueError
    return text.rstrip("/")


def _scopes(text: str) -> list[str]:
    return list(dict.fromkeys(["openid", *text.replace(",", " ").split()]))


def _groups(role: str) -> list[str]:
    return setting(f"COBBTRACK_OIDC_{role}_GROUPS", "", listed(str), "List the groups' names, with commas.")


def from_environment() -> SignOn | None:
    issuer = setting(
        "COBBTRACK_OIDC_ISSUER", "", _issuer, "Give the provider's issuer, such as https://login.example.org/hospital."
    )
    if not issuer:
        return None
    registered = "Give the one that the provider registered for CobbTrack."
    return SignOn(
        issuer=issuer,
        client_id=setting("COBBTRACK_OIDC_CLIENT_ID", "", matching(".+"), registered),
        client_secret=setting("COBBTRACK_OIDC_CLIENT_SECRET", "", matching(".+"), registered),
        name=setting("COBBTRACK_OIDC_NAME", "your hospital account", matching(".{1,40}"), "Use 40 letters at most."),
        scopes=setting("COBBTRACK_OIDC_SCOPES", "openid profile email", _scopes, "List them with spaces."),
        groups_claim=setting("COBBTRACK_OIDC_GROUPS_CLAIM", "groups", matching(r"\S+"), "Give one claim's name."),
        staff_groups=_groups("STAFF"),
        surgeon_groups=_groups("SURGEON"),
        administrator_groups=_groups("ADMINISTRATOR"),
    )


SIGN_ON = None if IS_DEMO else from_environment()
SOCIALACCOUNT_ADAPTER = "cobbtrack.accounts.sign_on.adapter.SignOnAdapter"
