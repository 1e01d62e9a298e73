import pypdfium2
import pytest

from auditor.documents import Ignored
from auditor.finding import Note
from tests import tiny

pytestmark = pytest.mark.full

MARKUP = '"></title></style><script>document.title="ran"</script><img src="picture.png"><b>{{7*7}}'
# WCAG's contrast ratio between each run of text and the nearest background behind it.
LEAST_CONTRAST = """() => {
  const light = (colour) => colour.match(/[\\d.]+/g).slice(0, 3).map((c) => c / 255)
    .map((c) => (c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4))
    .reduce((sum, c, i) => sum + c * [0.2126, 0.7152, 0.0722][i], 0.05);
  const behind = (e) => {
    const colour = getComputedStyle(e).backgroundColor;
    return colour === "rgba(0, 0, 0, 0)" ? behind(e.parentElement) : colour;
  };
  return Math.min(...[...document.querySelectorAll("main *")]
    .filter((e) => [...e.childNodes].some((n) => n.nodeType === 3 && n.data.trim()))
    .map((e) => light(getComputedStyle(e).color) / light(behind(e))).map((r) => Math.max(r, 1 / r)));
}"""


@pytest.fixture
def essay(tiny_key):
    return " ".join([MARKUP + ".", *tiny.unmarked(30), *tiny.marked(tiny_key, 14), "X" * 300 + "."])


@pytest.fixture
def folder(write_report, examine, essay, unmarked_text, marked_text, tmp_path):
    notes = (Note("public_key", MARKUP), Note("other", MARKUP))
    results = [
        examine(essay, MARKUP + "x" * 200, "Student 10", notes=notes, key_name=MARKUP, p_value=2e-10),
        examine(unmarked_text, "plain.txt", "Stüdent 2", p_value=0.3),
        examine("Short.", "short.txt", MARKUP),
        examine(marked_text, "weak.txt", "Student 1", p_value=9e-5),
        Ignored(MARKUP, MARKUP),
    ]
    return write_report(results, examiner=tmp_path / "secret")


@pytest.fixture
def page(browser):
    page = browser.new_page()
    yield page
    page.close()


def flagged(folder):
    return min(folder.glob("documents/*/report.html")).as_uri()


def test_pages_run_and_fetch_nothing_and_are_readable_anywhere(page, folder):
    complaints, requests = [], []
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", lambda error: complaints.append(error))
    page.on("request", lambda request: requests.append(request.url))
    addresses = [path.as_uri() for path in folder.parent.rglob("*.html")]
    for address in addresses:
        page.goto(address)
        assert page.title() != "ran"
        assert page.locator("img, b").count() == 0
        for width, scheme in [(320, "dark"), (900, "dark"), (1280, "light")]:
            page.set_viewport_size({"width": width, "height": 800})
            page.emulate_media(color_scheme=scheme)
            assert page.evaluate("document.documentElement.scrollWidth") <= width, address
            assert page.evaluate(LEAST_CONTRAST) >= 4.5, address
    assert (complaints, requests) == ([], addresses)


def test_the_policy_stops_markup_that_got_past_escaping(page, folder):
    index = folder / "index.html"
    index.write_text(index.read_text("utf-8").replace("<header>", MARKUP), "utf-8")
    failures = []
    page.on("requestfailed", lambda request: failures.append(request.failure))
    page.goto(index.as_uri())
    assert page.title() != "ran"
    assert failures == ["csp"]


def test_the_text_is_whole_and_its_passage_is_highlighted_and_linked(page, folder, examine, essay):
    page.goto(flagged(folder))
    assert page.locator(".text").text_content() == essay
    passages = examine(essay).finding.passages
    assert "".join(page.locator("mark").all_text_contents()) == "".join(each.text for each in passages)
    heights = [bar.bounding_box()["height"] for bar in page.locator(".bars a").all()]
    assert max(heights[:8]) < min(heights[-4:-1])
    page.get_by_role("link", name="Passage 1").click()
    assert 0 <= page.locator("mark").first.bounding_box()["y"] < page.viewport_size["height"]


def test_a_page_prints_dark_on_white_with_the_verdict_first(page, folder, tmp_path):
    page.emulate_media(media="print", color_scheme="dark")
    page.goto(flagged(folder))
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(255, 255, 255)"
    assert page.evaluate(LEAST_CONTRAST) >= 4.5
    page.pdf(path=tmp_path / "page.pdf", format="A4")
    with pypdfium2.PdfDocument(tmp_path / "page.pdf") as pdf:
        sheets = [sheet.get_textpage().get_text_range() for sheet in pdf]
    assert "Watermark detected" in sheets[0]
    assert "What it does not mean" in sheets[0]
    assert "SHA-256" in sheets[-1]
