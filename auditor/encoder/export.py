"""Turns a sentence-transformers model into files that need only ONNX Runtime."""

import hashlib
import shutil
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from auditor.encoder import profiles, runtime, store
from auditor.encoder.profiles import (
    DEFAULT_ENCODER,
    EXACT_GRAPH,
    EXPORTED_WEIGHTS,
    MEAN_POOLED,
    TOKENIZER,
    Profile,
)
from auditor.encoder.protocol import EncoderId
from auditor.errors import UsageError, needs_extra

LEAST_COSINE = 0.9999
PROBES = [
    "Yes.",
    "The Café opens at 9:30 on Mondays!",
    "Поезд отправляется с третьего пути.",
    "On and on. " * 200,
]


def export(name: str, revision: str | None = None) -> EncoderId:
    """`name` is a model on the hub, or a folder. It is installed only if it gives the original's vectors."""
    suffix = MEAN_POOLED if name.endswith(MEAN_POOLED) else ""
    name = name.removesuffix(suffix)
    if profiles.full_name(name) == DEFAULT_ENCODER:
        raise UsageError(f"{DEFAULT_ENCODER} is built in, at one revision. Run `auditor model fetch`.")
    with needs_extra("export", "Exporting"):
        import onnxscript  # noqa: F401
        from sentence_transformers import SentenceTransformer

    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        try:
            model = SentenceTransformer(name, revision=revision, device="cpu").float().eval()
            model = _mean_pooled(model) if suffix else model
            expected = model.encode(PROBES, normalize_embeddings=True)
            _write_graph(*_trace(model), folder)
            model.tokenizer.backend_tokenizer.save(str(folder / TOKENIZER))
            revision = "local" if Path(name).is_dir() else _commit(profiles.full_name(name), revision)
        except Exception as error:
            raise UsageError(f"Could not export {name}: {error}") from error
        files = {file: store.sha256(folder / file) for file in (TOKENIZER, EXPORTED_WEIGHTS, EXACT_GRAPH)}
        identity = EncoderId(
            profiles.full_name(name) + suffix, revision, files[EXPORTED_WEIGHTS], expected.shape[1]
        )
        profile = Profile(
            identity, model.max_seq_length, files, model.prompts.get(model.default_prompt_name, "")
        )

        tokens, _ = runtime.tokenize(
            runtime.open_tokenizer(folder / TOKENIZER, profile.max_tokens), PROBES, profile.prompt
        )
        vectors = runtime.unit_vectors(
            runtime.open_session((folder / EXACT_GRAPH).read_bytes(), folder), tokens
        )
        if not (cosine := (vectors * expected).sum(1).min()) >= LEAST_COSINE:
            raise UsageError(f"The export of {name} differs from the original (cosine {cosine:.5f}).")
        with store.staging(profile) as drafts:
            for file in files:
                shutil.move(folder / file, drafts / file)
            store.admit(profile, drafts, files)
    return identity


def _mean_pooled(model: Any) -> Any:
    """As MarkLLM builds an encoder: the transformer alone, without the model's pooling, layers or prompt."""
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer.modules import Pooling

    pooling = Pooling(model[0].auto_model.config.hidden_size, "mean")
    return SentenceTransformer(modules=[model[0], pooling], device="cpu").eval()


def _commit(name: str, revision: str | None) -> str:
    from huggingface_hub import hf_hub_download

    return Path(hf_hub_download(name, "config.json", revision=revision, local_files_only=True)).parent.name


def _trace(model: Any) -> tuple[Any, set[str]]:
    """The model as ONNX, and the names of its parameters."""
    import torch

    class Encoder(torch.nn.Module):  # type: ignore[misc]
        def __init__(self) -> None:
            super().__init__()
            self.model = model

        def forward(self, input_ids: Any, attention_mask: Any) -> Any:
            return self.model({"input_ids": input_ids, "attention_mask": attention_mask})[
                "sentence_embedding"
            ]

    example = runtime.padded([np.arange(5, 12, dtype=np.int32), np.arange(5, 9, dtype=np.int32)])
    free = {0: torch.export.Dim.DYNAMIC, 1: torch.export.Dim.DYNAMIC}
    inputs = tuple(map(torch.from_numpy, example.values()))
    # Unoptimised, the graph holds the model's parameters as they are.
    program = torch.onnx.export(
        Encoder().eval(), inputs, dynamic_shapes=(free, free), optimize=False, verbose=False
    )
    return program.model, {name for name, _ in Encoder().named_parameters()}


def _write_graph(model: Any, parameters: set[str], folder: Path) -> None:
    """Parameters are stored in the order of their hashes, so the weights' SHA-256, which keys hold, does
    not depend on how a version of torch or transformers names or orders them."""
    import onnx_ir as ir
    from onnx_ir.passes.common import RemoveUnusedNodesPass

    RemoveUnusedNodesPass()(model)
    values = [value for name, value in model.graph.initializers.items() if name in parameters]
    values.sort(key=lambda value: hashlib.sha256(value.const_value.tobytes()).digest())
    with (folder / EXPORTED_WEIGHTS).open("wb") as file:
        for value in values:
            tensor, offset = value.const_value, file.tell()
            length = file.write(tensor.tobytes())
            value.const_value = ir.ExternalTensor(
                EXPORTED_WEIGHTS, offset, length, tensor.dtype, shape=tensor.shape, name=value.name
            )
    for node in model.graph.all_nodes():
        node.metadata_props.clear()  # stack traces, with this machine's paths
    (folder / EXACT_GRAPH).write_bytes(ir.to_proto(model).SerializeToString())
