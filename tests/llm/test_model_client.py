import asyncio
import logging
import socket
import subprocess
import sys
import traceback
from contextvars import ContextVar

import pytest
from pydantic import BaseModel, Field, field_validator

from pair.config import ModelConfig
from pair.llm.address import locate, read_key
from pair.llm.client import ModelClient, Reply
from pair.llm.errors import BadReplyError, ModelError
from pair.llm.prompt import Part, Prompt, estimate_messages, fit
from pair.llm.reply_reader import REPLY_CHARS
from tests.support.model_server import ModelServer, Scripted, events, whole

PROMPT = Prompt("Be brief.", "Why does {{ zebra }} ${#a[@]} fail?", (Part("Run", "API_TOKEN=abc123def make", 1),))
FORBIDDEN = ContextVar("forbidden", default=None)


class Score(BaseModel):
    score: int = Field(le=10)

    @field_validator("score")
    @classmethod
    def _allowed(cls, score):
        if score == FORBIDDEN.get():
            raise ValueError("that score is forbidden")
        return score


@pytest.fixture(params=["openai", "anthropic"])
def either(request):
    with ModelServer(api=request.param) as server:
        yield server


@pytest.fixture
def server():
    with ModelServer() as server:
        yield server


def run(story):
    async def with_client():
        client = ModelClient()
        try:
            return await story(client)
        finally:
            await client.close()

    return asyncio.run(with_client())


def stream(server, on_text=lambda _: None, **keys):
    return run(lambda client: client.stream(server.model_config(**keys), PROMPT, on_text))


def score(server, prompt=PROMPT, **keys):
    return run(lambda client: client.structured(server.model_config(**keys), prompt, Score, asked=False))


def failure(call, *arguments, **keys):
    with pytest.raises(ModelError) as caught:
        call(*arguments, **keys)
    return caught.value


async def until(condition):
    while not condition():  # noqa: ASYNC110
        await asyncio.sleep(0.005)


def test_importing_the_client_loads_no_library():
    code = "import sys, pair.llm.client; print({'instructor', 'openai', 'anthropic', 'httpx2'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_only_the_sdk_in_use_is_loaded(either):
    other = "anthropic" if either.api == "openai" else "openai"
    either.add({"score": 1})
    code = f"""
import asyncio, sys, pydantic
from pair.config import ModelConfig
from pair.llm.client import ModelClient, Prompt
model, schema = ModelConfig(**{either.config}), pydantic.create_model("Score", score=int)
print(asyncio.run(ModelClient().structured(model, Prompt("", "?"), schema, asked=True)), "{other}" in sys.modules)
"""
    assert (
        subprocess.check_output([sys.executable, "-c", code], text=True, stderr=subprocess.STDOUT) == "score=1 False\n"
    )


def test_an_answer_streams_without_reasoning_or_escapes(either):
    either.add(["<thi", "nk>hm</th", "ink>\nIt ", "\x1b[31mfails."])
    pieces = []
    assert stream(either, pieces.append) == Reply("It fails.", truncated=False)
    assert pieces == ["It ", "fails."]


@pytest.mark.parametrize("call", [stream, score])
def test_exactly_the_fitted_prompt_is_sent(either, call):
    either.add({"score": 1})
    call(either)
    assert either.requests[0].text == "\n".join(each["content"] for each in fit(PROMPT, 4096, 700).messages())
    assert "API_TOKEN=[masked] make" in either.requests[0].text


def test_a_truncated_or_endless_answer_says_so(either):
    either.add(Scripted("It f", truncated=True), ["x" * 30_000] * 5)
    assert stream(either) == Reply("It f", truncated=True)
    assert stream(either) == Reply("x" * REPLY_CHARS, truncated=True)


@pytest.mark.parametrize("call", [stream, score])
@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (Scripted("bad key k3y-value for zebra", status=401), "refused the key"),
        (Scripted("model 'scripted' not found", status=404), 'has no model named "scripted"'),
        (Scripted("No: 'zebra'", status=429, headers={"Retry-After": "3600"}), "rate-limited"),
        (Scripted("zebra exceeds the context size", status=400), "contextWindow"),
        (Scripted("Request too large for zebra on tokens per min (TPM)", status=429), "contextWindow"),
        (Scripted("Project zebra does not have access to model `scripted`", status=403), "has no model named"),
        (Scripted("Your organization must be verified to stream this model", status=400), "verified"),
        (Scripted("model requires more system memory (5.3 GiB) than is available", status=500), "too little memory"),
        (Scripted("Loading model", status=503), "still loading"),
        (Scripted("k3y-value: Why does {{ zebra }} is bad", status=500), "failed (HTTP 500)"),
        (Scripted(status=307, headers={"Location": "/v1/messages"}), "baseUrl"),
        (Scripted("It fa", cut_off=True), "broke off"),
        (" \n", "empty"),
        ("<think>zebra", "empty"),
    ],
)
def test_a_fault_is_one_line_without_key_or_prompt(server, call, reply, cause, monkeypatch, caplog):
    caplog.set_level(logging.DEBUG)
    monkeypatch.setenv("MY_KEY", "k3y-value")
    server.add(reply)
    error = failure(call, server, apiKeyEnv="MY_KEY")
    assert not isinstance(error, BadReplyError) and cause in str(error) and "\n" not in str(error)
    told = "".join(traceback.format_exception(error)) + caplog.text
    assert "zebra" not in told and "k3y-value" not in told
    assert len(server.requests) == 1


def test_a_stream_that_breaks_off_is_an_error(either):
    either.add(Scripted("It fa", cut_off=True))
    assert "broke off" in str(failure(stream, either))


def test_a_server_that_is_down_is_unreachable(server):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        assert "unreachable" in str(failure(stream, server, baseUrl=f"http://127.0.0.1:{unheard.getsockname()[1]}"))


def test_the_deadline_covers_a_stream_that_stalls(server):
    server.add(Scripted(["It ", "fails."], held=True, held_after=1))
    assert "timed out after 0.2 s" in str(failure(stream, server, timeoutSeconds=0.2))


def test_only_the_configured_key_is_sent_and_loopback_skips_the_proxy(either, server, monkeypatch, tmp_path):
    for name in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"):
        monkeypatch.setenv(name, "ambient")
    for name in ("OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(name, "ambient")
    for sdk in ("OPENAI", "ANTHROPIC"):
        monkeypatch.setenv(f"{sdk}_CUSTOM_HEADERS", "X-Token: ambient\nAuthorization: ambient")
        monkeypatch.setenv(f"{sdk}_BASE_URL", server.url)
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("http_proxy", server.url)
    (tmp_path / "key").write_text("from-file\n")
    either.add("One.", "Two.")
    stream(either)
    stream(either, apiKeyFile=str(tmp_path / "key"))
    bare, keyed = (request.headers for request in either.requests)
    assert not {"authorization", "x-api-key"} & set(bare)
    assert keyed.get("authorization") == "Bearer from-file" or keyed["x-api-key"] == "from-file"
    assert "ambient" not in str([bare, keyed]) and not server.requests


def test_the_usual_variable_counts_at_the_provider_alone(monkeypatch):
    assert "OPENAI_API_KEY was not set" in str(failure(read_key, ModelConfig(model="m")))
    monkeypatch.setenv("OPENAI_API_KEY", "ambient")
    assert read_key(ModelConfig(model="m")) == "ambient"
    assert read_key(ModelConfig(model="m", base_url="https://api.openai.com.example/v1")) is None
    assert "pasted" not in str(failure(read_key, ModelConfig(model="m", api_key_env="sk-pasted")))
    assert "missing" in str(failure(read_key, ModelConfig(model="m", api_key_file="~/nothing")))
    assert locate(ModelConfig(api="anthropic", model="m")).base_url == "https://api.anthropic.com"


def test_refused_parameters_are_dropped_and_stay_dropped(server):
    server.add(
        Scripted("Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.", status=400),
        Scripted("Unsupported value: 'temperature' does not support 0.2", status=400),
        Scripted("stream_options: Extra inputs are not permitted", status=422),
        *("One.", "Two."),
    )

    async def story(client):
        return [(await client.stream(server.model_config(), PROMPT, print)).text for _ in range(2)]

    assert run(story) == ["One.", "Two."]
    assert set(server.requests[4].body) == {"model", "messages", "stream", "max_completion_tokens"}


def test_a_model_that_runs_out_while_reasoning_gets_more_room_once(server):
    spent = Scripted("<think>hm", truncated=True)
    server.add(spent, "Yes.", spent, spent)
    assert stream(server).text == "Yes."
    assert 700 == server.requests[0].body["max_tokens"] < server.requests[1].body["max_tokens"] < 4096
    assert "spent all its tokens" in str(failure(stream, server))


def test_validators_see_the_callers_context_and_the_model_their_complaint(either):
    either.add({"score": 3}, {"score": 4})

    async def story(client):
        FORBIDDEN.set(3)
        return await client.structured(either.model_config(), PROMPT, Score, asked=False)

    assert run(story) == Score(score=4)
    assert "that score is forbidden" in either.requests[1].text


def test_the_schema_is_sent_in_each_apis_form(either):
    either.add({"score": 3})
    score(either)
    body = either.requests[0].body
    if either.api == "openai":
        assert body["response_format"]["json_schema"]["schema"]["properties"]["score"]["maximum"] == 10
    else:
        schema = body["output_config"]["format"]["schema"]
        assert schema["additionalProperties"] is False and "maximum" not in schema["properties"]["score"]


@pytest.mark.parametrize(
    ("replies", "kept"),
    [
        (["<think>hm</think>}],", {"score": 11}], ["}],", '{"score": 11}']),
        ([Scripted('{"sco', truncated=True)] * 2, ['{"sco']),
        (["junk", ""], ["junk"]),
        (["junk", 500], ["junk"]),
        (["[" * 20_000, "{" * 20_000], ["[" * 20_000, "{" * 20_000]),
        ([Scripted(junk=b"<html>")], []),
    ],
)
def test_any_text_at_all_makes_a_failure_a_bad_reply(server, replies, kept):
    server.add(*replies)
    error = failure(score, server)
    assert isinstance(error, BadReplyError) and error.replies == kept


def test_a_retry_still_fits_the_window(server):
    server.add("junk " * 900, {"score": 1})
    score(server, Prompt("Score it.", "How bad?", (Part("Code", "x = 1\n" * 2000, 1),)), contextWindow=1024)
    for request in server.requests:
        assert estimate_messages(request.body["messages"]) + request.body["max_tokens"] <= 1024


def test_a_server_that_refuses_schemas_is_told_in_words_from_then_on(either):
    either.add(Scripted("unknown field", status=400), 'Sure:\n```json\n{"score": 2}\n```', {"score": 5})

    async def story(client):
        return [(await client.structured(either.model_config(), PROMPT, Score, asked=True)).score for _ in range(2)]

    assert run(story) == [2, 5]
    for request in either.requests[1:]:
        assert "JSON Schema" in request.text and not {"response_format", "output_config"} & set(request.body)


def test_a_server_that_ignores_schemas_is_told_in_words_on_the_retry(server):
    server.add("About seven.", {"score": 7})
    assert score(server).score == 7
    assert ["JSON Schema" in request.text for request in server.requests] == [False, True]


def test_a_question_breaks_off_an_unasked_call_which_then_runs_again(server):
    answer = Scripted("Because.", held=True)
    server.add(Scripted({"score": 1}, held=True), answer, {"score": 2})
    model = server.model_config()

    async def story(client):
        unasked = asyncio.create_task(client.structured(model, PROMPT, Score, asked=False))
        await until(lambda: server.requests)
        question = asyncio.create_task(client.stream(model, PROMPT, print))
        await until(lambda: server.requests[0].abandoned and len(server.requests) > 1)
        assert len(server.requests) == 2 and client.median_seconds(model) is None
        answer.release()
        return (await question).text, (await unasked).score, client.median_seconds(model) is None

    assert run(story) == ("Because.", 2, False)


def test_a_question_leaves_a_call_on_another_server_running(server, either):
    scored = Scripted({"score": 1}, held=True)
    server.add(scored)
    either.add("Because.")

    async def story(client):
        unasked = asyncio.create_task(client.structured(server.model_config(), PROMPT, Score, asked=False))
        await until(lambda: server.requests)
        await client.stream(either.model_config(), PROMPT, print)
        scored.release()
        return await unasked

    assert run(story) == Score(score=1)


def test_stopping_an_answer_hangs_up_and_frees_the_turn(server):
    server.add(Scripted(["It ", "fails."], held=True, held_after=1), {"score": 2})
    pieces = []

    async def story(client):
        question = asyncio.create_task(client.stream(server.model_config(), PROMPT, pieces.append))
        await until(lambda: pieces)
        question.cancel()
        await until(lambda: server.requests[0].abandoned)
        return await client.structured(server.model_config(), PROMPT, Score, asked=False)

    assert run(story).score == 2
    assert pieces == ["It "]


def test_an_anthropic_stream_may_end_without_a_reason():
    with ModelServer(api="anthropic") as server:
        delta = {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": "It fails."}}
        server.add(events(delta, {"type": "message_stop"}))
        reply = stream(server)
    assert (reply.text, reply.truncated) == ("It fails.", False)


def test_a_reply_that_anthropic_says_to_discard_is_not_used():
    with ModelServer(api="anthropic") as server:
        content = [{"type": "text", "text": '{"score": 2}'}]
        server.add(whole({"content": content, "stop_reason": "schema_enforcement_failed"}))
        assert "withdrew its reply" in str(failure(score, server))


def test_a_structured_reply_that_just_stops_is_a_truncated_one(server):
    server.add(whole({"choices": [{"message": {"content": '{"sco'}, "finish_reason": "error"}]}))
    assert isinstance(failure(score, server), BadReplyError)


@pytest.mark.parametrize(("reason", "cause"), [("error", "broke off"), ("content_filter", "refused")])
def test_an_answer_that_the_server_ends_early_is_not_given_as_whole_or_too_long(server, reason, cause):
    server.add(events({"choices": [{"delta": {"content": "It fa"}, "finish_reason": reason}]}))
    assert cause in str(failure(stream, server))
