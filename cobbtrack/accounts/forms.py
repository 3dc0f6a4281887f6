from django import forms
from django.contrib.auth.forms import BaseUserCreationForm

from cobbtrack.accounts.models import User


class FirstAccountForm(BaseUserCreationForm):
    is_surgeon = forms.BooleanField(
        label="I am a surgeon",
        required=False,
        help_text="Surgeons sign off measurements and close alerts. They need an e-mail address.",
    )

    class Meta:
        model = User
        fields = ["username", "name", "email", "is_surgeon"]
