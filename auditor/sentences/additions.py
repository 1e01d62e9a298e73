"""What people add to a text that they paste: citations, links, emoji and slips at the ends of sentences.

The generator may have written any of these itself, so the text is also tested as it stands.
"""

import regex

from auditor.sentences.traced import Traced

_ADDITION = regex.compile(
    r"""
    (?(DEFINE)
      (?P<address>\([^()\n]*+(?:\([^()\n]*+\)[^()\n]*+)?\))
      (?P<numeric>\[\[?(?:\^[^\s\[\]]{1,40}|\d[\d,;–\- ]{0,30}+(?:pp?\.[\d–\- ]++)?|[a-z]|[ivx]{2,5}
        |(?:note|citation)\ \w++)\]\]?(?&address)? | 【[^【】\n]{1,60}】)
      (?P<named>\((?:(?:see|also|cf\.|e\.g\.,?|as\ cited\ in|van|de|von)\ )*+
        (?: ["“]?\p{Lu}[^()]{1,200}?(?:\b(?:1[5-9]|20)\d\d[a-z]?\b|n\.d\.)[^()]{0,30}+  # author and year
          | ["“]?\p{Lu}[^()\d]{1,60}+(?<=\s)\d[\d–\-, ]*+  # author and page
          | (?:pp?\.\s?)?\d{1,3}(?:[–\-,]\s?\d{1,3})*+ | [Ii]bid[^()]{0,20}+
          | https?://[^\s()]++ | \[[^\[\]\n]++\](?&address)
        )\))
      (?P<emoji>(?:\p{Emoji_Presentation}|\p{Extended_Pictographic}\ufe0f)[\p{Extended_Pictographic}\p{EMod}\p{RI}\ufe0f\u200d]*+)
    )
      \A---\n[\w-]++:(?:.*\n){1,60}?---$  # front matter
    | ^(?:[ ]{0,3}>)++[ ]? | ^(?:@\w++[ ])++ | ^\[[^\[\]\n]++\]:[ ]\S++$
    | (?P<bullet>^(?&emoji)[ ]?)
    | (?=[\s(\[【¹²³⁰-⁹ⁱᵛˣ†‡]) (?<=\S) (?:
          (?:\s?(?&named)|[ ]?(?&numeric)(?:[,–-][ ]?(?&numeric))*+)++ (?:(?<=[.?!]\s?[(\[][^()\[\]]*+.)\.)?
        | [¹²³⁰-⁹ⁱᵛˣ†‡]++(?:[,⁻][¹²³⁰-⁹]++)*+
        | [ ]https?://[^\s<>()]*[^\s<>().,;:?!] )
    | (?=\d)(?<=(?:\p{Ll}{2}|\b\d{4}|\))[.?!]["”’]?|\p{Ll}{2}[,;])\d{1,3}(?:[,–-]\d{1,3})*+(?=\s|\Z)
    | !\[[^\[\]\n]*+\](?&address) | \[(?=[^\[\]\n]++\](?&address)) | \](?&address)  # pictures and links
    | (?P<stop>(?:(?=[…. ])(?<=\w)(?:…|\.\.\.)|(?=[^!-~])(?<=\w)(?:[ ]?(?&emoji))++)(?=\s++\p{Lu}|\s*+\Z))
    | (?=[^!-~])[ ]?(?&emoji)
    | (?P<unspaced>[.?!])(?<=(?:\p{Ll}{2}|\d\d|\)).)(?=\p{Lu}[\p{Ll} ])
    | \.(?<=\bet\sal\.)(?!\s++\p{Lu})
    """,
    regex.VERBOSE | regex.MULTILINE,
)
# Few places can begin an addition, and finding them first is several times as quick.
_POSSIBLE = regex.compile(r"[(\[>@]|[^\n -~‘’“”–—À-ſ]|[.?!,;][\"”’]?[\w.]|http|---|\sal\.")


def without_additions(source: Traced) -> Traced:
    if not _POSSIBLE.search(source.text):
        return source
    return source.edited((*found.span(), _replacement(found)) for found in _ADDITION.finditer(source.text))


def _replacement(found: regex.Match[str]) -> str:
    if found["unspaced"]:
        return f"{found[0]} "
    return "* " if found["bullet"] else "." if found["stop"] else ""
