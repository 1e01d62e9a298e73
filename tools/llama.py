"""A real llama-server with a small model, for tests and benchmarks. docs/online.md says what to install.

python -m tools.llama [--port 8080]    serves until Ctrl-C
"""

import argparse
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import urllib3

from auditor.private import cache_folder

MODEL = "HuggingFaceTB/SmolLM2-135M"
MAKE_GGUF = Path(__file__).with_name("make_gguf.py")


def model_file(model, precision):
    path = cache_folder("benchmarks") / f"{model.replace('/', '--')}-{precision}.gguf"
    if not path.exists():
        with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
            draft = Path(scratch, path.name)
            subprocess.run([sys.executable, MAKE_GGUF, model, draft, precision], check=True)
            draft.replace(path)
    return path


@contextmanager
def serve(model=MODEL, *, precision="Q8_0", port=0, slots=64, window=16384):
    """Yields the server's URL. Cached candidates are filed under it, so a benchmark fixes the port.

    The precision BF16 is the checkpoint's own, and very slow in a build without AVX.
    """
    program = os.environ.get("AUDITOR_LLAMA_SERVER") or shutil.which("llama-server")
    if not program:
        raise RuntimeError("Put llama-server on PATH, or name it in AUDITOR_LLAMA_SERVER.")
    weights = model_file(model, precision)
    with socket.create_server(("127.0.0.1", port)) as vacant:
        port = vacant.getsockname()[1]
    command = [program, "--model", weights, "--host", "127.0.0.1", "--port", str(port), "--no-warmup"]
    # In one cache, a request's continuations share their context. Flash attention skips the others' tokens.
    command += ["--parallel", str(slots), "--ctx-size", str(window), "--kv-unified", "--flash-attn", "on"]
    command += ["--cache-ram", "0"]
    with tempfile.TemporaryFile() as log, subprocess.Popen(command, stdout=log, stderr=log) as process:
        try:
            url = f"http://127.0.0.1:{port}"
            while not _ready(url):
                if process.poll() is not None:
                    log.seek(0)
                    raise RuntimeError(f"llama-server ended: {log.read()[-2000:].decode(errors='replace')}")
                time.sleep(0.2)
            yield url
        finally:
            process.kill()


def _ready(url):
    with suppress(urllib3.exceptions.HTTPError):
        return urllib3.request("GET", f"{url}/health", retries=False, timeout=5).status == 200
    return False


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Serve a small model until Ctrl-C.")
    parser.add_argument("--port", type=int, default=8080)
    parser.add_argument("--model", default=MODEL)
    arguments = parser.parse_args()
    with suppress(KeyboardInterrupt), serve(arguments.model, port=arguments.port) as url:
        print(f"--endpoint {url} --endpoint-model {arguments.model}", flush=True)
        while True:
            time.sleep(3600)
