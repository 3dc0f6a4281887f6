import os
import threading
from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe
from django.core.handlers.wsgi import WSGIHandler
from django.core.servers.basehttp import ThreadedWSGIServer
from django.test.testcases import QuietWSGIRequestHandler
from playwright.sync_api import expect, sync_playwright

from tests import needs
from tests.clinic import PASSWORD, Clinic, films_in
from tests.databases import Database

DESKTOP, TABLET = {"width": 1360, "height": 860}, {"width": 820, "height": 1100}
PHONE = {"width": 390, "height": 840}
# Each new window would build toolbars and a spare page that no test sees, at over half of its cost.
UNUSED_FEATURES = (
    "WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,InitialWebUI,WebUIReloadButton,"
    "PreloadTopChromeWebUI,SpareRendererForSitePerProcess,PaintHolding,"
    "HttpsUpgrades,Translate,OptimizationHints,MediaRouter"
)
TWO_FRAMES = (
    "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"  # for what a resize redraws
)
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
        page.on(
            "console", lambda said: said.type == "error" and self.faults.append(f"{said.text} {said.location['url']}")
        )
        page.on("pageerror", lambda error: self.faults.append(str(error)))
        page.on(
            "request", lambda request: request.url.startswith((site.url, "data:")) or self.faults.append(request.url)
        )
        page.on("dialog", lambda dialog: dialog.accept())

    def with_session(self, role):
        """The one that signing in gives, without going through the sign-in page."""
        cookies = self.site.browser(role).cookies.values()
        self.page.context.add_cookies([{"name": c.key, "value": c.value, "url": self.site.url} for c in cookies])
        return self

    def sign_in(self, role, path="/"):
        self.with_session(role).page.goto(path)
        return self

    def type_password(self, username, password=PASSWORD):
        self.page.goto("/")
        self.fill({"Username": username, "Password": password}, "Sign in")
        expect(self.page.get_by_role("heading", name="Worklist")).to_be_visible()
        return self

    def click(self, name):
        page = self.page
        page.get_by_role("button", name=name, exact=True).or_(page.get_by_role("link", name=name, exact=True)).or_(
            page.locator(f'summary:text-is("{name}")')
        ).last.click()
        page.wait_for_load_state("domcontentloaded")  # a new page's scripts have run by then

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

    def inspects(self, name, sizes=(TABLET, DESKTOP)):
        """No serious accessibility finding, and nothing wider than the screen, at any width."""
        self.page.wait_for_load_state()
        expect(self.page.locator("[aria-busy=true]")).to_have_count(0)
        findings = Axe().run(self.page).response["violations"]
        assert [(f["id"], f["nodes"][0]["html"]) for f in findings if f["impact"] in ("serious", "critical")] == [], (
            name
        )
        for size in sizes:
            self.page.set_viewport_size(size)
            self.page.evaluate(TWO_FRAMES)
            self.page.wait_for_function("() => document.documentElement.scrollWidth <= innerWidth")
            if folder := os.environ.get("COBBTRACK_TEST_SCREENSHOTS"):
                self.page.wait_for_timeout(400)
                self.page.screenshot(path=Path(folder) / f"{name}-{size['width']}.png", full_page=True)


@pytest.fixture(scope="session")
def chromium():
    program = needs.program("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=program, args=["--disable-quic", "--disable-gpu", f"--disable-features={UNUSED_FEATURES}"]
        )
        yield browser
        browser.close()


@pytest.fixture
def visit(chromium, request):
    """Opens a new person's browser on a `site` or on the `clinic`."""
    for server in {"clinic", "site"} & set(request.fixturenames):
        request.getfixturevalue(server)  # so that it outlives the pages
    visitors = []

    def open_browser(site):
        visitors.append(Visitor(chromium, site))
        return visitors[-1]

    yield open_browser
    faults = [fault for visitor in visitors for fault in visitor.faults]
    for visitor in visitors:
        visitor.page.context.close()
    assert faults == []


@pytest.fixture
def clinic(request, settings, tmp_path):
    """The usual clinic, also served at `clinic.url` by threads of this process. The test is still its worker."""
    database = Database(tmp_path)
    with database.as_default(), ThreadedWSGIServer(("127.0.0.1", 0), QuietWSGIRequestHandler) as server:
        settings.STORAGES = films_in(tmp_path / "films")
        settings.SITE_URL = f"http://127.0.0.1:{server.server_port}"
        server.set_app(WSGIHandler())
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        clinic = Clinic(request)
        clinic.url = settings.SITE_URL
        yield clinic
        server.shutdown()
    database.drop()


@pytest.fixture
def site(new_site):
    site = new_site(COBBTRACK_WEBHOOK_ORIGINS="https://ehr.test")
    site.add_accounts()
    return site.start().connect()
