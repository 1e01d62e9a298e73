"""The lines that open a message in a mailbox and in a WhatsApp export."""

import re

# RFC 4155's line, or the bare "From " that Thunderbird writes, and then a header.
ENVELOPE = re.compile(
    r"From (?:[^\r\n]{0,300}\d:\d\d[^\r\n]{0,60}|MAILER-DAEMON|\S+@\S+)?(?:\r\n?|\n)[!-9;-~]{1,80}:"
)

# Each phone writes the date and the time as its language does. An iPhone puts them in brackets.
_DATE = r"\d{1,4}[./-] ?\d{1,2}[./-] ?\d{1,4}\.?"
_TIME = r"(?:[^\W\d_]{1,12}\.?\s?){0,2}\d{1,2}[:.]\d\d(?:[:.]\d\d)?(?:\s[^\W\d_]{1,12}\.?){0,3}(?:[mM]\.)?"
_WHEN = rf"{_DATE}[,،]?\s{_TIME}|{_TIME},\s{_DATE}"
CHAT_LINE = re.compile(
    rf"^[\u200e\u200f]?(?:\[(?P<bracketed>{_WHEN})\]|(?P<dashed>{_WHEN})\s[-–])\s"
    r"(?:(?P<sender>[^:\r\n]{1,80}):(?:[ \xa0]|(?=[\r\n])))?",
    re.MULTILINE,
)


def opens_as_chat(start: str) -> bool:
    return bool(CHAT_LINE.match(start)) and any(stamp["sender"] for stamp in CHAT_LINE.finditer(start))
