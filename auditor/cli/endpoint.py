"""The options of an online scan, and the announcement of what it will cost."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from auditor import resampling
from auditor.audit import Auditor
from auditor.cli.options import FILE, Command, stacked, text_of
from auditor.documents import Item
from auditor.errors import UsageError
from auditor.outputs import terminal_text
from auditor.resampling import FEWEST_CANDIDATES, pools
from auditor.schemes import scheme
from auditor.sentences import Prose

DEPENDENT = ("endpoint_model", "samples", "max_requests", "concurrency", "endpoint_timeout")


@dataclass(frozen=True)
class Endpoint:
    """Give `sampler` and `prompt` to the scan, and pass its items through `announce`."""

    sampler: "resampling.Resampler | None" = None
    prompt: str | None = None

    def announce(self, items: Iterable[Item], auditor: Auditor) -> Iterable[Item]:
        """An online run first reads all its input, to say what it will cost."""
        if self.sampler is None:
            return items
        readers = ((getattr(scheme(key.scheme), "sampling", None), key) for key in auditor.keys)
        samplings = [sampling_of(key) for sampling_of, key in readers if sampling_of]
        if not samplings:
            raise UsageError("--endpoint is for PMark keys, and none was given.")
        listed = list(items)
        cost = self.sampler.cost((p for p in map(auditor.prepare, listed) if isinstance(p, Prose)), samplings)
        limit = self.sampler.connection.max_requests
        message = "Resampling needs no request: no candidate is missing from the cache."
        if cost.requests:
            sent = (
                "the text and the key's chat template" if any(each.chat for each in samplings) else "the text"
            )
            message = (
                f"Resampling {cost.sentences:,} sentences sends {sent} to {self.sampler.connection.origin} "
                f"and takes about {cost.requests:,} requests, or {cost.continuations:,} if the server gives "
                f"one candidate a request. The run stops after {limit:,} (--max-requests)"
                + (", before it can finish; each new run resumes." if cost.requests > limit else ".")
            )
        click.echo(terminal_text(message), err=True)
        return listed


def endpoint_options(command: Command) -> Command:
    """Adds the options, and hands `command` their values as `endpoint`."""

    @stacked(
        click.option(
            "--endpoint",
            metavar="URL",
            help="Resample each sentence from this LLM server, which then receives the text. "
            "An API key is read from AUDITOR_API_KEY.",
        ),
        click.option(
            "--endpoint-model", metavar="NAME", help="The server's model: the generator's, unmarked."
        ),
        _number(
            "--samples", click.IntRange(FEWEST_CANDIDATES, 1024), pools.SAMPLES, "Candidates a sentence."
        ),
        click.option(
            "--prompt-file", type=FILE, help="The prompt of every document that has none of its own."
        ),
        _number("--max-requests", click.IntRange(0), pools.MAX_REQUESTS, "Stop after this many requests."),
        _number("--concurrency", click.IntRange(1, 256), pools.CONCURRENCY, "Requests at a time."),
        _number(
            "--endpoint-timeout", click.IntRange(1, 86400), pools.TIMEOUT, "Seconds to wait for a reply."
        ),
    )
    @wraps(command)
    def gathered(endpoint: str | None, prompt_file: Path | None, **options: Any) -> Any:
        model, samples, max_requests, concurrency, timeout = map(options.pop, DEPENDENT)
        sampler = None
        if endpoint is None:
            # Otherwise someone who meant to scan online would get an offline result, and not know.
            for name in DEPENDENT:
                if click.get_current_context().get_parameter_source(name) != ParameterSource.DEFAULT:
                    raise click.UsageError(f"--{name.replace('_', '-')} needs --endpoint.")
        elif not model:
            raise click.UsageError("--endpoint needs --endpoint-model.")
        else:
            limits = {"max_requests": max_requests, "concurrency": concurrency, "timeout": timeout}
            sampler = resampling.Resampler(endpoint, model, samples, **limits)
        return command(endpoint=Endpoint(sampler, text_of(prompt_file) if prompt_file else None), **options)

    return gathered


def _number(name: str, kind: click.IntRange, default: int, help: str) -> Any:
    return click.option(name, type=kind, default=default, show_default=True, help=help)
