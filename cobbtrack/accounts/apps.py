from django.apps import AppConfig


class AccountsConfig(AppConfig):
    name = "cobbtrack.accounts"

    def ready(self) -> None:
        from cobbtrack.accounts import sign_in_events  # noqa: F401 (importing it connects its receivers)
