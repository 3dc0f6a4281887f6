from measurements.models import Delivery
from measurements.services.outbound import delivery
from tests.browser.conftest import DESKTOP, PHONE, TABLET
from tests.exchange.peers import WebhookReceiver


def test_an_administrator_finds_who_was_not_told_and_sends_again(clinic, visit, settings, tmp_path):
    settings.EMAIL_BACKEND, settings.EMAIL_FILE_PATH = "django.core.mail.backends.filebased.EmailBackend", tmp_path
    with WebhookReceiver(500, 500) as ehr:
        settings.WEBHOOK_ORIGINS = [ehr.origin]
        delivery.add_webhook(f"{ehr.origin}/hook", clinic.administrator)
        clinic.imported((190, 22), (10, 32))
        for _ in range(2):
            clinic.skip_the_wait()
            clinic.work()
        administrator = visit(clinic).sign_in("administrator")
        administrator.sees("No e-mail has reached Dr Cobb")
        administrator.inspects("not-told", [DESKTOP])
        administrator.page.goto("/administration/")
        administrator.inspects("status", [PHONE, TABLET, DESKTOP])
        administrator.click("See Deliveries")
        administrator.inspects("deliveries", [PHONE, TABLET, DESKTOP])
        administrator.page.get_by_role("row").filter(has_text="alert.opened").get_by_role("button").click()
        administrator.sees(f"Sending it again to {ehr.origin}/hook")
        clinic.work()
    assert Delivery.objects.get(channel="webhook").state == "delivered"
