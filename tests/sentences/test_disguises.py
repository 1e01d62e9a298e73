import random
import unicodedata

import pytest

from auditor.documents import Document
from auditor.sentences import split, split_text
from tests.disguises import DISGUISES

SENTENCES = [
    "A river is a slow machine for moving mountains to the sea.",
    "I saw Dr. Ames measure its well-known load - some 40 tonnes an hour - at the Blue Nile Gorge in 2019.",
    "Is it as easy as it looks?",
    'The café owner called it "a copy of the coast."',
    "The gauge, which the Ministry of Water and Energy had put up, stood at 12.",
    "Each spring the banks give way, and a new channel opens across the plain towards Lake Tana.",
]


def codes(text):
    return [note.code for note in split(Document("essay", text)).notes]


@pytest.mark.parametrize("name", DISGUISES)
def test_a_disguised_text_gives_the_same_sentences(name):
    for seed in range(40):
        assert split_text(DISGUISES[name](SENTENCES, random.Random(seed))) == SENTENCES


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("It is a ri\u200b\U000e0041ver.", "invisible_characters"),
        ("\x1b[1;32mIt is a river.\x1b[0m", "invisible_characters"),
        ("It is a rivеr.", "lookalike_letters"),
        ("It is а river.", "lookalike_letters"),
        ("It is a 𝐫𝐢𝐯𝐞𝐫.", "lookalike_letters"),
        ("It is a ｒiver.", "lookalike_letters"),
        ("It is\u3164a\u2009river.", "odd_spaces"),
        ("It is a\nriver.", "wrapped_lines"),
        ("(a) It is a river", "list_items"),
    ],
)
def test_a_note_names_what_was_undone(text, code):
    assert split_text(text) == ["It is a river."]
    assert codes(text) == [code]


def test_accents_saved_apart_from_their_letters_make_no_difference():
    text = "The café in Việt Trì is called 한글."
    assert split_text(unicodedata.normalize("NFD", text)) == [text]


def test_a_note_gives_the_count():
    (note,) = split(Document("essay", "\ufeffIt\u200b is\u200b\u200c so.")).notes
    assert ": 3." in note.message


def test_ordinary_paragraphs_get_no_note():
    assert codes("\ufeffThe ﬁrst line.\r\nThe second – naïve.\r\n\r\nThe third.") == []


@pytest.mark.parametrize(
    "text",
    [
        "Он сказал, что у нас в городе есть сор, а у вас его нет.",
        "Мы купили iPhone а не Samsung.",
        "Ο καιρός είναι καλός και ο ήλιος λάμπει.",
        "今天\u3000我们用Ｗｉｎｄｏｗｓ系统。",
        "من می\u200cخواهم به خانه بروم.",
    ],
)
def test_other_scripts_are_left_alone(text):
    assert split_text(text) == [text.replace("\u3000", " ")]
    assert set(codes(text)) <= {"other_script"}


@pytest.mark.parametrize(
    "text",
    [
        "TNFα and NF-κB bind at 5 μm, where E = hν, ρ is small and 𝑥 is in ℝ.",
        "The sign read СССР, and nothing else was written on it.",
        "Tolstoy wrote а он не знал on the last page of his diary.",
        "The family 👩\u200d👩\u200d👧 sent love ❤\ufe0f from Diyarbakır.",
    ],
)
def test_notation_quotations_and_emoji_in_english_are_left_alone(text):
    assert [sentence.text for sentence in split(Document("essay", text)).verbatim] == [text]
    assert set(codes(text)) <= {"citations"}


def test_text_mostly_in_another_script_is_noted():
    assert codes("Река несёт ил к морю, said the guide.") == ["other_script"]


def test_a_list_may_follow_wrapped_prose_and_be_followed_by_it():
    text = (
        "The survey of the lower river found two\nthings that matter to all of the towns:\n"
        "- the banks are giving way in more than\n  one place\n- the gauge is broken\nNobody has mended it."
    )
    assert split_text(text)[1:] == [
        "the banks are giving way in more than one place.",
        "the gauge is broken.",
        "Nobody has mended it.",
    ]


@pytest.mark.parametrize(
    "text",
    [
        "Der Fluss trägt den Schlamm langsam zum Meer, und an der Mündung wächst jedes Jahr ein Delta. ",
        "Le fleuve porte lentement la boue vers la mer, et un delta grandit chaque année à son embouchure. ",
        "De rivier is traag en brengt het slib naar zee, waar we elk jaar een nieuwe delta zien groeien. ",
    ],
)
def test_another_language_in_the_latin_alphabet_is_noted(text):
    assert codes(text * 3) == ["other_language"]
    assert codes(" ".join([*SENTENCES, text])) == []
