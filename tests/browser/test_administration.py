from playwright.sync_api import expect

from tests.sites import PASSWORD


def test_an_administrators_day(site, visit):
    site.add_patient()
    administrator = visit(site).sign_in("administrator")
    administrator.click("Administration")
    administrator.sees("Running")
    for tab in ("Status", "Accounts", "Alert policy", "API tokens", "Webhooks and deliveries", "Audit trail"):
        administrator.click(tab)
        administrator.inspects(tab.lower().replace(" ", "-"))
    administrator.click("Alert policy")
    administrator.fill({"Progression (°)": 7}, "Save policy")
    administrator.sees("Policy 2")
    administrator.click("API tokens")
    administrator.fill({"Name": "Registry"}, "Issue token")
    administrator.inspects("secret")
    administrator.click("Done")
    administrator.click("Revoke")
    administrator.sees("Revoked")
    administrator.click("Webhooks and deliveries")
    administrator.fill({"Address": "https://ehr.test/hook"}, "Add webhook")
    administrator.sees("whsec_")
    administrator.page.goto("/accounts/people/new/")
    administrator.inspects("account")
    for name, path in {"two-factor": "2fa/", "password": "password/", "reauthenticate": "2fa/totp/activate/"}.items():
        administrator.page.goto(f"/accounts/{path}")
        administrator.inspects(name)
    administrator.fill({"Password": PASSWORD}, "Confirm")
    administrator.inspects("totp")
    administrator.page.goto("/api/v1/docs/")
    expect(administrator.page.get_by_text("/api/v1/studies/", exact=True).first).to_be_visible()
