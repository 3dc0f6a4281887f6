import os
from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

from tests import needs
from tests.sites import PASSWORD

DESKTOP, TABLET = {"width": 1360, "height": 860}, {"width": 820, "height": 1100}
expect.set_options(timeout=60_000)


class Visitor:
    """One person at one browser. Console errors and requests to other origins fail the test."""

    def __init__(self, browser, site):
        self.site, self.faults = site, []
        context = browser.new_context(
            base_url=site.url, viewport=DESKTOP, permissions=["clipboard-read", "clipboard-write"]
        )
        self.page = page = context.new_page()
        page.set_default_timeout(60_000)
        page.on("console", lambda message: message.type == "error" and self.faults.append(message.text))
        page.on("pageerror", lambda error: self.faults.append(str(error)))
        page.on(
            "request", lambda request: request.url.startswith((site.url, "data:")) or self.faults.append(request.url)
        )
        page.on("dialog", lambda dialog: dialog.accept())

    def sign_in(self, username, password=PASSWORD):
        self.page.goto("/")
        self.fill({"Username": username, "Password": password}, "Sign in")
        expect(self.page.get_by_role("heading", name="Worklist")).to_be_visible()
        return self

    def click(self, name):
        page = self.page
        page.get_by_role("button", name=name, exact=True).or_(page.get_by_role("link", name=name, exact=True)).or_(
            page.locator(f'summary:text-is("{name}")')
        ).last.click()

    def fill(self, values, button=None):
        for label, value in values.items():
            field = self.page.get_by_label(label, exact=True).locator("visible=true")
            field.select_option(label=value) if field.evaluate("field => field.tagName") == "SELECT" else field.fill(
                str(value)
            )
        if button:
            self.click(button)

    def sees(self, text):
        expect(self.page.locator("main")).to_contain_text(text)

    def inspects(self, name):
        """No serious accessibility finding, and nothing wider than the screen, at either width."""
        self.page.wait_for_load_state()
        findings = Axe().run(self.page).response["violations"]
        assert [(f["id"], f["nodes"][0]["html"]) for f in findings if f["impact"] in ("serious", "critical")] == [], (
            name
        )
        for size in (TABLET, DESKTOP):
            self.page.set_viewport_size(size)
            self.page.wait_for_function("() => document.documentElement.scrollWidth <= innerWidth")
            if folder := os.environ.get("COBBTRACK_TEST_SCREENSHOTS"):
                self.page.wait_for_timeout(400)
                self.page.screenshot(path=Path(folder) / f"{name}-{size['width']}.png", full_page=True)


@pytest.fixture
def visit():
    chromium, visitors = needs.program("chromium", "chromium-browser", "google-chrome"), []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-quic"])

        def open_browser(site):
            visitors.append(Visitor(browser, site))
            return visitors[-1]

        yield open_browser
        browser.close()
    assert [fault for visitor in visitors for fault in visitor.faults] == []


@pytest.fixture
def site(new_site):
    site = new_site(COBBTRACK_WEBHOOK_ORIGINS="https://ehr.test")
    site.add_accounts()
    return site.start().connect()
