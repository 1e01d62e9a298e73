import sys

import pytest

from auditor.encoder import DEFAULT_ENCODER, identify, load
from auditor.encoder.export import export
from auditor.errors import UsageError

SMALL = "sentence-transformers/all-MiniLM-L6-v2"


@pytest.mark.full
def test_an_exported_encoder_matches_sentence_transformers(new_machine):
    from sentence_transformers import SentenceTransformer

    identity = export("all-MiniLM-L6-v2")
    assert identity == identify(SMALL)
    # Keys hold this hash, so no version of torch or transformers may change it.
    assert (identity.sha256[:16], identity.dimension, len(identity.revision)) == ("9269d60d3c989fb7", 384, 40)

    sentences = ["The tide turned at four.", "Ærøskøbing is quiet in WINTER, they say.", "No.", "far " * 300]
    encoder = load(identity)
    encoded = encoder.encode(sentences, "screen")
    assert (encoded.precision, encoded.cut.tolist()) == ("exact", [False, False, False, True])
    expected = SentenceTransformer(SMALL, device="cpu").encode(sentences)
    assert (encoded.vectors * expected).sum(1).min() > 0.9999
    assert encoder.encode(sentences[:1]).vectors[0] @ expected[0] > 0.9999


@pytest.mark.full
def test_a_folder_is_exported_with_its_own_last_steps_or_with_mean_pooling(new_machine, tmp_path):
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer.modules import Dense, Pooling, Transformer
    from transformers import AutoTokenizer, MPNetConfig, MPNetModel, set_seed

    set_seed(0)
    sizes = {"hidden_size": 48, "intermediate_size": 64, "num_hidden_layers": 1, "num_attention_heads": 12}
    MPNetModel(MPNetConfig(**sizes, initializer_range=0.3)).save_pretrained(tmp_path / "base")
    AutoTokenizer.from_pretrained(DEFAULT_ENCODER).save_pretrained(tmp_path / "base")
    parts = [Transformer(str(tmp_path / "base"), max_seq_length=64), Pooling(48, "cls"), Dense(48, 8)]
    original = SentenceTransformer(modules=parts, prompts={"query": "query: "}, default_prompt_name="query")
    original.save(str(tmp_path / "in-house"), create_model_card=False)

    identity = export(str(tmp_path / "in-house"))
    assert (identity.name, identity.dimension) == ("in-house", 8)
    assert identify("in-house") == identify(str(tmp_path / "in-house")) == identity
    sentences = ["The tide turned at four.", "No."]
    expected = original.encode(sentences, normalize_embeddings=True)
    assert (load(identity).encode(sentences).vectors * expected).sum(1).min() > 0.9999

    plain = export(f"{tmp_path / 'in-house'}+mean")
    assert (plain, plain.dimension) == (identify("in-house+mean"), 48)
    markllms = SentenceTransformer(modules=[Transformer(str(tmp_path / "in-house")), Pooling(48, "mean")])
    expected = markllms.encode(sentences, normalize_embeddings=True)
    assert (load(plain).encode(sentences).vectors * expected).sum(1).min() > 0.9999


@pytest.mark.full
def test_a_folder_without_a_model_gets_a_clear_error(new_machine, tmp_path):
    with pytest.raises(UsageError, match="Could not export"):
        export(str(tmp_path))


def test_export_without_its_extra_names_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxscript", None)
    with pytest.raises(UsageError, match=r"needs an extra.*\[export\]"):
        export(SMALL)


def test_the_built_in_encoder_cannot_be_replaced():
    with pytest.raises(UsageError, match="built in"):
        export(DEFAULT_ENCODER)
