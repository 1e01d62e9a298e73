"""`auditor serve`: test texts over HTTP."""

import ipaddress
import os
from pathlib import Path
from typing import Any

import click

from auditor.audit import Auditor
from auditor.cli.options import FILE, auditor_options, keys_option
from auditor.errors import needs_extra
from auditor.evidence import Signer
from auditor.keys import Key

_VARIABLES = {"AUDITOR_TOKEN": "Ordinary token", "AUDITOR_REVIEWER_TOKEN": "Reviewer's token"}
_COUNT = click.IntRange(1)


@click.command("serve", context_settings={"show_default": True})
@keys_option
@click.option("--host", default="127.0.0.1", help="The address to listen on.")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, help="0 takes any free port.")
@click.option("--quota", type=_COUNT, default=100_000, help="Documents a day for each ordinary token.")
@click.option("--max-body-mb", type=_COUNT, default=20, help="The largest request.")
@click.option("--max-upload-mb", type=_COUNT, default=300, help="The most that the page may send at once.")
@click.option("--max-concurrent", type=_COUNT, default=256, help="Requests at once. More get 503.")
@click.option("--sign", type=FILE, help="Sign evidence and receipts with this Ed25519 private key.")
@auditor_options
def command(
    keys: list[Key],
    host: str,
    port: int,
    quota: int,
    max_body_mb: int,
    max_upload_mb: int,
    max_concurrent: int,
    sign: Path | None,
    settings: dict[str, Any],
) -> None:
    """Test texts over HTTP, and serve a page for reviewers.

    AUDITOR_TOKEN holds the tokens that get verdicts only, and AUDITOR_REVIEWER_TOKEN those that get p-values,
    passages and reports; separate several with commas. If neither is set, one of each is made and printed.
    """
    with needs_extra("server", "The service"):
        from auditor.service import access, app, gate, server, service

    given = [os.environ.get(name, "").replace(",", " ").split() for name in _VARIABLES]
    ordinary, reviewers = given if any(given) else ([access.new_token()], [access.new_token()])
    tokens = access.Tokens(ordinary, reviewers, quota)
    capacity = gate.Capacity(
        body_bytes=max_body_mb * 10**6, upload_bytes=max_upload_mb * 10**6, requests=max_concurrent
    )
    auditor = Auditor(keys, **settings)
    routes = app.create_app(service.Service(auditor, tokens, capacity, Signer(sign) if sign else None))
    with server.bind(host, port) as listener:
        server.warm_up(auditor)
        lines = [f"Warning: {note.message}" for note in auditor.key_notes]
        lines.append(
            f"At alpha {auditor.alpha:g}, a million unmarked posts may bring {auditor.alpha * 1e6:,g} "
            "false flags on average. `auditor key check` measures this key's own rate on your posts."
        )
        if not any(given):
            lines += map("{}: {}".format, _VARIABLES.values(), ordinary + reviewers)
        address, port = listener.getsockname()[:2]
        if not ipaddress.ip_address(address).is_loopback:
            lines.append("Warning: other machines can connect, unencrypted. Put a TLS proxy in front.")
        lines.append(f"Listening on http://{f'[{address}]' if ':' in address else address}:{port}")
        server.run(routes, listener, capacity, ready=lambda: click.echo("\n".join(lines), err=True))
