import textwrap

import pytest

from auditor.documents import Document
from auditor.sentences import IgnoredText, split

SENTENCES = ["The river floods in spring.", "It was dammed in 1970.", "Silt now settles behind the dam."]
ANSWER = [
    "## Caring for a river\n\nThree things matter most:\n\n1.",
    " **Banks**: Plant willows along them.",
    "\n\n2.",
    " **Water**: Test it for:\n• nitrates\n* silt\n\nThat is all (Lee, 2019).",
    " Good luck 🌳!",
]


def segmentations(text):
    prose = split(Document("essay", text))
    return [[sentence.text for sentence in each] for each in (prose.sentences, *prose.alternatives)]


@pytest.mark.parametrize("joint", [" ", "\n", "\n\n", "\r", "\r\n"])
def test_plain_prose_has_no_alternative(joint):
    text = joint.join(SENTENCES * 3)
    assert segmentations(text) == segmentations(textwrap.fill(text, 50)) == [SENTENCES * 3]


@pytest.mark.parametrize(
    "ending",
    [
        *(
            ".¹ ",
            ".¹²,¹³ ",
            ".12 ",
            ".3,4 ",
            ".[1] ",
            ".[1][2] ",
            " [3, 4]. ",
            " [1], [2]. ",
            ".[^note] ",
            ".† ",
        ),
        *(" (Lee, 2019). ", " (Lee et al. 2019; de Vries & Ito, 2020, p. 4). ", " (Lee 23). ", " (7). "),
        *(
            ". (Lee, n.d.). ",
            " (https://example.org/a.b). ",
            " ([a.org](https://a.org/b)). ",
            ".【4†source】 ",
        ),
        *(".\ue200cite\ue202turn0search1\ue201 ", ". :contentReference[oaicite:1]{index=1} ", " [cite: 3]. "),
        *(". [cite_start]", " [@lee2019]. ", ".^1 ", ".① ", ".[/b] [b]", ".\\n\\n"),
        *(".", "… ", "... ", " 😀 ", ". 👍🏽 ", ".<br>", ".<sup>iv</sup> ", ".<sup>a</sup> "),
    ],
)
def test_what_a_person_adds_at_a_sentences_end_is_undone_and_also_tested(ending):
    text = "".join(sentence[:-1] + ending for sentence in SENTENCES) + "That is all."
    main, verbatim, *_ = segmentations(text)
    assert main == [*SENTENCES, "That is all."]
    assert "".join("".join(verbatim).split()) == "".join(text.split())


@pytest.mark.parametrize(
    "text",
    [
        "It costs 3.5 million (about half), says www.Example.org.",
        "The war (1914-1918) ended. (Both suits were settled in 2019.) So it goes.",
        "So 2 * 3 is six, and snake_case is a name.",
        "The tag <title> names a page, and a < b.",
    ],
)
def test_ordinary_notation_is_no_addition(text):
    assert [" ".join(each).replace(".).", ".)") for each in segmentations(text)] == [text]


def test_et_al_ends_a_sentence_only_for_the_generator():
    assert [len(each) for each in segmentations("Lee et al. found silt. It was deep.")] == [2, 3]


def test_an_untouched_chat_answer_keeps_the_generators_sentences():
    prose = split(Document("answer", "".join(ANSWER)))
    assert [each.text for each in prose.verbatim] == [" ".join(ANSWER[n].split()) for n in (0, 1, 3, 4)]
    assert [each.numbered for each in prose.verbatim] == [False, False, True, False]
    assert [(each.text, each.numbered, each.aside) for each in prose.sentences][:4] == [
        ("Caring for a river.", False, True),
        ("Three things matter most:.", False, False),
        ("Banks: Plant willows along them.", True, False),
        ("Water: Test it for:.", True, False),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "Do it this way:\n\n1. **Banks**: Plant them.[1]\n2. **Water**: Test it.[2]",
        "Do it this way:\n1. Banks: Plant them.\n2. Water: Test it.",
        "<p>Do it this way:</p><ol><li><b>Banks</b>: Plant them.<li><p><b>Water</b>: Test it.</p></ol>",
        "Dams\n\nBy Lee\n\nMay\n\nDo it this way:\n\n1. **Banks**: Plant them.\n2. **Water**: Test it.",
    ],
    ids=["cited", "pasted as plain text", "posted as HTML", "behind a cover page"],
)
def test_a_dressed_chat_answer_keeps_them_too(text):
    assert ["Do it this way: 1.", "**Banks**: Plant them.", "**Water**: Test it."] in segmentations(text)


def test_sentences_that_were_made_bullets_keep_their_bold():
    wanted = ["**Banks** need willows.", "**Water** needs tests.", "Do both."]
    assert wanted in segmentations("\n".join(f"- {sentence[:-1]}" for sentence in wanted))


def test_an_answer_that_was_made_bullets_gets_its_numbers_and_headings_back():
    lines = [
        "Step 1: Look Around",
        "Walk the bank",
        "Do it this way:",
        "**Banks**: Plant them",
        "Use willows",
    ]
    prose = split(Document("a", "\n".join(f"- {line}" for line in [*lines, "**Water:** Test it"])))
    assert prose.reworked
    assert [(each.text, each.numbered) for each in prose.alternatives[1]] == [
        ("Step 1: Look Around Walk the bank.", False),
        ("Do it this way: 1.", False),
        ("**Banks**: Plant them.", False),
        ("Use willows.", False),
        ("**Water:** Test it.", True),
    ]


def test_headings_among_such_bullets_are_offered_with_and_without_numbers():
    found = segmentations("- Do it this way:\n- Sound Banks\n- Plant them\n- Use willows")
    assert ["Do it this way: Sound Banks Plant them.", "Use willows."] in found
    assert ["Do it this way: 1.", "Sound Banks Plant them.", "Use willows."] in found


@pytest.mark.parametrize(("ending", "reworked"), [(" (Lee, 2019).", True), (".²", True), (" 🙂.", False)])
def test_citations_show_that_a_text_was_reworked_and_emoji_do_not(ending, reworked):
    prose = split(Document("a", " ".join(sentence[:-1] + ending for sentence in SENTENCES)))
    assert prose.alternatives
    assert prose.reworked == reworked


@pytest.mark.parametrize("opening", ["1 ", "¹", "[1] ", "References\n1. "])
def test_a_numbered_reference_is_an_aside(opening):
    text = "\n\n".join([*SENTENCES, f"{opening}Lee, A. (2019). Rivers. Example Press."])
    assert [each.text for each in split(Document("a", text)).sentences if not each.aside] == SENTENCES


def test_a_heading_does_not_run_on_from_the_longest_item_of_a_list():
    text = "1. Plant willows along both of the banks.\nReferences\nLee, A. (2019). Example Press."
    assert [each.aside for each in split(Document("a", text)).sentences] == [False, True, True, True]


def test_markdown_is_read_as_a_renderer_shows_it():
    text = (
        "---\ntitle: Rivers\n---\n<!-- draft -->\n"
        "Some **bold** and `a b` text has [a link](http://example.org/link. 'Link') in it.[^1]\n\n"
        "- An item \\*stands\\* here.\n- ![A picture.](a.png)Another _follows_ it &amp; ends.\n\n"
        "> It is\n> quoted.\n\n| Left | Right |\n|---|---|\n\n```sh\nrun it\n```\n\n"
        "[label]: http://example.org\n[^1]: A note on it."
    )
    assert [(each.text, each.quoted, each.aside) for each in split(Document("a", text)).sentences] == [
        ("Some bold and a b text has a link in it.", False, False),
        ("An item *stands* here.", False, False),
        ("Another follows it & ends.", False, False),
        ("It is quoted.", True, False),
        *((aside, False, True) for aside in ("Left.", "Right.", "run it.", "A note on it.")),
    ]


def test_a_post_in_html_has_no_alternative_with_tags():
    assert segmentations("".join(f'<p dir="ltr">{sentence}</p>' for sentence in SENTENCES)) == [SENTENCES]


def test_references_are_asides_and_dated_prose_under_their_heading_is_not():
    text = "\n\n".join(["Sources", "Lee, A. (2019). Rivers. Example Press.", *SENTENCES])
    assert [each.text for each in split(Document("a", text)).sentences if not each.aside] == SENTENCES


@pytest.mark.parametrize("gap", ["\n", "\n\n"])
@pytest.mark.parametrize("width", [50, 72, 100])
def test_wrapped_lines_are_joined_before_capitals_too(gap, width):
    wanted = [sentence.replace("river", "Blue Nile River") for sentence in SENTENCES * 4]
    assert segmentations(gap.join(textwrap.wrap(" ".join(wanted), width))) == [wanted]


def test_a_word_that_a_hyphen_broke_is_joined():
    assert segmentations("An exam-\nple of a well-\nknown example.") == [
        ["An example of a well-known example."]
    ]


def test_ignored_wording_is_in_no_segmentation():
    prose = split(
        Document("a", "# Rivers\n\nExplain why deltas grow. Silt **settles**."),
        IgnoredText("Explain why deltas grow."),
    )
    assert [each.text for each in prose.verbatim] == ["# Rivers Silt **settles**."]


def test_one_segmentation_is_free_of_a_reference_list():
    text = "\n\n".join([*SENTENCES, "References", *["Lee, A. (2019). Rivers. Example Press."] * 2])
    assert segmentations(text)[-1] == SENTENCES


def test_a_generators_own_short_bullets_survive_citations():
    text = "Test the water.[1]\n\nIt may hold:\n* nitrates\n* silt\n* lead\n\nAct on it.[2]\n\nThen wait."
    assert [
        "Test the water.",
        "It may hold: * nitrates * silt * lead Act on it.",
        "Then wait.",
    ] in segmentations(text)
