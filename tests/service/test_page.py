"""The page, in Chromium and in Firefox, against `auditor serve` in its own process."""

import re

import psutil
import pytest

from tests import tiny
from tests.browsers import printed, until
from tests.service.support import moodle, signing_key, unzipped, zipped
from tests.serving import serving
from tests.tiny_command import COMMAND

pytestmark = pytest.mark.full

ENTER = "\ue007"  # in WebDriver
MARKUP = "<img src=x onerror=document.title='ran'>"
DROP = """const [target, files] = arguments, dataTransfer = new DataTransfer();
for (const [name, text] of Object.entries(files)) dataTransfer.items.add(new File([text], name));
const event = (type) => new DragEvent(type, { dataTransfer, bubbles: true, cancelable: true });
for (const type of ["dragover", "drop"]) document.querySelector(target).dispatchEvent(event(type));"""
FOLDER = """const input = document.getElementById("folder"), transfer = new DataTransfer();
for (const [value, text] of Object.entries(arguments[0])) {
  transfer.items.add(Object.defineProperty(new File([text], "x"), "webkitRelativePath", { value }));
}
input.files = transfer.files;
input.dispatchEvent(new Event("change"));"""
TARGET_IN_VIEW = """const { top } = document.querySelector(":target").getBoundingClientRect();
return scrollY > 0 && top > 50 && top < innerHeight"""


@pytest.fixture(scope="module")
def home(tiny_key, tmp_path_factory):
    folder = tmp_path_factory.mktemp("server")
    tiny_key.save(folder / "tiny.key")
    return folder


@pytest.fixture(scope="module")
def server(home):
    options = "--sign", signing_key(home / "signing.pem"), "--max-upload-mb", "1"
    with serving(home / "tiny.key", *options, command=COMMAND) as started:
        yield started


@pytest.fixture(scope="module")
def works(tiny_key, unmarked_text):
    essay = "\n\n".join(
        [*tiny.unmarked(90, seed=1), " ".join(tiny.marked(tiny_key, 14)), "The very last words."]
    )
    works = {"Bo Chen": ("notes.txt", unmarked_text), "Алёна Díaz": ("essay.txt", essay)}
    return moodle(works | {"Cy Young": ("~$essay.docx", "lock")})


class Page:
    def __init__(self, driver, server):
        self.driver, self.server = driver, server
        driver.get(f"http://127.0.0.1:{server.port}")

    def find(self, selector):
        return self.driver.find_element("css selector", selector)

    def click(self, words):
        path = f"//*[self::button or self::a or self::summary][contains(., '{words}')]"
        next(each for each in self.driver.find_elements("xpath", path) if each.is_displayed()).click()

    def shows(self, words):
        """Waits for the words, and gives all the text."""
        return until(self.driver, lambda: words in (text := self.find("body").text) and text)

    def sign_in(self, token=None):
        self.find("#token").clear()
        self.find("#token").send_keys(token or self.server.reviewer, ENTER)

    def drop(self, files, target="main"):
        self.driver.execute_script(DROP, target, files)

    def download(self, words):
        folder = self.driver.downloads
        for old in folder.iterdir():
            old.unlink()
        self.click(words)
        return until(self.driver, lambda: [each for each in folder.glob("*.zip") if each.stat().st_size])[0]


@pytest.fixture
def page(driver, server):
    return Page(driver, server)


@pytest.fixture
def index(page, works, tmp_path):
    """The page, with the results of a course's ZIP."""
    (tmp_path / "class.zip").write_bytes(zipped(works))
    page.sign_in()
    page.find("[name=case]").send_keys("HIST 101")
    page.find("[name=analyst]").send_keys("R. Okafor")
    page.find("#file").send_keys(str(tmp_path / "class.zip"))
    page.shows("Cy Young")
    return page


def test_the_index_leads_to_a_report_whose_links_work_and_back_keeps_the_search(index, driver):
    assert index.find("tbody tr").text.count("Díaz") == 1  # the flag comes first
    index.find("#search").send_keys("diaz")
    index.click("essay.txt")
    assert "Chen" not in index.shows("R. Okafor")
    for link in (".passages a", ".bars a:last-child"):
        driver.execute_script("scrollTo(0, 0)")
        index.find(link).click()
        until(driver, lambda: driver.execute_script(TARGET_IN_VIEW))
        driver.back()
        until(driver, lambda: "#" not in driver.current_url)
        assert index.find("mark").is_displayed()
    driver.back()
    assert "Chen" not in index.shows("Download all evidence")
    assert index.find("#search").get_property("value") == "diaz"
    driver.back()
    index.shows("Results in this tab")
    driver.forward()
    index.shows("Díaz")


def test_printing_gives_the_shown_report_whole_and_alone(index, driver):
    index.click("essay.txt")
    index.shows("Download this student")
    sheets = printed(driver)
    assert len(sheets) > 3
    assert all("essay.txt" in sheet for sheet in sheets)
    assert "The very last words." in " ".join(sheets)
    assert not re.search("Chen|Young|Download|Verify evidence", " ".join(sheets))


def test_what_is_downloaded_verifies_without_a_token_until_it_is_changed(index, driver, server, tmp_path):
    whole = index.download("Download all evidence")
    assert whole.name == "evidence-HIST-101.zip"
    assert "evidence-HIST-101/index.html" in unzipped(whole.read_bytes())
    index.click("essay.txt")
    own = index.download("Download this student")
    assert "алёна" in own.name.lower()
    files = unzipped(own.read_bytes())
    assert b"Chen" not in b"".join(files.values())

    page = Page(driver, server)
    page.click("Verify evidence")
    page.find("#evidence").send_keys(str(own))
    assert "HIST 101" in page.shows("Nothing has changed")
    page.drop({"essay.txt": "Another text."}, "[data-part=originals]")
    page.shows("The original does not match")
    page.click("Start again")
    changed = {
        path: each.replace(b"R. Okafor", b"Nobody") if path.endswith(".html") else each
        for path, each in files.items()
    }
    (tmp_path / "changed.zip").write_bytes(zipped(changed))
    page.find("#evidence").send_keys(str(tmp_path / "changed.zip"))
    assert "Nothing has changed" not in page.shows("Changed: report.html")


def test_a_drop_waits_for_the_right_token_and_another_replaces_the_report(page, marked_text, unmarked_text):
    page.drop({f"{MARKUP}.txt": marked_text})
    page.shows(f"the test of {MARKUP}.txt will start")
    page.sign_in("wrong-é€")
    page.shows("This token is not valid")
    page.sign_in(page.server.token)
    page.shows("Ask whoever runs this server for a reviewer's token")
    page.sign_in()
    assert MARKUP in page.shows("Watermark detected")
    page.drop({"second.txt": unmarked_text}, "mark")
    page.shows("Download this document")
    assert "Watermark detected" not in page.shows("second.txt")
    page.drop({"large.txt": "x" * 1_500_000})
    assert "second.txt" in page.shows("This is 2 MB, and the server takes 1 MB at a time. Send it in parts")
    assert page.driver.title == "Watermark review"


def test_a_pasted_text_and_grouped_posts_are_tested(page, marked_text, tiny_key):
    page.sign_in()
    page.find("#text").send_keys(marked_text)
    page.click("Test this text")
    page.shows("Watermark detected")
    page.click("Test work")
    page.click("Leave out")
    page.find("#grouping [value=field]").click()
    page.find("#group-by").send_keys("account")
    page.find("#text-field").send_keys("body")
    rows = [f"bot-7,{sentence}" for sentence in tiny.marked(tiny_key, 14)]
    page.drop({"posts.csv": "\n".join(["account,body", "human-1,Hello.", *rows])})
    page.shows("human-1")
    assert re.search("Detected.*bot-7", page.find("tbody tr").text, re.DOTALL)


def test_a_dropped_folder_is_read_to_its_last_file(page, driver, works, tmp_path):
    files = works | {f"loose/{number:03}.txt": "Short." for number in range(120)}
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text, encoding="utf-8")
    page.sign_in()
    if driver.name == "firefox":  # whose driver can neither drag from the desktop nor choose a folder
        driver.execute_script(FOLDER, {f"class/{name}": text for name, text in files.items()})
    else:
        data = {"items": [], "files": [str(tmp_path)], "dragOperationsMask": 1}
        # It is let go just as it reaches another element, so that none has had a dragover.
        for step, y in (("dragEnter", 300), ("dragOver", 300), ("drop", 20)):
            driver.execute_cdp_cmd("Input.dispatchDragEvent", {"type": step, "x": 400, "y": y, "data": data})
    assert "Díaz" in page.shows("119.txt")
    assert len(driver.find_elements("css selector", "#documents tbody tr")) == len(files)


def test_a_test_can_be_stopped_and_a_stopped_server_is_named_as_the_cause(driver, home):
    with serving(home / "tiny.key", command=COMMAND) as server:
        page = Page(driver, server)
        page.sign_in()
        until(driver, lambda: not page.find("#token").is_displayed())
        psutil.Process(server.process.pid).suspend()
        page.drop({"essay.txt": "Short."})
        page.shows("Testing essay.txt")
        page.click("Stop")
        assert "Try again" not in page.shows("Or paste a text")
    page.drop({"essay.txt": "Short."})
    assert "Try again" in page.shows("The server does not answer")


def test_the_api_description_loads(page, driver):
    driver.get(f"{driver.current_url}docs")
    page.shows("Scan Batch")
