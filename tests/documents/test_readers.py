import pytest

from auditor.sentences import split
from tests.documents.support import (
    PROSE,
    SENTENCES,
    document,
    docx,
    notes,
    refusal,
    running_prose,
    sentences,
    zipped,
)

FIRST, SECOND = SENTENCES[:2]


def paragraph(text, properties="", run=""):
    return f"<p><pPr>{properties}</pPr><r><rPr>{run}</rPr><t>{text}</t></r></p>"


@pytest.mark.parametrize(
    "hidden",
    [
        "<p hidden>Unseen words.</p>",
        '<div style="DISPLAY: none !important"><p>Unseen words.</p></div>',
        '<p style="visibility:hidden">Unseen words.</p>',
        '<p style="font-size:0">Unseen words.</p>',
        '<p style="position:absolute; left:-9999px">Unseen words.</p>',
        '<p>\n<span style="position:absolute; clip: rect(0, 0, 0, 0)">Unseen words.</span></p>',
        '<font color="#FFFFFF">Unseen words.</font>',
        "<style>/* } */ p.x { color: rgb(255, 255, 255) }</style><p class=x>Unseen words.</p>",
    ],
)
def test_hidden_html_is_left_out_and_disclosed(hidden):
    item = document("a.html", f"<p>{FIRST}</p>{hidden}")
    assert item.text == FIRST
    assert "12 characters" in notes(item)["hidden_text"]


@pytest.mark.parametrize(
    "visible",
    [
        '<body style="background:#222; color:white"><p>{}</p>',
        '<div style="font-size:0"><p style="font-size:16px">{}</p></div>',
        '<style>p {{display:none}}</style><p style="display:block">{}</p>',
        '<?xml version="1.0"?><html><head><title/></head><body>{}</body></html>',
        '<div><template shadowrootmode="open"><p>{}</p></template></div><template>No text.</template>',
        '<iframe srcdoc="<p>{}</p>"></iframe>',
        "<style>@media print {{ p {{display:none}} }}</style><p>{}</p>",
        '<style media="print">p {{display:none}}</style><p>{}</p>',
        "<style>p::before, p[[ {{display:none}}</style><p>{}</p>",
        '<p style="visibility:nonsense">{}</p>',
        "<script>let a = 'Code is no text.'</script><p>{}<sup>xii</sup></p>",
        "<div>" * 3000 + "{}",
        '<html><body><div style="display:none"/><br/><p><![CDATA[{}]]></p></body></html>',
        "<style>html {{font-size:100px}} p {{font-size:.16rem}}</style><p>{}",
        '<p hidden="until-found">{}',
        '<input type="Search" value="{}"><input type="submit" value="Go">',
        '<p style="display:flex">' + "".join(f"<span>{word}</span>" for word in FIRST.split()),
    ],
    ids=range(17),
)
def test_html_that_a_browser_shows_is_read(visible):
    item = document("a.html", visible.format(FIRST))
    assert (item.text, item.notes) == (FIRST, ())


def test_a_document_that_is_all_hidden_is_an_error_that_says_so():
    assert "hidden text" in refusal("a.html", f"<p hidden>{PROSE}</p>")


def test_deep_nesting_does_not_hide_markdown():
    assert sentences(document("a.md", ">" * 50 + PROSE)) == SENTENCES


def test_docx_moves_fields_and_deleted_paragraph_marks_are_taken_as_accepted():
    body = (
        "<p><pPr><rPr><del/></rPr></pPr><r><t>One half </t></r>"
        "<moveFrom><r><t>moved away</t></r></moveFrom></p>"
        "<sdt><sdtContent><p><r><instrText>CITATION 1</instrText></r><moveTo><r><t>Meets the other.</t></r>"
        f"</moveTo></p></sdtContent></sdt><tbl><tr><trPr><del/></trPr><tc>{paragraph('Gone.')}</tc></tr></tbl>"
    )
    assert document("a.docx", docx(body)).text == "One half Meets the other."


def test_a_docx_text_box_is_read_once_after_the_prose():
    box = f"<txbxContent>{paragraph(SECOND)}</txbxContent>"
    body = f"<p><r><t>Before </t><Choice>{box}</Choice><Fallback>{box}</Fallback><t>and after.</t></r></p>"
    assert sentences(document("a.docx", docx(body))) == ["Before and after.", SECOND]


def test_a_docx_style_can_hide_text_and_a_run_can_show_it_again():
    styles = '<style styleId="a"><rPr><vanish/></rPr></style><style styleId="b"><basedOn val="a"/></style>'
    body = paragraph(FIRST, '<pStyle val="b"/>') + paragraph(SECOND, '<pStyle val="b"/>', '<vanish val="0"/>')
    assert document("a.docx", docx(body, styles)).text == SECOND


def test_xml_entities_are_neither_fetched_nor_multiplied(tmp_path):

    (tmp_path / "secret").write_text("Private words.")
    external = f'<!DOCTYPE d [<!ENTITY e9 SYSTEM "{(tmp_path / "secret").as_uri()}">]>'
    doubling = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
    for prologue in (external, f'<!DOCTYPE d [<!ENTITY e0 "words">{doubling}]>'):
        assert "damaged" in refusal("a.docx", zipped({"word/document.xml": prologue + paragraph("&e9;")}))


def test_rtf_code_pages_pictures_and_fields_are_understood():
    source = (
        rb"{\rtf1\ansi\ansicpg1252{\fonttbl{\f0\fcharset0 A;}{\f1\fcharset204 B;}}"
        rb"\f0 Caf\'e9 {\f1 \'c6\'f3\'ea} \uc1\u8220?so\u8221\'94 {\pict\bin3 }}}}"
        rb'{\field{\*\fldinst HYPERLINK "x"}{\fldrslt here}}\~\{it\} ends.}'
    )
    assert document("a.rtf", source).text == "Café Жук “so” here {it} ends."


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.html", f"<style>p {{display:none}} p.x {{display:block}}</style><p class=x>{FIRST}"),
        ("a.html", f"<style>p {{opacity:0}} @keyframes f {{to {{opacity:1}}}}</style><p>{FIRST}"),
        ("a.html", f"<style>:root {{color-scheme:dark; color:#fff}}</style><p>{FIRST}"),
        ("a.html", f"<style>p {{display:none; &.x {{display:block}}}}</style><p class=x>{FIRST}"),
        ("a.html", f"<style>p {{display:none}} p:target {{display:block}}</style><p>{FIRST}"),
        ("a.html", f"<style media='(max-width:9em)'>p {{display:none}}</style><p>{FIRST}"),
        ("a.html", f"<hr style='position:fixed; inset:0; background:#000'><p style='color:#fff'>{FIRST}"),
        ("a.rtf", r"{\rtf1{\colortbl;\red255\green255\blue255;}{\*\background}\cf1 " + FIRST + "}"),
        ("a.html", f"<script src=tabs.js></script><p hidden>{FIRST}"),
        ("a.docx", docx(f"""<tbl><tr><tc>{paragraph(FIRST, run='<color val="FFFFFF"/>')}</tc></tr></tbl>""")),
    ],
    ids=range(10),
)
def test_text_that_may_be_hidden_is_tested_and_said_to_be(name, data):
    item = document(name, data)
    assert (sentences(item), list(notes(item))) == ([FIRST], ["maybe_hidden"])


def test_styles_decide_which_html_elements_are_blocks():
    page = '<div>One <div style="display:inline">long</div> Line<i style="display:block">Next</i></div>'
    assert document("a.html", page).text == "One long Line\n\nNext"


@pytest.mark.parametrize(
    "dress", ["<tr><td>{}<td>12", "<h2>{}</h2>", "<li>{}", "<figcaption>{}</figcaption>"]
)
def test_sentences_without_full_stops_are_tested_however_they_are_dressed(dress):
    page = "<table>" * ("td" in dress) + "".join(dress.format(sentence[:-1]) for sentence in SENTENCES)
    assert sentences(document("a.html", page)) == SENTENCES


def test_indentation_marks_a_quotation_unless_it_is_everywhere():
    def quoted(*paragraphs):
        rtf = "".join(rf"\pard\li{indent} {text}\par " for indent, text in paragraphs)
        return sum(each.quoted for each in split(document("a.rtf", rf"{{\rtf1 {rtf}}}")).sentences)

    assert quoted((0, PROSE), (720, FIRST)) == 1
    assert quoted((720, PROSE), (0, FIRST)) == 0


def test_rtf_follows_a_fonts_charset_and_ignores_a_stray_star():
    source = rb"{\rtf1\ansicpg936{\fonttbl\f0\fcharset0 A;}{\f0\*\cs7 It\'92s the caf\'e9.}}"
    assert document("a.rtf", source).text == "It’s the café."


def with_parts(body, **parts):
    """A DOCX file, with parts that are named by the kind of their relation and their ending."""
    names = {kind: kind.replace("_", ".") for kind in parts}
    relations = (
        f'<R Id="{kind}" Type="a/{kind.split("_")[0]}" Target="{name}"/>' for kind, name in names.items()
    )
    members = {f"word/{names[kind]}": content for kind, content in parts.items()}
    members["word/_rels/document.xml.rels"] = f"<Relations>{''.join(relations)}</Relations>"
    return document("a.docx", zipped({"word/document.xml": f"<document>{body}</document>", **members}))


def test_words_automatic_numbers_and_bullets_are_written_out():
    levels = '<lvl ilvl="0"><start val="3"/><numFmt val="decimal"/></lvl>'
    levels += '<lvl ilvl="1"><numFmt val="bullet"/></lvl>'
    numbering = f'<n><abstractNum abstractNumId="7">{levels}</abstractNum>'
    numbering += '<num numId="1"><abstractNumId val="7"/></num></n>'
    listed = zip(("Banks", "willows", "Water"), "010", strict=True)
    body = "".join(
        paragraph(text, f'<numPr><ilvl val="{depth}"/><numId val="1"/></numPr>') for text, depth in listed
    )
    item = with_parts(body, numbering_xml=numbering)
    assert item.text == "3. Banks\n\n• willows\n\n4. Water"
    assert [each.numbered for each in split(item).sentences] == [True, False, True]


def test_a_docx_files_embedded_text_and_header_are_tested_and_the_rest_is_disclosed():
    item = with_parts(
        '<altChunk id="aFChunk_html"/>',
        aFChunk_html=f"<p>{FIRST}</p>",
        header_xml=f"<hdr>{paragraph(SECOND)}</hdr>",
        comments_xml=f"<comments>{paragraph('Say more here.')}</comments>",
        oleObject_bin="?",
    )
    assert [(each.text, each.aside) for each in split(item).sentences] == [(FIRST, False), (SECOND, True)]
    assert set(notes(item)["unread"][12:-1].split("; ")) == {"words in comments (3)", "embedded files (1)"}


def test_drop_caps_and_breaks_cut_no_sentence():
    cap = paragraph("T", '<framePr dropCap="drop"/>')
    body = '<p><r><t>he road to</t><br type="page"/><t>Rome is long</t><br/><t>and steep.</t></r></p>'
    assert sentences(document("a.docx", docx(cap + body))) == ["The road to Rome is long and steep."]


SOURCE = "Okafor wrote on this at length in her history of the town."


@pytest.mark.parametrize(
    ("mark", "note"),
    [
        ("<sup>1</sup>", "<p>1 {}</p>"),
        ("<sup>[1]</sup>", "<p>[1] {}</p>"),
        ("<sup>1</sup>", "<p><sup>1</sup>{}</p>"),
        ('<span style="vertical-align:super">1</span>', "<hr><ol><li>{}</ol>"),
        ("", '<section role="doc-endnotes"><ol><li>{}</ol></section>'),
        ("", "<p class=MsoFootnoteText>{}</p>"),
    ],
)
def test_a_page_s_footnotes_are_tested_apart_from_its_prose(mark, note):
    item = document("a.html", f"<p>{FIRST}{mark}</p><ol><li>{SECOND}</ol>{note.format(SOURCE)}")
    assert running_prose(item) == [FIRST, SECOND]
    assert sentences(item)[2].endswith(SOURCE)


def test_a_list_after_a_note_s_mark_is_prose_unless_its_numbers_are_the_marks():
    item = document("a.html", f"<p>{FIRST}<sup>1</sup></p><ol><li>{SECOND}<li>{SOURCE}</ol>")
    assert running_prose(item) == [FIRST, SECOND, SOURCE]


def test_a_floated_caption_interrupts_no_sentence_and_a_drop_cap_stays():
    cap, caption = (f'<span style="float:left">{each}</span>' for each in (FIRST[0], SOURCE))
    item = document("a.html", f"<p>{cap}{FIRST[1:14]}{caption}{FIRST[14:]}</p>")
    assert sentences(item) == [FIRST, SOURCE]


@pytest.mark.parametrize(
    "beside", ["<button>{}</button>", '<span data-testid="webpage-citation-pill">{}</span>']
)
def test_a_chat_page_s_links_to_sources_stay_out_of_its_sentences(beside):
    item = document("a.html", f"<p>{FIRST}{beside.format('Wikipedia')} {SECOND}<sup>B</sup> {SOURCE}")
    assert sentences(item) == [FIRST, SECOND, SOURCE, "Wikipedia."]


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.rtf", r"{\rtf1{\object{\*\objdata 00}{\result " + FIRST + "}}}"),
        ("a.rtf", r"{\rtf1{\upr{????}{\*\ud{" + FIRST + "}}}}"),
        ("a.rtf", r"{\rtf1{\*\do\dptxbx{\dptxbxtext " + FIRST + "}}}"),
        ("a.rtf", r"{\rtf1 " + FIRST.replace(" ", r"\column ", 1) + "}"),
        ("a.docx", docx(f'<p><r><pict><textpath string="{FIRST}"/></pict></r></p>')),
        ("a.docx", docx(paragraph(FIRST, run='<color val="FFFFFF"/><shd val="solid" color="000000"/>'))),
        (
            "a.odt",
            zipped({"mimetype": "", "content.xml": f'<d><body/><textarea current-value="{FIRST}"/></d>'}),
        ),
    ],
    ids=range(7),
)
def test_what_a_word_processor_shows_in_an_object_a_shape_or_a_form_is_read(name, data):
    assert document(name, data).text == FIRST


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.html", f'<p>{FIRST}<object data="essay.pdf"></object>'),
        ("a.html", f'<p>{FIRST}<script>show("{PROSE.lower().replace(".", ",")}")</script>'),
        ("a.rtf", r"{\rtf1 " + FIRST + r"{\object{\*\objdata 00}}}"),
        ("a.rtf", r"{\rtf1 " + FIRST + "}" + SECOND + "}"),
    ],
    ids=range(4),
)
def test_text_that_is_out_of_reach_is_disclosed(name, data):
    item = document(name, data)
    assert (item.text, set(notes(item))) == (FIRST, {"unread"})


def test_rtf_into_which_an_editor_put_utf_8_is_read():
    assert document("a.rtf", r"{\rtf1\ansi Caf\'e9 “Жук” 🌳 ends.}").text == "Café “Жук” 🌳 ends."
