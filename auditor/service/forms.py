"""A browser's form with files."""

import re
from collections import defaultdict
from dataclasses import dataclass
from urllib.parse import unquote

from fastapi import Request

Files = list[tuple[str, bytes]]  # a folder's files have their paths in it as names

_MOST_FILES = 5000  # an evidence folder has up to four for each document


@dataclass(frozen=True)
class Form:
    """A field that was not sent is empty."""

    texts: defaultdict[str, str]
    files: defaultdict[str, Files]


async def read_form(request: Request) -> Form:
    form = Form(defaultdict(str), defaultdict(list))
    async with request.form(max_files=_MOST_FILES, max_fields=20) as sent:
        for field, value in sent.multi_items():
            if isinstance(value, str):
                form.texts[field] = value.replace("\r\n", "\n").strip()
            elif value.filename:
                # The HTML standard has browsers escape these three characters of a name, and no others.
                name = re.sub("%22|%0D|%0A", lambda found: unquote(found[0]), value.filename)
                form.files[field].append((name, await value.read()))
    return form
