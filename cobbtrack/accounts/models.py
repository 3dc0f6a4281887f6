import hashlib
import secrets
import uuid
from datetime import timedelta
from typing import Any, ClassVar

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.auth.validators import UnicodeUsernameValidator
from django.core.exceptions import ValidationError
from django.db import models
from django.db.models.functions import Lower
from django.utils import timezone
from django.utils.crypto import salted_hmac

# Actors of the audit trail who have no account, and whose names no account may take.
ANONYMOUS = "anonymous"
SYSTEM = "system"


class UserManager(BaseUserManager["User"]):
    def create_user(self, username: str, password: str | None = None, **fields: Any) -> "User":
        user = User(username=username, **fields)
        user.set_password(password)
        user.save()
        return user

    def create_superuser(self, username: str, password: str | None = None, **fields: Any) -> "User":
        """Django's `createsuperuser` calls this."""
        return self.create_user(username, password, is_administrator=True, **fields)

    def surgeons(self) -> models.QuerySet["User"]:
        """Those who may be chosen as a patient's surgeon, or to filter a list by."""
        return self.filter(is_surgeon=True, is_active=True)


class User(AbstractBaseUser):
    """Every account is staff; a surgeon's and an administrator's rights come on top."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    username = models.CharField(max_length=150, unique=True, validators=[UnicodeUsernameValidator()])
    name = models.CharField("full name", max_length=150, blank=True)
    email = models.EmailField("e-mail", blank=True, help_text="Where a surgeon is told of high alerts.")
    is_surgeon = models.BooleanField(
        "surgeon", default=False, help_text="Signs off measurements, records operations and closes alerts."
    )
    is_administrator = models.BooleanField(
        "administrator", default=False, help_text="Manages accounts, policy and integrations."
    )
    is_active = models.BooleanField("may sign in", default=True)
    follows_groups = models.BooleanField("roles follow the provider's groups", default=False, editable=False)
    sessions_ended = models.PositiveIntegerField(default=0, editable=False)

    objects: ClassVar[UserManager] = UserManager()
    USERNAME_FIELD = "username"
    EMAIL_FIELD = "email"

    class Meta:
        ordering = ["name", "username"]
        constraints = [
            models.UniqueConstraint(
                Lower("username"), name="one_account_per_username", violation_error_message="That username is taken."
            )
        ]

    def __str__(self) -> str:
        return self.name or self.username

    def clean(self) -> None:
        super().clean()
        if self._state.adding and self.username.lower() in (ANONYMOUS, SYSTEM):
            raise ValidationError({"username": "That username is taken."})
        if self.is_active_surgeon and not self.email:
            raise ValidationError({"email": "A surgeon needs an address, to be told of high alerts."})

    @property
    def is_active_surgeon(self) -> bool:
        return self.is_surgeon and self.is_active

    @property
    def uses_sign_on(self) -> bool:
        return not self.has_usable_password() and User.objects.exclude(socialaccount=None).contains(self)

    def end_sessions(self) -> None:
        """For good: they do not come back when a disabled account is enabled again. Its links end too."""
        self.sessions_ended += 1
        self.save(update_fields=["sessions_ended"])

    def get_session_auth_hash(self) -> str:
        return salted_hmac("session", f"{self.password} {self.sessions_ended}", algorithm="sha256").hexdigest()


class ApiToken(models.Model):
    """An integration's key. Only its hash is kept."""

    DEFAULT_DAYS = 365

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    name = models.CharField(max_length=100)
    sha256 = models.CharField(max_length=64, unique=True)
    is_read_only = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField()
    revoked_at = models.DateTimeField(null=True)
    last_used_minute = models.DateTimeField(null=True)
    requests_that_minute = models.PositiveIntegerField(default=0)

    def __str__(self) -> str:
        return f"API: {self.name}"

    @staticmethod
    def hash_of(secret: str) -> str:
        return hashlib.sha256(secret.encode()).hexdigest()

    @classmethod
    def issue(cls, name: str, is_read_only: bool = False, days: int = DEFAULT_DAYS) -> str:
        secret, expires_at = f"cobb_{secrets.token_urlsafe(32)}", timezone.now() + timedelta(days=days)
        cls.objects.create(name=name, sha256=cls.hash_of(secret), is_read_only=is_read_only, expires_at=expires_at)
        return secret

    @property
    def is_valid(self) -> bool:
        return self.revoked_at is None and self.expires_at > timezone.now()


class AuditEvent(models.Model):
    """Append-only, by the database's own triggers. It holds ids alone, so it can outlive an erased patient."""

    class Kind(models.TextChoices):
        VIEW = "view"
        PICTURE = "picture"
        DOWNLOAD = "download"
        CHANGE = "change"
        REFUSAL = "refusal"
        SIGN_IN = "sign_in", "Sign-in"

    at = models.DateTimeField(default=timezone.now)
    actor = models.CharField(max_length=160, db_index=True)
    kind = models.CharField(max_length=10, choices=Kind)
    what = models.CharField(max_length=300)
    patient_id = models.UUIDField(null=True, db_index=True)

    class Meta:
        # SQLite loses the triggers when a migration rebuilds this table, as a new or altered column makes it do.
        indexes = [models.Index(fields=["at"])]


class AuditValues(models.Model):
    """An event's old and new values. They may name a patient, so they are kept apart and erased with her."""

    event = models.OneToOneField(AuditEvent, models.PROTECT, primary_key=True, related_name="recorded_values")
    # Shared by the events of one deed that concerned several patients: erasing any of them erases all its values.
    deed = models.UUIDField(db_index=True)
    changes = models.JSONField()
