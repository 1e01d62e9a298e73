"""tools/encoder, on a random MPNet with few words and neurons."""

import hashlib
from types import SimpleNamespace

import numpy as np
import pytest

from auditor.encoder import profiles, runtime, screen

pytestmark = pytest.mark.full

WORDS = ["harbour", "ferry", "closed", "river", "market", "winter", "bridge", "opened"]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    import torch
    from tokenizers import Tokenizer, models, pre_tokenizers, processors
    from transformers import MPNetConfig, MPNetModel

    from tools.encoder import build, products
    from tools.encoder.calibration import calibrate
    from tools.encoder.tokens import FUNCTION_WORDS

    vocabulary = ["<s>", "<pad>", "</s>", "[UNK]", ".", "?", *WORDS, *FUNCTION_WORDS.split()]
    tokenizer = Tokenizer(models.WordPiece({word: i for i, word in enumerate(vocabulary)}))
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.post_processor = processors.RobertaProcessing(("</s>", 2), ("<s>", 0))
    rng = np.random.default_rng(0)
    sentences = [
        " ".join(rng.choice([*WORDS, "the", "of", "and"], rng.integers(4, 20))) + rng.choice([".", "?"])
        for _ in range(40)
    ]
    torch.manual_seed(0)
    config = MPNetConfig(vocab_size=len(vocabulary), intermediate_size=192, layer_norm_eps=1e-5)
    model, folder = MPNetModel(config).eval(), tmp_path_factory.mktemp("model")
    with torch.no_grad():
        for number, layer in enumerate(model.encoder.layer):  # a head and 64 neurons that do next to nothing
            layer.attention.attn.o.weight[:, 64 * number : 64 * (number + 1)] *= 1e-6
            layer.output.dense.weight[:, 32:96] *= 1e-6
        for name, parameter in model.named_parameters():
            parameter += 0.02 * torch.randn_like(parameter) * name.endswith("bias")
    model.save_pretrained(folder)

    calibration = calibrate(model, tokenizer, sentences[:32])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(products, "LEAST_IMPORTANCE", 1e-20)
        plans = list(products.plans({k: v.numpy() for k, v in model.state_dict().items()}, calibration))
        for name, content in build.files(profiles.built_in(), folder, tokenizer, calibration).items():
            (folder / name).write_bytes(content)

    tokens, _ = runtime.tokenize(tokenizer, sentences[32:])
    with torch.no_grad():
        states = [model(torch.tensor(ids)[None].long()).last_hidden_state[0].mean(0) for ids in tokens]
    expected = torch.nn.functional.normalize(torch.stack(states)).numpy()
    return SimpleNamespace(folder=folder, plans=plans, tokens=tokens, expected=expected)


@pytest.fixture
def installed(built, monkeypatch):
    """As a user's machine makes the screen's weights."""
    monkeypatch.setattr(screen, "GRAPHS", built.folder)
    profile = profiles.Profile.loads((built.folder / profiles.PROFILE).read_bytes())
    screen.write_weights(built.folder, built.folder / profile.screen)
    return profile


def vectors(built, graph):
    session = runtime.open_session((built.folder / graph).read_bytes(), built.folder)
    return runtime.unit_vectors(session, built.tokens)


def test_the_exact_graph_is_the_model(built):
    np.testing.assert_allclose(vectors(built, profiles.EXACT_GRAPH), built.expected, atol=1e-5)


def test_the_recipe_makes_the_pinned_weights_which_pass_the_self_test(built, installed):
    assert (
        hashlib.sha256((built.folder / installed.screen).read_bytes()).hexdigest() in installed.files.values()
    )
    assert screen.works_from(built.folder)


def test_the_screen_is_close_to_the_model_on_new_sentences(built, installed):
    errors = np.linalg.norm(vectors(built, profiles.SCREEN_GRAPH) - built.expected, axis=1)
    spread = np.linalg.norm(built.expected - built.expected.mean(0), axis=1)
    assert errors.mean() < spread.mean() / 2


def test_idle_heads_and_neurons_are_left_out(built):
    for number, plan in enumerate(built.plans):
        assert set(range(12)) - set(plan.heads) == {number}
        for group in plan.feed_forward:
            assert set(range(192)) - set(group.down.columns) == set(range(32, 96))


def test_no_pair_of_products_can_overflow_16_bits(built):
    from tools.encoder.graph import Weights
    from tools.encoder.recipe import recipe

    products = [product for plan in built.plans for product in plan.products]
    graph, names = recipe(Weights.from_safetensors(built.folder / profiles.PUBLISHED_WEIGHTS), products)
    arrays = dict(
        zip(names, runtime.open_session(graph, built.folder, optimize=False).run(None, {}), strict=True)
    )
    for product in products:
        matrix = arrays[product.name].astype(int)
        assert 127 <= max(abs(matrix).max(), abs(matrix[::2] + matrix[1::2]).max()) <= 2**15 // 255


def test_calibration_reads_no_held_out_text(real_folder, monkeypatch):
    from tools.encoder.sentences import calibration_sentences, store

    read, records = set(), store.records
    monkeypatch.setattr(store, "records", lambda part: read.add(part) or records(part))
    tokenizer = runtime.open_tokenizer(real_folder / profiles.TOKENIZER, 384)
    assert calibration_sentences(tokenizer) == calibration_sentences(tokenizer)
    assert read == {"fit", "base-fit"}
