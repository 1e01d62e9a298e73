"""Renders one chat template as transformers does, from standard input to standard output.

A template is a stranger's program. Jinja's sandbox keeps it from Python, and this process of its own from
the auditor's time and memory.
"""

import json
import re
import sys
from contextlib import suppress
from datetime import datetime

from jinja2.sandbox import ImmutableSandboxedEnvironment

MEMORY = 1 << 30


def main() -> None:
    if sys.platform != "win32":
        import resource

        with suppress(OSError, ValueError):  # macOS may refuse
            resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
    jinja, variables, longest = json.load(sys.stdin)
    # This tag of transformers marks an earlier answer for training, and there is none.
    jinja = re.sub(r"\{%-?\s*(end)?generation\s*-?%\}", "", jinja)
    sandbox = ImmutableSandboxedEnvironment(
        trim_blocks=True, lstrip_blocks=True, extensions=["jinja2.ext.loopcontrols"]
    )
    # A template's call of `raise_exception` fails as any unknown name does.
    text = sandbox.from_string(jinja).render(variables, strftime_now=datetime.now().strftime)
    if len(text) > longest:
        sys.exit(1)
    sys.stdout.buffer.write(text.encode())


if __name__ == "__main__":
    main()
