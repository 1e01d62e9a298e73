"""Fills the templates. Each page carries its own style and script, and permits nothing else."""

import base64
import hashlib
from functools import cache
from typing import TYPE_CHECKING

from auditor.finding import counted
from auditor.outputs import figures
from auditor.outputs.inert import page_text, terminal_text
from auditor.version import __version__

if TYPE_CHECKING:
    from jinja2 import Environment


def render(template: str, **values: object) -> str:
    return _environment().get_template(template).render(values)


def stylesheet() -> str:
    """The one that every page holds."""
    return render("style.css")


def script_hashes() -> list[str]:
    """Of every script in any page, as a Content-Security-Policy names them, without the quotes."""
    return [_source_hash(render("index.js"))]


@cache
def _environment() -> "Environment":
    import jinja2  # a scan without a report should not wait for it

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("auditor.pages"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters.update(
        line=terminal_text,
        text=page_text,
        counted=counted,
        exponent=figures.exponent,
        odds=figures.odds,
        rounded_up=figures.rounded_up,
        source_hash=_source_hash,
    )
    style, script = (environment.get_template(name).render() for name in ("style.css", "index.js"))
    environment.globals.update(style=style, script=script, version=__version__)
    return environment


@cache
def _source_hash(source: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()
