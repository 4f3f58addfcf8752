"""Reading the config file."""

import pytest

from pair import config, limits
from pair.errors import PairError


@pytest.fixture
def load(tmp_path):
    def write_and_load(content):
        (tmp_path / "config.json").write_bytes(content if isinstance(content, bytes) else content.encode())
        return config.load(tmp_path / "config.json")

    return write_and_load


def test_no_file_and_one_of_only_comments_give_the_defaults(tmp_path, load):
    defaults, warnings = config.load(tmp_path / "missing.json")

    assert (defaults.model, defaults.level, defaults.board, warnings) == (None, "normal", "shepherdr", [])
    assert (defaults.idle_minutes, defaults.pick_up_after_minutes) == (45, 30)
    assert load("// later\n/* much\nlater */\n").config == defaults


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_comments_trailing_commas_a_bom_and_crlf(load, encoding):
    text = (
        '{\r\n// mine\r\n"model": {"baseUrl": "http://127.0.0.1:1/v1", "model": "m",}, /* é */\r\n"board": null,\r\n}'
    )
    loaded, warnings = load(text.encode(encoding))

    assert (loaded.model.base_url, loaded.board, warnings) == ("http://127.0.0.1:1/v1", None, [])


def test_a_character_escaped_as_two_halves_is_one(load):
    assert load('{"private": ["\\ud83d\\udd12/"]}').config.private == ("🔒/",)


def test_the_watcher_is_the_partners_model_unless_it_is_null(load):
    assert load('{"model": {"model": "m"}}').config.watcher.model == "m"
    assert load('{"model": {"model": "m"}, "watcherModel": null}').config.watcher is None


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        ('{\n"plan": true\n"level": "quiet"}', "line 3: "),
        ('{\n\n"level": "loud"}', 'line 3: "level": .*quiet'),
        ('{"private": ["\\ud83d"]}', "half of a character"),
        ('{\n"idleMinutes": 0}', 'line 2: "idleMinutes"'),
        ('{\n"idleMinutes": NaN}', 'line 2: "idleMinutes"'),
        ('{\n"private": "*.pem"}', "line 2: .*a list"),
        ('{"model": {\n"model": "m",\n"baseUrl": "localhost:1"}}', "line 3: .*http://"),
        ('{\n"model": "llama"}', "line 2: .*an object"),
        ('{\n"testOnSave": {"src": "make"}}', "line 2: .*should start with /"),
        ('{\n  # mine\n"plan": true}', "line 2: a comment starts with //"),
        ('{\n"level": “quiet”}', "line 2: .*not curly"),
        ('{"model": {"model": "m",\n"base_url": "http://127.0.0.1:1/v1"}}', 'line 2: .*"base_url".*"baseUrl"'),
        ('{"watcherModel": {"model": "m", "host": "gpu-box:8080"}}', '"host".*"baseUrl"'),
        ('{"racers": {"a": {"agent": "pair", "model": {"model": "m", "url": "localhost"}}}}', '"url".*"baseUrl"'),
        ("[]", "an object"),
        (b'{\n"board": "\xe9"}', "line 2: this is not UTF-8"),
        pytest.param("[" * 5000, "nested too deeply", id="deep"),
        pytest.param(" " * (limits.CONFIG_BYTES + 1), "larger than 256 KB", id="large"),
    ],
)
def test_a_broken_file_is_refused_in_one_line(load, content, reason):
    with pytest.raises(PairError, match=f"config.json.*{reason}") as refusal:
        load(content)
    assert "\n" not in str(refusal.value)


def test_an_unknown_key_is_named_with_the_nearest_and_the_rest_holds(load):
    loaded, warnings = load('{"idle_minutes": 5,\n"level": "quiet",\n"model": {"model": "m",\n"baseURL": "x"}}')

    assert (loaded.level, loaded.idle_minutes) == ("quiet", 45)
    assert [warning.partition("config.json, ")[2] for warning in warnings] == [
        'line 1: unknown key "idle_minutes". The nearest is "idleMinutes".',
        'line 4: unknown key "baseURL". The nearest is "baseUrl".',
    ]


def test_a_key_after_a_path_or_an_address_has_its_line_and_one_in_a_comment_does_not_count(load):
    _, [warning] = load('{// "levle": 1\n"model": {"model": "a/b", "baseUrl": "http://127.0.0.1/v1"}, "levle": 1}')

    assert 'line 2: unknown key "levle"' in warning


def test_a_key_that_is_written_twice_is_reported(load):
    loaded, [warning] = load('{"private": ["a/"], "model": {"model": "m"}, "private": ["b/"]}')

    assert loaded.private == ("b/",)
    assert warning.endswith('"private" is written more than once, and only the last counts.')
