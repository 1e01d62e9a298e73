"""Knows key material by its look: this product's key files, and the files that generators keep keys in."""

import json
import re

_QUOTE = r"""\\{0,7}["'“”‘’]"""  # as a JSON string, Python or a word processor may have respelled it
_IS = rf"{_QUOTE}?\s{{0,9}}[:=]\s{{0,9}}"
_BIT = r"(?:[01](?:\.0)?|true|false)"
_ANYWHERE = re.compile(
    "|".join(
        (
            rf"format{_IS}{_QUOTE}?pmark-auditor key",
            rf"dtype{_IS}{_QUOTE}[<|][a-z]\d",  # a table of a key file
            rf"tables{_IS}\{{\s*+{_QUOTE}\w+{_IS}\{{\s*+{_QUOTE}(?:data|shape){_QUOTE}",
            r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY",
            rf"\[\s*+(?:{_BIT}[\s\]]*+,[\s\[]*+){{63}}",
            rf"salt{_IS}{_QUOTE}[0-9a-f]{{32}}",  # with it, a small key can be found from its fingerprint
            rf"\b(?:hash_key|hashing_key|prime_P){_IS}\d",
            rf"\bkeys{_IS}\[(?:\s*+-?\d++\s*+,){{4}}",
            rf"{_QUOTE}key(?:_b)?{_IS}(?:\d{{10,20}}|{_QUOTE}(?:0x)?[0-9a-f]{{10,16}})\b",
        )
    ),
    re.IGNORECASE,
)
_BARE = re.compile(r"\d{8,20}|(?:0x)?[0-9a-fA-F]{16}|-----BEGIN [A-Z ]*PRIVATE KEY-----[^.]*")
# How the keys open that may be longer than what is looked at: bits, PEM, and a key file.
_LONG_KEY = re.compile(r'\[[\s\[]*[01tf]|-----|\{\s*(?:.*,\s*)?"(?:tables|format)"', re.DOTALL)
_NUMBER = re.compile(r"-?\d+|(?:0x)?[0-9a-fA-F]{1,16}")


def holds_key(text: str) -> bool:
    """Whether key material stands anywhere in a text. Such a text is tested, but no page may show it."""
    return bool(_ANYWHERE.search(text))


def is_key(text: str) -> bool:
    """Whether a file's whole text is a key, and nothing else."""
    text = text.strip()
    if not text.startswith(("{", "[")):
        return bool(_BARE.fullmatch(text))
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return False
    return holds_key(text) or _is_configuration(value)


def opens_as_key(start: str, text_field: str) -> bool:
    """For a file that would be read as records, by its first few thousand characters."""
    if f'"{text_field.rpartition(".")[2].casefold()}":' in start.casefold():
        return False
    return holds_key(start) if _LONG_KEY.match(start) else is_key(start)


def _is_configuration(value: object) -> bool:
    """vLLM's and SGLang's: a key, however short, among settings of which none is a sentence."""
    if not isinstance(value, dict) or any(isinstance(each, str) and " " in each for each in value.values()):
        return False
    return bool(_NUMBER.fullmatch(str(value.get("key", ""))))
