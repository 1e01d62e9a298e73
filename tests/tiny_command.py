"""`python -m tests.tiny_command` is `auditor` with the tests' hashing encoder, to study all the rest."""

import sys

from auditor import encoder
from auditor.cli import main
from tests.tiny import TinyEncoder

COMMAND = [sys.executable, "-m", "tests.tiny_command"]


class Forgetful:
    """The tests' encoder keeps every sentence that it sees."""

    def encode(self, sentences, precision="exact"):
        return TinyEncoder().encode(sentences, precision)


if __name__ == "__main__":
    encoder.load = lambda *_, **__: Forgetful()
    main(prog_name="auditor")
