"""A real `c3 serve`, a real site, and pages in Chromium and in Firefox.

Playwright drives a stock Firefox over WebDriver BiDi, where `page.go_back` never returns and
`page.url` misses `history.pushState`: evaluate `history.back()` and `location.href` instead.
"""

import os
import shutil
import subprocess
import sys
from contextlib import contextmanager

import pytest
from browsing.static_host import hosting

from support import C3, TESTS, heed_ctrl_c

PATIENCE_MS = 90_000
PROGRAMS = {"chromium": ("chromium", "chromium-browser"), "firefox": ("firefox-esr", "firefox")}
# Playwright turns off updates, telemetry and other background traffic. With no host names to
# look up, whatever it misses goes nowhere.
CHROMIUM_FLAGS = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
FIREFOX_PREFERENCES = {
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "toolkit.telemetry.enabled": False,
    "dom.ipc.processPrelaunch.enabled": False,
}


@pytest.fixture(scope="module")
def start_server():
    """A function that starts `c3 serve`, and returns its address and its process."""
    pytest.importorskip("flask")
    pytest.importorskip("waitress")
    processes = []

    def start(port=0, program=C3):
        command = [*program, "serve", "--port", str(port)]
        process = subprocess.Popen(
            command, stdout=subprocess.PIPE, text=True, preexec_fn=heed_ctrl_c
        )
        processes.append(process)
        return process.stdout.readline().split()[4], process

    yield start
    for process in processes:
        process.kill()
        process.communicate()


@pytest.fixture(scope="module")
def server(start_server):
    return start_server()


@pytest.fixture(scope="module")
def stalled_server(start_server):
    return start_server(program=[sys.executable, "-P", TESTS / "browsing/stalled_c3.py"])


@pytest.fixture(scope="session")
def build_site():
    """A function that runs `c3 site`. $C3_PYODIDE may name Pyodide's folder, in place of npm."""
    pyodide = ["--pyodide", folder] if (folder := os.environ.get("C3_PYODIDE")) else []

    def build(out, *flags):
        command = [*C3, "site", "--out", out, *pyodide, *flags]
        ran = subprocess.run(command, capture_output=True, text=True)
        if "npm" in ran.stderr and not os.environ.get("CI"):
            pytest.skip("needs Pyodide, through npm")
        assert ran.returncode == 0, ran.stderr
        return ran.stdout

    return build


@pytest.fixture(scope="session")
def static_host(build_site, tmp_path_factory):
    """It hosts a site whose larger board needs wide words."""
    folder = tmp_path_factory.mktemp("site")
    build_site(folder, "--game=connect4", "--rows=9", "--cols=12")
    with hosting(folder) as host:
        yield host


@pytest.fixture(scope="module", params=PROGRAMS)
def browser(request):
    program = next(filter(None, map(shutil.which, PROGRAMS[request.param])), None)
    if not os.environ.get("CI"):
        pytest.importorskip("playwright")
        if not program:
            pytest.skip(f"needs {request.param}")
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        if request.param == "chromium":
            browser = playwright.chromium.launch(executable_path=program, args=CHROMIUM_FLAGS)
        else:
            browser = playwright.firefox.launch(
                executable_path=program,
                channel="moz-firefox",
                firefox_user_prefs=FIREFOX_PREFERENCES,
            )
        yield browser
        browser.close()


@pytest.fixture
def page(browser):
    with watched_page(browser) as page:
        yield page


@pytest.fixture(scope="module")
def lasting_page(browser):
    """For tests to share, since a site takes seconds to start."""
    with watched_page(browser) as page:
        page.add_init_script(path=TESTS / "browsing/network.js")
        yield page


@contextmanager
def watched_page(browser):
    """A page that must neither throw nor fetch anything from elsewhere."""
    page, faults = browser.new_page(), []
    page.set_default_timeout(PATIENCE_MS)
    page.on("pageerror", lambda error: faults.append(error))
    local = ("http://127.0.0.1:", "blob:http://127.0.0.1:", "file:", "data:", "about:")
    page.on("request", lambda request: request.url.startswith(local) or faults.append(request.url))
    yield page
    page.close()
    assert faults == []
