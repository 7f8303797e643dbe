"""A real `mir serve`, with its workers, and Chromium to drive it."""

import os
import shutil
import subprocess
import sys

import pytest
from playwright.sync_api import expect, sync_playwright

from mir_web.supervisor import listens
from tests.browser.visitor import ACCOUNT, PASSWORD, Visitor
from tests.services import free_port, wait_until

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
# Chromium reaches the site, and nothing else.
OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]

expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    if CHROMIUM is None:
        pytest.skip("there is no chromium on PATH")
    home, port = tmp_path_factory.mktemp("home"), free_port()
    services = ("DATABASE_URL", "REDIS_URL", "DJANGO_SETTINGS_MODULE")
    environment = {name: value for name, value in os.environ.items() if name not in services}
    environment["MIR_HOME"] = str(home)
    mir = [sys.executable, "-m", "mir_web"]
    subprocess.run([*mir, "adduser", ACCOUNT], input=PASSWORD, text=True, env=environment, check=True)
    with subprocess.Popen([*mir, "serve", "--port", str(port)], env=environment) as server:
        try:
            wait_until(lambda: listens(port), what="the site")
            yield f"http://127.0.0.1:{port}"
        finally:
            server.terminate()


# Django refuses queries while Playwright's event loop runs, so that ends with the module.
@pytest.fixture(scope="module")
def browser(site):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=[*OFFLINE, "--disable-gpu"])


@pytest.fixture
def arrive(browser, site):
    """Opens a fresh window. A script error, dialog, policy violation or outside request fails the test."""
    visitors = []

    def visitor():
        context = browser.new_context(base_url=site, viewport={"width": 1280, "height": 900})
        visitors.append(Visitor(context.new_page(), site))
        return visitors[-1]

    yield visitor
    for each in visitors:
        each.page.context.close()
    assert [fault for each in visitors for fault in each.faults] == []


@pytest.fixture
def researcher(arrive):
    return arrive().sign_in(ACCOUNT, PASSWORD)
