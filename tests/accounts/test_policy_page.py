"""Changing the alert policy."""

from dataclasses import fields

import pytest

from measurements.models import PolicyVersion
from measurements.progression.policy import Policy
from measurements.services.alerts.policy import Effect, change_policy, preview
from tests.accounts.people import filled

PAGE = "/administration/policy/"


@pytest.fixture
def administrator(clinic):
    return clinic.browser("administrator")


def propose(client, page=None, **numbers):
    return client.post(PAGE, filled(page or client.get(PAGE), **numbers), follow=True)


def confirm(client, page, **edits):
    return propose(client, page, confirmed=page.context["proposal"]["fingerprint"], **edits)


@pytest.mark.parametrize(
    ("numbers", "complaint"),
    [
        ({"moderate_deg": 45}, "must start above"),
        ({"definite_progression_deg": 5}, "cannot be less than"),
        ({"marked_imbalance_mm": 10}, "cannot be less than"),
        ({"reversal_deg": -1}, "greater than or equal to 1"),
    ],
)
def test_numbers_that_make_no_sense_are_refused(administrator, numbers, complaint):
    assert complaint in propose(administrator, **numbers).text


def test_saving_says_first_how_many_alerts_will_change(clinic, administrator):
    clinic.imported((190, 30), (10, 42))
    page = propose(administrator, progression_deg=20, definite_progression_deg=20, severe_deg=45)
    assert "1 alert will change" in page.text and page.context["proposal"]["effects"]["High alerts withdrawn"] == 1
    assert len(clinic.alerts()) == 1
    confirm(administrator, page)
    assert clinic.alerts() == []


def test_a_number_edited_after_the_count_is_counted_again(administrator):
    page = confirm(administrator, propose(administrator, progression_deg=7), progression_deg=8)
    assert "Not saved yet" in page.text and PolicyVersion.objects.count() == 1


def test_saving_the_same_numbers_makes_no_version(administrator):
    assert "nothing to save" in propose(administrator).text and PolicyVersion.objects.count() == 1


def test_a_page_left_open_keeps_a_colleagues_change(clinic, administrator):
    left_open = administrator.get(PAGE)
    change_policy(Policy(reversal_deg=12), clinic.administrator)
    confirm(administrator, propose(administrator, left_open, progression_deg=7))
    assert PolicyVersion.current().policy == Policy(reversal_deg=12, progression_deg=7)


def test_a_version_shows_every_number_and_what_changed(clinic, administrator):
    change_policy(Policy(reversal_deg=12), clinic.administrator)
    page = administrator.get(PAGE)
    assert "from <b>10°</b> to <b>12°</b>" in page.text
    assert all(page.text.count(f'"row">{number.metadata["label"]}<') == 2 for number in fields(Policy))


def test_a_clinic_too_large_to_try_in_time_gets_an_estimate(clinic):
    for number in range(3):
        clinic.imported((190, 30), (10, 34), mrn=f"B-{number}", name=f"Bo Berg{number}")
        clinic.imported((190, 30), (10, 42), mrn=f"C-{number}", name=f"Cy Cole{number}")
    lenient = Policy(progression_deg=20, definite_progression_deg=20, severe_deg=45)
    hurried, whole = preview(lenient, budget_s=0), preview(lenient, budget_s=600)
    assert (hurried.patients_tried, hurried.is_estimate, whole.is_estimate) == (2, True, False)
    assert hurried.alerts == whole.alerts == {Effect.HIGH_WITHDRAWN: 3}
