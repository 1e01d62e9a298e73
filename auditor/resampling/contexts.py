"""What the generator had read before it wrote each sentence."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Self

from auditor.resampling.pools import ChatTemplate, Sampling, resampled_sentences
from auditor.sentences import Prose, running_text

LONGEST_CONTEXT = 16_000  # characters; without a limit a document's cost grows with the square of its length
# A chat model needs some request to answer. The answer so far gives it the topic.
GENERIC_PROMPT = "Please write a detailed answer."


@dataclass(frozen=True)
class Context:
    written: str  # the response so far; for a base model, it begins with the prompt
    prompt: str = ""  # only with a template
    template: ChatTemplate | None = None

    @property
    def length(self) -> int:
        """Of the parts that may be shortened."""
        return len(self.prompt) + len(self.written)

    @property
    def text(self) -> str:
        if self.template is None:
            return self.written
        return self.template.before + self.prompt + self.template.after + self.written

    def within(self, length: int) -> Self:
        """The ends of the prompt and of the response, each with half of `length` if it needs that."""
        written = _ending(self.written, max(length - len(self.prompt), length // 2))
        return replace(self, written=written, prompt=_ending(self.prompt, length - len(written)))


def contexts(prose: Prose, sampling: Sampling) -> list[list[Context | None]]:
    """[member][sentence], since each member of a group is a response of its own.

    None stands for a first sentence whose prompt is unknown. A response is kept to one character over
    LONGEST_CONTEXT, which shows that something was left out.
    """
    document, chat = prose.document, sampling.chat
    assert not isinstance(chat, str), "a digest cannot be resampled"
    running, offsets = running_text(prose)
    responses = []
    for start, own in groupby(
        resampled_sentences(prose, sampling), lambda sentence: document.member_at(sentence.start).start
    ):
        prompt = (document.member_at(start).document.prompt or document.prompt or "").strip()
        response: list[Context | None]
        if chat:
            first, *ends = offsets.searchsorted([start, *(sentence.start for sentence in own)]).tolist()
            asked = (prompt or GENERIC_PROMPT)[-LONGEST_CONTEXT - 1 :]
            response = [Context(text, asked, chat) for text in _verbatim(running, first, ends)]
        else:
            response = [Context(text) for text in _joined(prompt, [sentence.text for sentence in own])]
        responses.append(response if prompt else [None, *response[1:]])
    return responses


def _verbatim(text: str, first: int, ends: list[int]) -> Iterator[str]:
    """As a chat service keeps it. The white space before a sentence belongs to that sentence."""
    for end in ends:
        written = text[max(first, end - 2 * LONGEST_CONTEXT) : end]
        yield written.replace("\r\n", "\n").strip()[-LONGEST_CONTEXT - 1 :]


def _joined(prompt: str, sentences: list[str]) -> Iterator[str]:
    """As the PMark authors' generator keeps it."""
    written = prompt
    for sentence in sentences:
        written = written[-LONGEST_CONTEXT - 1 :]
        yield written
        written = f"{written} {sentence}" if written else sentence


def _ending(text: str, length: int) -> str:
    """The last `length` characters or so, beginning with a whole word."""
    if len(text) <= length:
        return text
    tail = text[len(text) - length :]
    return tail[tail.find(" ", 0, length // 2) + 1 :]
