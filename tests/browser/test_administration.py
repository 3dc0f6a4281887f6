import pytest

from cobbtrack.accounts import tokens
from cobbtrack.accounts.models import ApiToken, User
from measurements.models import Webhook
from measurements.services.accounts import change_account
from tests.accounts.provider import Provider, sign_on_settings
from tests.browser.conftest import DESKTOP, PHONE, TABLET
from tests.clinic import PASSWORD

WIDTHS = (PHONE, TABLET, DESKTOP)
LONG_NAME = "Dr Wolfeschlegelsteinhausen-Bergerdorff"


@pytest.fixture
def administrator(clinic, visit):
    return visit(clinic).sign_in("administrator")


def test_every_tab_fits_a_phone(clinic, administrator):
    clinic.imported((190, 30), (10, 45))
    change_account(clinic.surgeon, clinic.administrator, name=LONG_NAME, email=f"{'w' * 40}@orthopaedics.clinic.test")
    tokens.issue(clinic.administrator, "RegionalPaediatricSpineRegistryNightlyExport", False, 30)
    administrator.click("Administration")
    for tab in ("Status", "Accounts", "Alert policy", "API tokens", "Webhooks and deliveries", "Audit trail"):
        administrator.click(tab)
        administrator.inspects(tab.lower().replace(" ", "-"), WIDTHS)


def test_the_policy_is_counted_and_then_saved(clinic, administrator):
    clinic.imported((190, 30), (10, 35))
    administrator.page.goto("/administration/policy/")
    administrator.fill({"Progression (°)": 4}, "Save policy")
    administrator.sees("1 alert will change")
    administrator.inspects("policy-counted", WIDTHS)
    administrator.click("Save this policy")
    administrator.sees("Policy 2")


def test_a_token_is_issued_once_despite_a_double_click_and_a_reload(administrator):
    administrator.page.goto("/accounts/tokens/")
    administrator.fill({"Name": "Registry"})
    administrator.page.get_by_role("button", name="Issue token").dblclick()
    administrator.sees("cobb_")
    administrator.page.reload()
    administrator.sees("It was shown once")
    assert ApiToken.objects.count() == 1
    administrator.click("Done")
    administrator.click("Revoke")
    administrator.sees("Revoked")


def test_reloading_a_webhooks_secret_adds_no_second_webhook(administrator, settings):
    settings.WEBHOOK_ORIGINS = ["https://ehr.test"]
    administrator.page.goto("/administration/deliveries/")
    administrator.fill({"Address": "https://ehr.test/hook"}, "Add webhook")
    administrator.sees("whsec_")
    administrator.page.reload()
    administrator.sees("It was shown once")
    assert Webhook.objects.count() == 1


def test_a_leaving_surgeons_patients_are_handed_over(clinic, administrator):
    User.objects.create_user("lenke", name="Dr Lenke", email="lenke@clinic.test", is_surgeon=True)
    administrator.page.goto(f"/accounts/people/{clinic.surgeon.pk}/")
    administrator.page.get_by_label("May sign in").uncheck()
    administrator.click("Save")
    administrator.sees("Choose who takes over")
    administrator.inspects("account", WIDTHS)
    administrator.fill({"Hand 1 patient over to": "Dr Lenke"}, "Save")
    administrator.sees("1 patient went to Dr Lenke")


def test_required_totp_leads_to_its_set_up(clinic, visit, settings):
    settings.REQUIRE_TOTP = True
    staff = visit(clinic)
    staff.page.goto("/")
    staff.fill({"Username": "staff", "Password": PASSWORD}, "Sign in")
    staff.sees("Your clinic requires two-factor sign-in")
    staff.fill({"Password": PASSWORD}, "Confirm")
    staff.sees("Authenticator secret")
    staff.inspects("totp", WIDTHS)


def test_an_invited_person_signs_on_at_the_hospital(clinic, administrator, settings, tmp_path):
    with Provider(tmp_path, clinic.url) as hospital:
        settings.SIGN_ON = sign_on_settings(hospital.url)
        hospital.knows("u-123")
        page = administrator.page
        page.goto("/accounts/people/new/")
        administrator.fill({"Username": "nurse", "Full name": "Nurse Ito"}, "Save")
        page.goto(page.locator("#secret").inner_text())
        administrator.inspects("invitation", WIDTHS)
        for _ in ("by the link", "from the sign-in page"):
            administrator.click("Sign in with St Elsewhere")
            administrator.fill({"Hospital username": "u-123"}, "Continue")
            administrator.click("Nurse Ito")
            administrator.click("Sign out")
        administrator.inspects("sign-in", WIDTHS)
    # A page that asks after its session during a sign-out is told 401.
    administrator.faults = [fault for fault in administrator.faults if hospital.url not in fault and "401" not in fault]
