from typing import Any

from django import forms
from django.contrib.auth.forms import BaseUserCreationForm

from cobbtrack.accounts.models import ApiToken, User


class FirstAccountForm(BaseUserCreationForm):
    is_surgeon = forms.BooleanField(
        label="I am a surgeon",
        required=False,
        help_text="Surgeons sign off measurements and close alerts.",
    )

    class Meta:
        model = User
        fields = ["username", "name", "email", "is_surgeon"]


class AccountForm(forms.ModelForm):
    class Meta:
        model = User
        fields = ["username", "name", "email", "is_surgeon", "is_administrator", "is_active"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        # The audit trail knows people by their username.
        self.fields["username"].disabled = not self.instance._state.adding

    def clean(self) -> dict[str, Any]:
        super().clean()
        values = self.cleaned_data
        others = User.objects.filter(is_administrator=True, is_active=True).exclude(pk=self.instance.pk)
        if not (values["is_administrator"] and values["is_active"]) and not others.exists():
            raise forms.ValidationError("This is the only administrator. Make someone else one first.")
        if values["is_surgeon"] and not values.get("email") and "email" not in self.errors:
            self.add_error("email", "A surgeon needs an address, to be told of high alerts.")
        return values


class TokenForm(forms.Form):
    name = forms.CharField(max_length=100, help_text="The integration's name, as the audit trail will show it.")
    days = forms.IntegerField(label="Valid for (days)", min_value=1, max_value=3650, initial=ApiToken.DEFAULT_DAYS)
    is_read_only = forms.BooleanField(label="Read-only", required=False, initial=True)
