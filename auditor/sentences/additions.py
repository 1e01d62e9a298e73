"""What people add to a text that they paste: citations, links, emoji and slips at the ends of sentences.

The generator may have written any of these itself, so the text is also tested as it stands.
"""

import re
from collections import Counter
from collections.abc import Iterator

import regex

from auditor.sentences.traced import Edit, Traced

_ADDITION = regex.compile(
    r"""
    (?(DEFINE)
      (?P<address> \( [^()\n]*+ (?:\([^()\n]*+\)[^()\n]*+)? \) )
      (?P<numbers> \d{1,3} (?:[,;–-]\s?\d{1,3})*+ )
      (?P<numeric> \[\[? (?: \^[^\s\[\]]{1,40} | (?&numbers)(?:,\spp?\.[\d\s–-]++)? | [ivx]{2,5}
                           | [a-z](?!\]\w) | (?:note|citation)\s\w++ ) \]\]? (?&address)?
                 | 【[^【】\n]{1,60}】 | \[(?:@|cite:)[^\[\]\n]++\]  # from here on, chat services' own
                 | \ue200[^\ue201\n]{1,200}\ue201 | :contentReference\[[\w:]++\]\{[\w=]++\} )
      (?P<authors> (?: \p{Lu}[\p{L}.'’-]*+ | [\s,&"“”] | e\.g\. | cf\. | et\sal\.?
                     | \b(?:and|of|for|the|van|von|der?|see|also|as\scited\sin)\b ){1,60}+ )
      (?P<named> \( (?: (?&authors) (?:(?:1[5-9]|20)\d\d|n\.d\.) [^()]{0,300}+ \)
                      | (?:(?&authors)|pp?\.\s?)? (?&numbers) \) (?=[.,]|\s++\p{Lu}|\s*+\Z)
                      | (?:[Ii]bid|https?://)[^()]*+ \) | \[[^\[\]\n]++\] (?&address) \) ) )
      (?P<emoji> [ ]? (?:\p{Emoji_Presentation}|\p{Extended_Pictographic}\ufe0f)
                 [\p{Extended_Pictographic}\p{EMod}\p{RI}\ufe0f\u200d]*+ )
    )
      \A---\n[\w-]++:(?:.*\n){1,60}?---$ | ^---++$  # front matter, a rule
    | ^(?:[ ]{0,3}>)++[ ]? | ^(?:@\w++[ ])++ | ^\[[^\[\]\n]++\]:[ ]\S++$  # quoting, mentions, addresses
    | (?P<bullet> ^(?&emoji){1,9}+[ ]? )
    | (?P<citation> (?<=[.?!]["”]?) (?: \s?(?&named) | [ ]?(?&numeric) ){1,9}+ \.(?!\.)
        | (?<=\S) (?: \s?(?&named) | [ ]?(?&numeric) (?:[,–-]\s?(?&numeric)){0,9}+ ){1,9}+
        | (?<=\S) [¹²³⁰-⁹ⁱᵛˣ†‡①-⑳]++ (?:[,⁻][¹²³⁰-⁹]++)*+
        | (?<=(?:\p{Ll}{2}|\b\d{4}|\))[.?!]["”’]?|\p{Ll}{2}[,;]) \^?(?&numbers) (?!\S) )  # a note's mark
    | (?<=\S) [ ]https?://[^\s<>()]*[^\s<>().,;:?!] | \[cite_start\]
    | \[/?(?:quote|url|color|size)(?:=[^\[\]\n]*+)?\] | \[/[biu]\] | \[[biu]\](?=\w)  # BBCode
    | (?P<escaped> (?<=[.?!:"]) (?:\\r)?\\n (?:\\[rn])*+ )  # line breaks of JSON that was encoded twice
    | !\[[^\[\]\n]*+\](?&address) | \[(?=[^\[\]\n]++\](?&address)) | \](?&address)  # pictures and links
    | (?P<stop> (?<=\w) (?: \.\.\.(?=[ ]\p{Lu}) | (?:…|(?&emoji){1,9}+)(?=\s++\p{Lu}|\s*+\Z) ) )
    | (?&emoji){1,9}+
    | (?P<unspaced> (?<=\p{Ll}{2}|\d\d|\))[.?!]["”]? ) (?=\p{Lu}(?:\p{Ll}++(?!\.\w)|[ '’]))
    | (?<=\bet\sal)\.(?!\s++\p{Lu})
    """,
    regex.VERBOSE | regex.MULTILINE,
)
_REPLACEMENTS = {"bullet": "* ", "stop": ".", "escaped": "\n\n"}
# Trying the pattern only around these characters is many times as quick.
_POSSIBLE = re.compile(
    r"""[^\na-zA-Z0-9 "'‘’“”–—À-ſ](?<![-.?!,;:])|[.?!,;](?:(?=["”’]?[\w.\[^])|(?<=al.))"""
    r"|-(?=--)| http|:(?=cont)"
)


def without_additions(source: Traced, undone: Counter[str]) -> Traced:
    return source.edited(_edits(source.text, undone))


def _edits(text: str, undone: Counter[str]) -> Iterator[Edit]:
    done = 0
    for possible in _POSSIBLE.finditer(text):
        for place in range(max(done, possible.start() - 1), possible.start() + 3):
            if found := _ADDITION.match(text, place):
                undone["citation_marks"] += bool(found["citation"])
                replacement = next((text for name, text in _REPLACEMENTS.items() if found[name]), "")
                yield place, (done := found.end()), f"{found[0]} " if found["unspaced"] else replacement
                break
