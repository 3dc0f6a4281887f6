"""Changing the alert policy."""

from dataclasses import asdict

from cobbtrack.accounts import audit
from cobbtrack.accounts.models import User
from measurements.models import Patient, PolicyVersion
from measurements.progression.policy import Policy
from measurements.services.alerts.evaluating import catch_up
from measurements.services.writing import writing


def change_policy(policy: Policy, administrator: User) -> int:
    """Gives the number of patients left for the sweep to evaluate."""
    with writing():
        version = PolicyVersion.objects.create(values=asdict(policy), author=administrator)
        Patient.objects.update(evaluated_on=None)
        audit.changed(administrator, f"set alert policy {version.pk}")
    return catch_up("The alert policy changed.", budget_s=3)
