"""Chromium and Firefox behind one interface, Selenium's. A test module imports the `driver` fixture."""

import base64
import shutil

import pypdfium2
import pytest

PATIENCE = 60  # seconds; only a failing test waits that long


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def driver(request, tmp_path_factory):
    """Neither browser can look up a host's name. Downloads arrive in the folder `driver.downloads`."""
    downloads = tmp_path_factory.mktemp("downloads")
    with (_chromium if request.param == "chromium" else _firefox)(downloads) as started:
        started.downloads = downloads
        started.set_window_size(1280, 900)
        yield started


def until(driver, condition):
    """Waits for `condition()` to be true, and gives its value."""
    from selenium.common import StaleElementReferenceException
    from selenium.webdriver.support.wait import WebDriverWait

    wait = WebDriverWait(driver, PATIENCE, 0.05, [StaleElementReferenceException])
    return wait.until(lambda _: condition())


def printed(driver):
    """The text of each sheet that printing gives."""
    sheets = pypdfium2.PdfDocument(base64.b64decode(driver.print_page()))
    return [" ".join(sheet.get_textpage().get_text_bounded().split()) for sheet in sheets]


def _chromium(downloads):
    from selenium import webdriver

    options = webdriver.ChromeOptions()
    options.binary_location = _program("chromium", "chromium-browser", "google-chrome")
    for switch in (
        "headless",
        "no-sandbox",  # which root cannot use
        "disable-dev-shm-usage",
        "disable-background-networking",
        "disable-component-update",
        "no-proxy-server",
        "host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    ):
        options.add_argument(f"--{switch}")
    options.add_experimental_option("prefs", {"download.default_directory": str(downloads)})
    return webdriver.Chrome(options, webdriver.ChromeService(_program("chromedriver")))


def _firefox(downloads):
    from selenium import webdriver

    options = webdriver.FirefoxOptions()
    options.binary_location = _program("firefox-esr", "firefox")
    options.add_argument("--headless")
    for name, value in {
        "network.dns.disabled": True,
        "network.proxy.type": 0,
        "network.captive-portal-service.enabled": False,
        "network.connectivity-service.enabled": False,
        "browser.download.folderList": 2,
        "browser.download.dir": str(downloads),
        "browser.download.alwaysOpenPanel": False,
    }.items():
        options.set_preference(name, value)
    return webdriver.Firefox(options, webdriver.FirefoxService(_program("geckodriver")))


def _program(*names):
    """Selenium would download a driver whose path it is not given."""
    program = next(filter(None, map(shutil.which, names)), None)
    assert program, f"the full tests need {names[0]} on PATH"
    return program
