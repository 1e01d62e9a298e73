from dataclasses import replace

from hypothesis import given
from hypothesis import strategies as st

from auditor.documents import from_text, group_of
from auditor.resampling import Sampling, resampled_sentences
from auditor.resampling.contexts import GENERIC_PROMPT, LONGEST_CONTEXT, Context, contexts
from auditor.sentences import IgnoredText, split
from tests.resampling.fake import CHAT, prose

STEPS = ["Rest matters.", "\n\n## Tips\nTry these.", "\n\n1.", " **Sleep** early.", "\n2.", " Walk daily."]


def written(response):
    return [context and context.written for context in response]


def test_a_chat_context_is_the_template_and_the_answer_as_the_generator_held_it():
    text = split(from_text("".join(STEPS), "answer", "How do I rest?"))
    (response,) = contexts(text, CHAT)
    assert written(response) == ["".join(STEPS[:count]) for count in (0, 1, 3, 5)]
    assert response[1].text == f"{CHAT.chat.before}How do I rest?\n<assistant>\nRest matters."
    sentences = [sentence.text for sentence in resampled_sentences(text, CHAT)]
    assert sentences == ["Rest matters.", "## Tips Try these.", "**Sleep** early.", "Walk daily."]
    assert resampled_sentences(text, Sampling()) is text.sentences


def test_windows_line_ends_and_invisible_characters_do_not_reach_the_model():
    clean = "".join(STEPS)
    saved = clean.replace("\n", "\r\n").replace("Rest", "Re\u200bst")
    first, second = (contexts(split(from_text(text, "answer", "How?")), CHAT) for text in (clean, saved))
    assert first == second


def test_ignored_wording_is_no_part_of_the_answer():
    task = "Explain why rivers flood in the spring."
    text = split(from_text(f"{task}\n\nSnow melts. Rain falls.", "answer", task), IgnoredText(task))
    assert written(contexts(text, CHAT)[0]) == ["", "Snow melts."]


def test_a_chat_answer_without_its_prompt_follows_a_generic_one():
    ((first, second),) = contexts(prose(2, prompt=None), CHAT)
    assert (first, second.prompt) == (None, GENERIC_PROMPT)


def test_each_member_starts_afresh_with_its_own_prompt_or_else_the_groups():
    posts = [from_text("Snow melts. Rain falls.", "a", "Why?"), from_text("Ice forms. Wind blows.", "b")]
    text = split(replace(group_of("account", posts), prompt="Post."))
    assert list(map(written, contexts(text, Sampling()))) == [
        ["Why?", "Why? Snow melts."],
        ["Post.", "Post. Ice forms."],
    ]
    assert contexts(text, CHAT)[1] == [Context(each, "Post.", CHAT.chat) for each in ("", "Ice forms.")]


def test_contexts_stop_growing_in_a_long_document():
    for sampling in (Sampling(), CHAT):
        assert max(map(len, written(contexts(prose(400), sampling)[0]))) == LONGEST_CONTEXT + 1


@given(st.text("ab \n", max_size=80), st.text("ab \n", max_size=80), st.integers(2, 120))
def test_a_shortened_context_keeps_its_template_and_the_ends_of_its_parts(prompt, answer, length):
    whole = Context(answer, prompt, CHAT.chat)
    short = whole.within(length)
    assert short.length <= length
    assert (short == whole) == (whole.length <= length)
    assert (prompt.endswith(short.prompt), answer.endswith(short.written)) == (True, True)
    assert short.template == CHAT.chat
