"""ONNX Runtime, and the shape in which sentences are fed to it.

Every encoder's graph takes `input_ids` and `attention_mask`, padded on the right, and gives a vector each.
"""

import math
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from auditor.errors import UsageError

Tokens = NDArray[np.int32]
CUDA = "CUDAExecutionProvider"
TOKENIZED_TOGETHER = 2048  # the tokenizer's own records are large


def _onnxruntime() -> Any:
    # Official builds report usage over HTTPS unless this is set before they load (see their Privacy.md).
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    return onnxruntime


def check_device(device: str) -> None:
    if device not in ("cpu", "cuda"):
        raise UsageError("The device must be cpu or cuda.")
    if device == "cuda" and CUDA not in _onnxruntime().get_available_providers():
        raise UsageError(
            "This ONNX Runtime has no GPU support. Its GPU package replaces the CPU one: "
            "run `pip uninstall onnxruntime`, then `pip install 'onnxruntime-gpu[cuda,cudnn]'`."
        )


def open_session(graph: bytes, folder: Path, device: str = "cpu", *, optimize: bool = True) -> Any:
    """A session that maps its weights from `folder`, and computes on whichever threads call it."""
    runtime = _onnxruntime()
    options = runtime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    options.enable_mem_pattern = False  # it would keep a plan for every shape of batch
    if not optimize:
        options.graph_optimization_level = runtime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.add_session_config_entry("session.model_external_initializers_file_folder_path", str(folder))
    providers: list[Any] = ["CPUExecutionProvider"]
    if device == "cuda":
        runtime.preload_dlls()
        providers.insert(0, (CUDA, {"use_tf32": 0}))  # TF32 keeps only 10 bits of each factor
    session = runtime.InferenceSession(graph, options, providers=providers, enable_fallback=False)
    if device == "cuda" and CUDA not in session.get_providers():
        raise UsageError("ONNX Runtime could not start CUDA. Check the NVIDIA driver, CUDA and cuDNN.")
    return session


def open_tokenizer(path: Path, max_tokens: int) -> Any:
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(path))
    tokenizer.no_padding()
    tokenizer.enable_truncation(max_tokens)
    return tokenizer


def tokenize(tokenizer: Any, sentences: Sequence[str], prompt: str = "") -> tuple[list[Tokens], list[bool]]:
    """Each sentence's tokens, and whether it was cut."""
    tokens, cut = [], []
    for first in range(0, len(sentences), TOKENIZED_TOGETHER):
        texts = [prompt + text for text in sentences[first : first + TOKENIZED_TOGETHER]]
        for encoding in tokenizer.encode_batch_fast(texts):
            tokens.append(np.array(encoding.ids, np.int32))
            cut.append(bool(encoding.overflowing))
    return tokens, cut


def batches(lengths: Sequence[int], workers: int, size: int) -> list[list[int]]:
    """Indices of sentences, in groups of like length and about `size` tokens, as many for each worker."""
    total = sum(lengths)
    groups: list[list[int]] = []
    count, filled, current = workers * math.ceil(total / size / workers), 0, -1
    for index in sorted(range(len(lengths)), key=lambda index: -lengths[index]):
        share = (2 * filled + lengths[index]) * count // (2 * total)
        # Padding to the group's first sentence is bounded too, or a long one among short ones would be dear.
        if share != current or (len(groups[-1]) + 1) * lengths[groups[-1][0]] > 2 * size:
            groups.append([])
        groups[-1].append(index)
        filled, current = filled + lengths[index], share
    return groups


def padded(sentences: Sequence[Tokens]) -> dict[str, NDArray[np.int64]]:
    lengths = np.array([len(tokens) for tokens in sentences])
    mask = np.arange(lengths.max()) < lengths[:, None]
    ids = np.zeros(mask.shape, np.int64)
    ids[mask] = np.concatenate(sentences)
    return {"input_ids": ids, "attention_mask": mask.astype(np.int64)}


def unit_vectors(session: Any, sentences: Sequence[Tokens]) -> NDArray[np.float32]:
    (raw,) = session.run(None, padded(sentences))
    vectors: NDArray[np.float32] = raw / np.linalg.norm(raw, axis=1, keepdims=True)
    return vectors
