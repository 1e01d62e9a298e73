"""A model's chat template and a system prompt -> the text around the user's prompt.

The template is rendered once, when the key is made, so a scan runs no Jinja.
"""

import json
import secrets
import subprocess
import sys
from pathlib import Path
from typing import Any

from auditor.errors import UsageError
from auditor.keys.hub import model_file
from auditor.resampling.pools import ChatTemplate

RENDERER = Path(__file__).with_name("render.py")
SECONDS = 20
LONGEST_TEMPLATE = 100_000  # characters, once rendered with the system prompt


def load_template(source: str, system_prompt: str | None = None) -> ChatTemplate:
    """`source` is a model's folder or hub name, a Jinja file or a tokenizer_config.json."""
    jinja, config = _read(source)
    placeholder = secrets.token_hex(8)
    messages = [{"role": "system", "content": system_prompt}] if system_prompt else []
    variables = {name: _token(value) for name, value in config.items() if name.endswith("_token")}
    if config.get("add_bos_token") is not False:
        variables["bos_token"] = ""  # the server adds its own
    variables |= {
        "messages": [*messages, {"role": "user", "content": placeholder}],
        "add_generation_prompt": True,
        "enable_thinking": False,  # a document holds the answer, and not the reasoning before it
    }
    parts = _render(source, jinja, variables).split(placeholder)
    if len(parts) != 2:
        raise UsageError(f"{source} is no chat template: it does not hold the user's prompt exactly once.")
    return ChatTemplate(*parts)


def _read(source: str) -> tuple[str, dict[str, Any]]:
    """The Jinja text, and the tokenizer's settings."""
    path = Path(source)
    try:
        if path.is_file() and path.suffix != ".json":
            return path.read_text("utf-8-sig"), {}
        settings = path if path.is_file() else model_file(source, "tokenizer_config.json")
        config = dict(json.loads(settings.read_bytes())) if settings else {}
        own = model_file(str(path.parent) if path.is_file() else source, "chat_template.jinja")
        jinja = own.read_text("utf-8-sig") if own else config.get("chat_template")
        if isinstance(jinja, list):
            jinja = {each["name"]: each["template"] for each in jinja}["default"]
    except (KeyError, TypeError, ValueError):
        raise UsageError(f"The chat template of {source} is damaged, or is not UTF-8.") from None
    if not isinstance(jinja, str):
        raise UsageError(f"Found no chat template in {source}. A base model's key needs none.")
    return jinja, config


def _token(value: Any) -> Any:
    return value.get("content") if isinstance(value, dict) else value or ""


def _render(source: str, jinja: str, variables: dict[str, Any]) -> str:
    request = json.dumps([jinja, variables, LONGEST_TEMPLATE]).encode()
    try:
        # The renderer's own messages are dropped, since they may quote the system prompt.
        done = subprocess.run(
            [sys.executable, "-P", RENDERER], input=request, capture_output=True, timeout=SECONDS, check=True
        )
    except subprocess.SubprocessError:
        raise UsageError(
            f"The chat template of {source} cannot be rendered: it is damaged or unsafe, takes no system "
            f"prompt, or needs over {SECONDS} s or {LONGEST_TEMPLATE:,} characters."
        ) from None
    return done.stdout.decode()
