"""Loads a subcommand when it is called, and turns errors into exit statuses."""

import atexit
import os
import sys
import threading
from contextlib import suppress
from importlib import import_module
from typing import Any

import click

from auditor.errors import DEBUG_VARIABLE, AuditorError, UsageError, describe_unforeseen
from auditor.version import __version__

INTERRUPTED = 130  # as shells report Ctrl-C
GRACE_SECONDS = 2  # for threads to stop and temporary files to go


class LazyGroup(click.Group):
    """Each name in `modules` is a module of this package that defines `command`."""

    def __init__(self, *args: Any, modules: tuple[str, ...], **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.modules = modules

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        """The program's entry point. A run that stops early ends promptly.

        Python's own exit would wait for a download or an endpoint, and abort on a thread that reads input.
        """
        # Before NumPy loads. OpenBLAS's idle threads would spin on the encoder's cores.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        status = None

        @atexit.register  # the first to register is the last to run
        def leave() -> None:
            if status:
                for stream in (sys.stdout, sys.stderr):
                    with suppress(OSError, ValueError):
                        stream.flush()
                os._exit(status)

        try:
            return self.main(*args, **kwargs)
        except SystemExit as end:
            if end.code in (1, 2, INTERRUPTED):
                status = end.code
                deadline = threading.Timer(GRACE_SECONDS, leave)
                deadline.daemon = True
                deadline.start()
            raise

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [*self.commands, *self.modules]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.modules:
            return super().get_command(ctx, cmd_name)
        command: click.Command = import_module(f"auditor.cli.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly
        except KeyboardInterrupt:
            click.echo("Interrupted.", err=True)
            sys.exit(INTERRUPTED)
        except (AuditorError, OSError) as error:
            from auditor.outputs import terminal_text

            failure = click.ClickException(terminal_text(str(error)))
            failure.exit_code = 2 if isinstance(error, UsageError) else 1  # type: ignore[misc]
            raise failure from None
        except (click.ClickException, click.Abort, click.exceptions.Exit):
            raise
        except Exception as error:
            advice = "" if os.environ.get(DEBUG_VARIABLE) else ". `auditor --debug ...` shows where."
            raise click.ClickException(f"Unforeseen: {describe_unforeseen(error)}{advice}") from None


@click.group(
    cls=LazyGroup,
    modules=("scan", "key", "verify", "model", "serve"),
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
@click.version_option(__version__, prog_name="pmark-auditor")
@click.option("--debug", is_flag=True, help="Show the stack frames of an unforeseen error, without any data.")
def main(debug: bool) -> None:
    """Test documents for a watermark under a key that you hold. This is no general AI detector."""
    if debug:
        os.environ[DEBUG_VARIABLE] = "1"
