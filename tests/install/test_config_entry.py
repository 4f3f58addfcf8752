import json

import pytest

from pair import config
from pair.install import config_entry

URL = "http://127.0.0.1:9/v1"
CONFIGS = [
    "",
    "\ufeff",
    "// nothing yet {",
    "{}",
    "{\n}\n",
    '{"level": "quiet"}',
    '{ // mine\r\n\t"level": "quiet", /* "model": null */\r\n}\r\n',
    "\ufeff// {\"model\": null}\n{\n    // why\n    level: 'quiet',\n}",
    '{"watcherModel": {"model": "small"}, "model" /* none */ : null, "board": null}',
    '{"private": ["a//b", "\\"model\\": null"], "decisionModel": {"model": "tiny"}}',
    "{ /* only a comment */ }",
]


def load(tmp_path, text):
    (tmp_path / "config.json").write_bytes(text.encode())
    return config.load(tmp_path / "config.json").config


@pytest.mark.parametrize("text", CONFIGS)
def test_the_model_goes_in_and_comes_out_and_nothing_else_moves(tmp_path, text):
    added, entry = config_entry.add(text, URL, 'q"wen')

    after = load(tmp_path, added)
    assert (after.model.base_url, after.model.model) == (URL, 'q"wen')
    assert after.model_dump(exclude={"model"}) == load(tmp_path, text).model_dump(exclude={"model"})
    assert config_entry.remove(added, entry) == text
    assert "\r\n" not in text or added.count("\n") == added.count("\r\n")


@pytest.mark.parametrize("text", ["", "{}", "{\n}", '{\n  "plan": false\n}', '{"plan": false}'])
def test_plain_json_stays_plain_json(text):
    assert json.loads(config_entry.add(text, URL, "qwen")[0])["model"]["model"] == "qwen"


@pytest.mark.parametrize("text", ["{}", "{\n}\n"])
@pytest.mark.parametrize("edit", [('"qwen"}', '"qwen"},\n"plan": false'), ("{", '{"plan": false,')])
def test_a_key_added_later_survives_the_removal(tmp_path, text, edit):
    added, entry = config_entry.add(text, URL, "qwen")

    left = load(tmp_path, config_entry.remove(added.replace(*edit, 1), entry))

    assert (left.model, left.plan) == (None, False)


def test_a_model_that_the_user_changed_is_theirs():
    added, entry = config_entry.add('{"model": null}', URL, "qwen")
    moved = added.replace('{"model":', '{"model": {"model": "other"}, "watcherModel":')

    assert config_entry.remove(moved, entry) is None
