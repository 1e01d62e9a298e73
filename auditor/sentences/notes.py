"""What a reader is told about the cleaning: facts, each with its ordinary causes."""

from collections import Counter
from collections.abc import Sequence

import regex

from auditor.finding import Note
from auditor.sentences.prose import Sentence

_MESSAGES = {
    "invisible_characters": "Invisible characters were removed before testing: {}. "
    "Word processors and web pages also insert them.",
    "lookalike_letters": "Letters of other alphabets that look like Latin ones were read as Latin: {}. "
    "A change of keyboard, a styled font or text recognition can also produce them.",
    "odd_spaces": "Unusual spaces were read as plain ones: {}. "
    "Word processors and web pages also insert them.",
    "wrapped_lines": "Line breaks inside sentences were read as spaces: {}.",
    "list_items": "List items were read as sentences, without their bullets or numbers: {}.",
    "markup": "Markdown or HTML in the text was read as formatting.",
    "citations": "Citations, links, emoji or doubtful sentence ends were found. The text was tested both as "
    "it stands and without them.",
    "unread": "Not tested: characters of encoded data, which hold no words ({}).",
    "untested_members": "Not tested, because the group would pass the limits on sentences: its longest "
    "documents ({}). Raise the limits with --limit, or scan those documents alone.",
    "ignored_text": "Sentences that match the wording to be ignored were left out of the test: {}.",
}
_ENGLISH_ONLY = (
    ", and the default encoder covers English only. "
    "The p-value stays valid, but unless the key's encoder covers this language a mark is easily missed."
)
_LATIN = regex.compile(r"\p{Latin}+")
_NOT_LATIN = regex.compile(r"[\p{L}--\p{Latin}]+", regex.V1)
# About a quarter of the words of English prose, and at most a few in a hundred in other languages.
_ENGLISH = """
    the and to that it for with you this are be have not they from but or can your has his her its
    their she were will would which what there been about if when our how than them all more at by
"""
_FUNCTION_WORDS, _LEAST_SHARE, _FEWEST_WORDS = set(_ENGLISH.split()), 0.08, 25


def notes_on(sentences: Sequence[Sentence], undone: Counter[str]) -> tuple[Note, ...]:
    notes = [
        Note(code, message.format(f"{undone[code]:,}")) for code, message in _MESSAGES.items() if undone[code]
    ]
    text = " ".join(
        sentence.text for sentence in sentences[:: 1 + len(sentences) // 50] if not sentence.aside
    )
    words = list(filter(str.islower, text.split()))  # names belong to no language
    if not text.isascii() and (other := _letters(_NOT_LATIN, text)) and other > _letters(_LATIN, text):
        notes.append(Note("other_script", f"Most of this text is not in the Latin alphabet{_ENGLISH_ONLY}"))
    elif len(words) >= _FEWEST_WORDS and sum(map(_FUNCTION_WORDS.__contains__, words)) < _LEAST_SHARE * len(
        words
    ):
        notes.append(Note("other_language", f"Most of this text does not seem to be English{_ENGLISH_ONLY}"))
    return tuple(notes)


def _letters(script: regex.Pattern[str], text: str) -> int:
    return sum(len(run[0]) for run in script.finditer(text))
