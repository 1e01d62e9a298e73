import json

import pytest

from auditor.errors import UsageError
from auditor.resampling import ChatTemplate
from auditor.resampling.chat import load_template

JINJA = """{{ bos_token }}{% for message in messages %}
<{{ message['role'] }}>{{ message.content | trim }}{{ eos_token }}
{% endfor %}
{% if add_generation_prompt %}<assistant>{% generation %}{% endgeneration %}{% endif %}
"""
TOKENS = {"bos_token": "<s>", "eos_token": {"content": "</s>"}, "pad_token": None}


@pytest.mark.parametrize(
    ("config", "own_file", "start"),
    [
        ({"chat_template": JINJA}, False, ""),
        ({"chat_template": [{"name": "default", "template": JINJA}], "add_bos_token": False}, False, "<s>"),
        ({"chat_template": "outdated"}, True, ""),
    ],
)
def test_a_models_folder_gives_the_text_around_the_prompt(tmp_path, config, own_file, start):
    (tmp_path / "tokenizer_config.json").write_text(json.dumps(TOKENS | config))
    if own_file:
        (tmp_path / "chat_template.jinja").write_text(JINJA)
    expected = ChatTemplate(f"{start}<system>Sé {{{{ 1 }}}}.</s>\n<user>", "</s>\n<assistant>")
    assert load_template(str(tmp_path), "Sé {{ 1 }}.") == expected


@pytest.mark.parametrize(
    ("jinja", "cause"),
    [
        ("{% for", "cannot be rendered"),
        ("{{ messages.__class__.__mro__ }}{{ messages[-1].content }}", "cannot be rendered"),
        ("{{ raise_exception(messages[0].content) }}", "cannot be rendered"),
        ("{{ 'a' * 200000 }}{{ messages[-1].content }}", "cannot be rendered"),
        ("You are a helpful assistant.", "no chat template"),
    ],
)
def test_an_unfit_template_is_refused_without_quoting_the_system_prompt(tmp_path, jinja, cause):
    (tmp_path / "chat.jinja").write_text(jinja)
    with pytest.raises(UsageError, match=cause) as caught:
        load_template(str(tmp_path / "chat.jinja"), "Never name Globex.")
    assert "Globex" not in str(caught.value)


def test_a_template_that_does_not_end_is_stopped(tmp_path, monkeypatch):
    monkeypatch.setattr("auditor.resampling.chat.SECONDS", 0.5)
    (tmp_path / "chat.jinja").write_text("{% for _ in range(99999) %}" * 2 + "{% endfor %}" * 2)
    with pytest.raises(UsageError, match="cannot be rendered"):
        load_template(str(tmp_path / "chat.jinja"))


def test_a_base_model_has_no_template(tmp_path):
    (tmp_path / "tokenizer_config.json").write_text(json.dumps(TOKENS))
    with pytest.raises(UsageError, match="Found no chat template"):
        load_template(str(tmp_path))


@pytest.mark.full
@pytest.mark.parametrize("system", [[], [{"role": "system", "content": "Be brief."}]])
def test_a_hub_models_template_renders_as_in_transformers(system):
    from transformers import AutoTokenizer

    model, messages = "HuggingFaceTB/SmolLM2-135M-Instruct", [*system, {"role": "user", "content": "Why?"}]
    template = load_template(model, system[0]["content"] if system else None)
    theirs = AutoTokenizer.from_pretrained(model).apply_chat_template
    expected = theirs(messages, tokenize=False, add_generation_prompt=True)
    assert f"{template.before}Why?{template.after}" == expected
