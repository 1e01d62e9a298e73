from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

from auditor import Auditor
from auditor.documents import Document, Region, Unreadable, group_of, read_bytes
from auditor.finding import Note
from auditor.keys import Key
from auditor.pages import annotation, describe_run, document_page
from auditor.schemes import Location
from auditor.sentences import Prose, Sentence
from tests import tiny
from tests.schemes import answers, support


@pytest.fixture
def page(tiny_auditor):
    """An examination's page, on one line."""
    run = describe_run(tiny_auditor)
    return lambda examination, *batch: " ".join(document_page(examination, run, *batch).split())


def test_each_verdict_has_its_heading(page, examine, tiny_auditor, marked_text, unmarked_text):
    (failed,) = tiny_auditor.examine_batch([Unreadable("scan.pdf", "It is a scan.")])
    assert "<h1>Watermark detected" in page(examine(marked_text))
    assert "<h1>Watermark not detected" in page(examine(unmarked_text))
    assert "<h1>Too little text" in page(examine("One sentence."))
    assert "<h1>This document could not be tested" in page(failed)
    assert "It is a scan." in page(failed)


def test_a_page_depends_on_no_exact_score_and_no_workings(page, examine, marked_text):
    first = examine(marked_text, p_value=1.1e-7, published_z=5.0)
    first = replace(first, location=replace(first.location, bits=(2.1,) * 14))
    second = examine(marked_text, p_value=9.9e-7, published_z=7.0)
    secret = replace(second.location, bits=(2.0, 2.9) * 7, workings=({"Row": "17"},))
    assert page(first, 2e-6, 3) == page(replace(second, location=secret), 8e-6, 3)
    assert "p-value ≤ 10<sup>−6</sup>" in page(first)


def test_a_near_miss_looks_like_any_other_miss(page, examine, unmarked_text):
    assert page(examine(unmarked_text, p_value=2e-4), 4e-4, 2) == page(
        examine(unmarked_text, p_value=1), 1, 2
    )


def test_a_flag_that_fails_holm_is_headed_as_within_chance(page, examine, marked_text):
    flag = examine(marked_text, p_value=5e-5)
    assert "<h1>Flagged, but within chance for a batch of this size" in page(flag, 0.015, 300)
    assert "Holm-adjusted p-value ≤ 10<sup>−1</sup>" in page(flag, 0.015, 300)
    assert "<h1>Watermark detected" in page(flag, 1e-4, 2)


@pytest.mark.parametrize("sentences", [1, 6, 14])
def test_a_key_warning_comes_before_the_explanation(page, examine, tiny_key, sentences):
    text = " ".join(tiny.marked(tiny_key, sentences))
    html = page(examine(text, notes=(Note("public_key", "Anyone can forge it."),)))
    assert html.index("Anyone can forge it.") < html.index("What this means")


def test_a_page_keeps_every_note(page, examine, marked_text):
    codes = ("public_key", "list_items", "hidden_text")
    html = page(examine(marked_text, notes=tuple(Note(code, f"Said of {code}.") for code in codes)))
    assert [html.count(f"Said of {code}.") for code in codes] == [1, 1, 1]


def test_a_miss_says_in_its_verdict_how_often_a_mark_is_missed(page, examine, unmarked_text):
    html = page(examine(unmarked_text, notes=(Note("miss_rate", "One in five is missed."),)))
    assert html.count("One in five is missed.") == 1
    assert html.index("One in five is missed.") < html.index("</section>") < html.index("What this means")


def test_a_direction_override_cannot_mirror_the_evidence(page, examine, marked_text):
    html = page(examine(f"\u202e\u2067{marked_text}", "\u202etxt.exe"))
    assert ("<mark" in html, "\u202e" in html, "\u2067" in html) == (True, False, False)


def test_each_detected_key_has_its_own_highlights(tiny_key, tiny_encoder):
    keys = [tiny_key, tiny.make_key(seed=1, name="Rotated key")]
    texts = [tiny.marked(key, count) for key, count in zip(keys, (20, 12), strict=True)]
    auditor = Auditor(keys, encoders=lambda _: tiny_encoder)
    (result,) = auditor.examine_batch([Document("essay", "\n\n".join(map(" ".join, texts)))])
    tree = LexborHTMLParser(document_page(result, describe_run(auditor)))
    for number, (own, other) in enumerate([texts, texts[::-1]], 1):
        highlighted = "".join(mark.text() for mark in tree.css(f"mark.key-{number}"))
        assert (own[5] in highlighted, other[5] in highlighted) == (True, False)
    assert all(key.name in tree.css_first(".lead").text() for key in keys)
    assert all(key.fingerprint in tree.css_first(".method").text() for key in keys)


@pytest.mark.parametrize(
    ("name", "form"), [("a.md", "```\n{}\n```"), ("a.html", "<pre><code>{}</code></pre>")]
)
def test_a_token_level_mark_in_code_is_shown_as_tested(name, form, unmarked_text):
    mark = next(iter(answers.MARKS))
    auditor = support.auditor(support.server_key(mark))
    code = form.format(support.marked_answers(mark)[0]["text"])
    (result,) = auditor.examine_batch(list(read_bytes(name, f"{unmarked_text}\n\n{code}".encode())))
    tree = LexborHTMLParser(document_page(result, describe_run(auditor)))
    assert tree.css(".bars .step-3")
    assert tree.css(".text mark")
    assert "not tested" not in tree.css_first("main").text().lower()


def test_members_that_share_an_id_keep_their_own_highlights(page, tiny_auditor, tiny_key):
    texts = [tiny.unmarked(3), tiny.marked(tiny_key, 14), tiny.unmarked(3, 1)]
    (result,) = tiny_auditor.examine_batch(
        [group_of("heron", [Document("post", " ".join(t)) for t in texts])]
    )
    tree = LexborHTMLParser(page(result))
    assert [each.id for each in tree.css(".member:has(mark)")] == ["member-2"]
    assert [each.id for each in tree.css("details .member")] == ["member-1", "member-3"]
    assert all(tree.css_first(link.attributes["href"]) for link in tree.css("a"))


@pytest.mark.parametrize(
    ("results", "headline"),
    [
        ("EEE", "Nothing could be tested"),
        ("EU", "None of 1 tested document flagged"),
        ("MU", "1 of 2 documents flagged"),
    ],
)
def test_the_headline_counts_only_what_was_tested(write_report, tiny_auditor, tiny_key, results, headline):
    items = {
        "E": Unreadable("photo.png", "It is damaged."),
        "M": Document("a", " ".join(tiny.marked(tiny_key, 14))),
        "U": Document("b", " ".join(tiny.unmarked(14))),
    }
    folder = write_report(tiny_auditor.examine_batch([items[each] for each in results]))
    assert f"<h1>{headline}</h1>" in (folder / "index.html").read_text("utf-8")


def test_the_index_gives_the_path_once_and_remarks_in_words(write_report, examine, unmarked_text):
    note = Note("unread", "Two pictures were not read.")
    folder = write_report(
        [examine(unmarked_text, f"/cases/17/{name}", notes=(note,)) for name in ("a", "sub/b")]
    )
    tree = LexborHTMLParser((folder / "index.html").read_bytes())
    assert tree.body.text().count("/cases/17/") == 1
    assert [each.text() for each in tree.css("tbody a, .remark, .folder")] == [
        *("a", note.message, "documents/0001-a"),
        *("sub/b", note.message, "documents/0002-b"),
    ]


@pytest.mark.parametrize(("quoted", "words"), [(0, None), (4, "Some"), (12, "Most")])
def test_evidence_in_quotations_is_pointed_out(page, tiny_auditor, tiny_key, quoted, words):
    sentences = tiny.marked(tiny_key, 14)
    quotation = " ".join(sentences[:quoted])
    text = f"{quotation}\n\n{' '.join(sentences[quoted:])}"
    document = Document("essay", text, regions=(Region(0, len(quotation), "quotation"),) if quoted else ())
    html = page(tiny_auditor.examine_batch([document])[0])
    assert ("of the evidence lies in quotations" in html) == ('class="quoted"' in html) == bool(words)
    assert not words or f"{words} of the evidence" in html


def test_left_out_wording_and_page_numbers_are_shown(tiny_key, tiny_encoder, marked_text):
    task = "Discuss how the river shaped the town, with two examples from the reading."
    auditor = Auditor([tiny_key], ignore_text=task, encoders=lambda _: tiny_encoder)
    document = Document("essay", f"{task}\n\n{marked_text}", page_starts=(0, len(task) + 2, 500))
    html = document_page(auditor.examine_batch([document])[0], describe_run(auditor))
    assert f"<bdi>{task}</bdi> (page 1)" in html
    assert "pages 2 to 3" in html
    assert 'data-page="3"' in html


def test_a_page_describes_a_key_of_any_scheme(examine, marked_text, tiny_auditor, monkeypatch):
    class Scheme:
        describe = staticmethod(lambda _: {"Tokenizer": "words"})

    key = Key("tokens", {}, {})
    examination = examine(marked_text, key=key.fingerprint)
    monkeypatch.setattr("auditor.pages.run.scheme", lambda _: Scheme)
    monkeypatch.setattr(tiny_auditor, "keys", (key,))
    html = document_page(examination, describe_run(tiny_auditor))
    assert "Tokenizer</dt><dd>words" in html
    assert "Encoder" not in html


@settings(max_examples=40)
@given(st.text(min_size=1, max_size=30), st.data())
def test_pieces_hold_the_whole_text_and_mark_exactly_the_passages(text, data):
    spans = st.lists(st.lists(st.integers(0, len(text)), min_size=2, max_size=2).map(sorted), max_size=4)
    passages = data.draw(spans)
    regions = tuple(Region(a, b, "quotation") for a, b in data.draw(spans))
    pages = tuple(sorted(a for a, _ in data.draw(spans)))
    pieces = annotation.pieces(Prose(Document("", text, None, regions, pages), ()), [passages], {})
    assert "".join(piece.text for piece in pieces) == text
    marked = [any(a <= at < b for a, b in passages) for at in range(len(text))]
    assert [bool(piece.keys) for piece in pieces for _ in piece.text] == marked


def test_only_the_passages_count_in_the_chart_and_in_quotations():
    prose = Prose(Document("", ""), tuple(Sentence("", at, at + 1, quoted=at == 0) for at in range(400)))
    bits = annotation.evidence(prose, Location(((11, 13),), (5.0, *[-9.0] * 10, 8.0, 8.0, *[-9.0] * 387), ()))
    assert [bar.step for bar in annotation.bars(prose, bits)] == [0, 3] + [0] * 38
    assert annotation.in_quotations(prose, bits) is None


@given(st.lists(st.floats(-5, 20), min_size=3, max_size=200))
def test_no_bar_stands_for_fewer_than_three_sentences(bits):
    prose = Prose(Document("", ""), tuple(Sentence("", at, at + 1) for at in range(len(bits))))
    bars = annotation.bars(prose, tuple(bits))
    assert [number for bar in bars for number in range(bar.first, bar.last + 1)] == [*range(1, len(bits) + 1)]
    assert all(bar.last - bar.first >= 2 and bar.step in range(4) for bar in bars)
