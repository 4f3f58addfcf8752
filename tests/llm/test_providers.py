"""The ways of real providers, played by a server on loopback in the shapes of their SDKs, docs and error reports."""

import asyncio
import base64
import json
import socket
import threading
from dataclasses import replace

import pytest
from openai.types.responses import Response
from pydantic import BaseModel, Field

from pair.llm import address, connection
from pair.llm.client import ModelClient
from pair.llm.errors import BadReplyError, ModelError
from pair.llm.prompt import CUT, Prompt
from pair.llm.usage import ON_USAGE, Tokens
from pair.tools.loop import Limits, converse
from pair.tools.tool import Tool
from tests.support.model_server import Calls, ModelServer, Scripted, events, whole

PROMPT = Prompt("Be brief.", "Why is the zebra test red?", history=(("user", "Hi."), ("assistant", "Hello.")))
MARK = {"type": "ephemeral"}
PRICES = {"input": 2, "cachedInput": 0.2, "cacheWrite": 2.5, "output": 10}
both_apis = pytest.mark.parametrize("api", ["openai", "anthropic"])


class Score(BaseModel):
    score: int = Field(le=10)
    why: str = ""


class Look(BaseModel):
    at: str


class Pair:
    """Makes each call with a new client, and keeps what the usage hook hears."""

    def __init__(self, server, **keys):
        self.model, self.used, self.shown = server.model_config(**keys), [], []

    def run(self, work):
        async def with_client():
            ON_USAGE.set(self.used.append)
            client = ModelClient()
            try:
                return await work(client)
            finally:
                await client.close()

        return asyncio.run(with_client())

    def ask(self):
        return self.run(lambda client: client.stream(self.model, PROMPT, self.shown.append)).text

    def score(self):
        return self.run(lambda client: client.structured(self.model, PROMPT, Score, asked=False, max_tokens=30)).score

    def converse(self, result="seen"):
        async def look(_):
            return result

        tools = [Tool("look", "Look `at` something.", Look, look)]
        return self.run(lambda client: converse(client, self.model, PROMPT, tools, Limits(), self.shown.append)).text


@pytest.fixture
def treat_as(monkeypatch):
    """Has the loopback server count as a remote one, or as the provider's own."""
    return lambda **traits: monkeypatch.setattr(connection, "locate", lambda m: replace(address.locate(m), **traits))


@pytest.fixture
def openai(treat_as):
    treat_as(is_provider=True, is_hosted=True)
    with ModelServer() as server:
        yield server


def response(*output, **fields):
    """A body of the Responses API, checked against the SDK's type."""
    cache = {"cached_tokens": 600, "cache_write_tokens": 100}
    usage = {"input_tokens": 1000, "output_tokens": 50, "total_tokens": 1050, "input_tokens_details": cache}
    usage["output_tokens_details"] = {"reasoning_tokens": 40}
    body = {"id": "resp_1", "object": "response", "created_at": 0, "model": "m", "status": "completed", "usage": usage}
    body |= {"output": list(output), "parallel_tool_calls": True, "tool_choice": "auto", "tools": []} | fields
    Response.model_validate(body)
    return body


def message(text):
    content = [{"type": "output_text", "text": text, "annotations": []}]
    return {"type": "message", "id": "msg_1", "role": "assistant", "status": "completed", "content": content}


def streamed(body, *texts):
    deltas = [{"type": "response.output_text.delta", "delta": text} for text in texts]
    return events(*deltas, {"type": f"response.{body['status']}", "response": body})


def chunks(*deltas, finish="tool_calls", usage=None):
    choices = [{"delta": delta} for delta in deltas] + [{"delta": {}, "finish_reason": finish}]
    return events(*({"choices": [choice]} for choice in choices), {"choices": [], "usage": usage})


def thinking_and_call(at):
    def block(index, opening, *deltas):
        started = {"type": "content_block_start", "index": index, "content_block": opening}
        return [started, *({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas)]

    usage = {"input_tokens": 300, "cache_read_input_tokens": 600, "cache_creation_input_tokens": 100}
    return events(
        {
            "type": "message_start",
            "message": {"role": "assistant", "content": [], "usage": usage | {"output_tokens": 1}},
        },
        *block(
            0,
            {"type": "thinking", "thinking": "", "signature": ""},
            *({"type": "thinking_delta", "thinking": part} for part in ("Let me ", "see.")),
            {"type": "signature_delta", "signature": "c2ln"},
        ),
        *block(1, {"type": "redacted_thinking", "data": "b3BhcXVl"}),
        *block(
            2,
            {"type": "tool_use", "id": at, "name": "look", "input": {}},
            {"type": "input_json_delta", "partial_json": json.dumps({"at": at})},
        ),
        {"type": "message_delta", "delta": {"stop_reason": "tool_use"}, "usage": {"output_tokens": 50}},
        {"type": "message_stop"},
    )


def test_openai_gets_tools_on_the_responses_api_and_its_reasoning_back(openai):
    reasoning = {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "gAAA"}
    call = {"type": "function_call", "id": "fc_1", "call_id": "call_1", "name": "look", "arguments": '{"at":"a"}'}
    openai.add(streamed(response(reasoning, call)), streamed(response(message("Done.")), "Do", "ne."))
    pair = Pair(openai, prices=PRICES)
    assert pair.converse() == "Done." and pair.shown == ["Do", "ne."]
    first, second = (request.body for request in openai.requests)
    assert {request.path for request in openai.requests} == {"/v1/responses"}
    assert first["store"] is second["store"] is False and first["include"] == ["reasoning.encrypted_content"]
    result = {"type": "function_call_output", "call_id": "call_1", "output": "seen"}
    assert second["input"] == [*first["input"], reasoning, call, result]
    assert first["prompt_cache_key"] == second["prompt_cache_key"]
    assert first["input"][0]["content"][0]["prompt_cache_breakpoint"] == {"mode": "explicit"}
    assert [each.tokens for each in pair.used] == [Tokens(1000, 50, 600, 100)] * 2
    assert pair.used[0].cost == pytest.approx((300 * 2 + 600 * 0.2 + 100 * 2.5 + 50 * 10) / 1e6)


def test_openai_gets_a_strict_schema_and_a_second_try(openai):
    old_model = Scripted("prompt_cache_breakpoint is not supported on this model", status=400)
    openai.add(old_model, whole(response(message('{"score": 11}'))), whole(response(message('{"score": 7}'))))
    pair = Pair(openai)
    assert pair.score() == 7
    body = openai.requests[2].body
    form = body["text"]["format"]
    assert form["strict"] and form["schema"]["required"] == ["score", "why"]
    assert "less than or equal to 10" in body["input"][-1]["content"] and body["max_output_tokens"] > 8000
    assert [(each.asked, each.tokens.input, each.cost) for each in pair.used] == [(False, 1000, None)] * 2


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (streamed(response(status="incomplete", incomplete_details={"reason": "content_filter"})), "content filter"),
        (streamed(response(status="incomplete", incomplete_details={"reason": "max_output_tokens"})), "on reasoning"),
        (streamed(response(status="failed", error={"code": "server_error", "message": "It fell."})), "says: It fell."),
        (streamed(response(message("") | {"content": [{"type": "refusal", "refusal": "No."}]})), "refused"),
        (events({"type": "error", "code": "rate_limit_exceeded", "message": "Slow down."}), "rate-limited"),
        (events({"type": "response.output_text.delta", "delta": "It fa"}), "broke off"),
    ],
)
def test_a_response_that_does_not_complete_is_an_error(openai, reply, cause):
    openai.add(reply)
    with pytest.raises(ModelError, match=cause):
        Pair(openai).ask()


TEXT = {"type": "reasoning.text", "index": 0, "format": "anthropic-claude-v1"}
SEALED = {"type": "reasoning.encrypted", "index": 0, "id": "c", "data": "c2ln"}


@pytest.mark.parametrize(
    ("deltas", "echo"),
    [
        ([{"reasoning_content": "Let me "}, {"reasoning_content": "see."}], {"reasoning_content": "Let me see."}),
        (
            [{"reasoning_details": [each]} for each in (TEXT | {"text": "A"}, TEXT | {"text": "B"})]
            + [{"reasoning_details": [TEXT | {"signature": "s"}, SEALED]}],
            {"reasoning_details": [TEXT | {"text": "AB", "signature": "s"}, SEALED]},
        ),
    ],
    ids=["DeepSeek", "OpenRouter"],
)
def test_reasoning_goes_back_behind_an_unchanged_prefix_and_is_not_shown(deltas, echo):
    call = {"id": "c", "type": "function", "function": {"name": "look", "arguments": '{"at":"a"}'}}
    call["extra_content"] = {"google": {"thought_signature": "c2ln"}}
    with ModelServer(
        chunks(*deltas, {"tool_calls": [call | {"index": 0}]}), Calls(("look", {"at": "b"})), "Done."
    ) as s:
        (pair := Pair(s)).converse()
    first, second, third = (request.body["messages"] for request in s.requests)
    assert second[:-1] == [*first, {"role": "assistant", "content": "", "tool_calls": [call]} | echo]
    assert third[:-2] == second and pair.shown == ["Done."]


def test_anthropic_gets_its_thinking_back_and_marks_for_its_cache():
    with ModelServer(thinking_and_call("a"), "Done.", api="anthropic") as server:
        (pair := Pair(server)).converse()
    first, second = (request.body for request in server.requests)
    assert second["messages"][-2]["content"] == [
        {"type": "thinking", "thinking": "Let me see.", "signature": "c2ln"},
        {"type": "redacted_thinking", "data": "b3BhcXVl"},
        {"type": "tool_use", "id": "a", "name": "look", "input": {"at": "a"}},
    ]
    assert first["system"] == second["system"] and first["system"][0]["cache_control"] == MARK
    assert [each["content"][-1].get("cache_control") for each in second["messages"]] == [None, MARK, None, None, MARK]
    assert server.requests[1].text.startswith(server.requests[0].text) and pair.shown == ["Done."]
    assert pair.used[0].tokens == Tokens(1000, 50, 600, 100)


def test_signed_thinking_stays_out_once_the_window_forces_a_change_before_it():
    with ModelServer(thinking_and_call("a"), thinking_and_call("b"), "Done.", api="anthropic") as server:
        Pair(server).converse("a long line of words\n" * 5000)
    assert ["c2ln" in json.dumps(request.body) for request in server.requests] == [False, True, False]
    assert server.requests[2].results[-1].endswith(CUT)


def test_claude_behind_a_gateway_is_marked_for_caching_unless_that_is_refused():
    with ModelServer(Scripted("unknown field cache_control", status=400), "Yes.", model="anthropic/claude") as server:
        assert Pair(server).ask() == "Yes."
    assert [json.dumps(request.body).count("cache_control") for request in server.requests] == [2, 0]


@pytest.mark.parametrize(("is_hosted", "requests"), [(True, 1), (False, 2)])
def test_a_model_that_thinks_unseen_gets_room(treat_as, is_hosted, requests):
    treat_as(is_hosted=is_hosted)
    cut = Scripted('{"sco', truncated=True)
    with ModelServer(respond=lambda body: {"score": 7} if body["max_tokens"] > 1000 else cut) as server:
        assert Pair(server).score() == 7
    assert len(server.requests) == requests


def test_a_hosted_server_with_no_room_to_spare_still_answers(treat_as):
    treat_as(is_hosted=True)
    with ModelServer(
        Scripted("This model's maximum context length is 4096 tokens", status=400), {"score": 7}
    ) as server:
        assert Pair(server).score() == 7
    assert server.requests[1].body["max_tokens"] == 30


@both_apis
def test_a_passing_fault_is_tried_again_twice_and_a_long_wait_is_not_begun(api):
    failed, overloaded, busy = (Scripted(status=each, headers={"retry-after-ms": "1"}) for each in (500, 529, 429))
    closed = Scripted(status=429, headers={"retry-after-ms": "9000"})
    with ModelServer(failed, overloaded, "Yes.", busy, busy, busy, closed, "Never reached.", api=api) as server:
        pair = Pair(server, timeoutSeconds=10)
        assert pair.ask() == "Yes."
        for _ in range(2):
            with pytest.raises(ModelError, match="rate-limited"):
                pair.ask()
    assert len(server.requests) == 7 and len(pair.used) == 1


def test_a_schema_is_strict_unless_the_server_refuses_that():
    with ModelServer(Scripted("strict mode is not supported for this model", status=400), {"score": 7}) as server:
        assert Pair(server).score() == 7
    first, second = (request.body["response_format"]["json_schema"] for request in server.requests)
    assert first["strict"] is True and first["schema"]["additionalProperties"] is False and "strict" not in second


def test_a_remote_model_is_reached_through_a_socks_proxy(treat_as, monkeypatch):
    treat_as(is_loopback=False)
    ports = []

    def relay(source, sink):
        while data := source.recv(65536):
            sink.sendall(data)
        sink.shutdown(socket.SHUT_WR)

    def serve(listener):
        with listener.accept()[0] as client:
            client.recv(16)
            client.sendall(b"\5\0")
            ports.append(int.from_bytes(client.recv(262)[-2:]))
            client.sendall(b"\5\0\0\1" + bytes(6))
            with socket.create_connection(("127.0.0.1", ports[0])) as target:
                upward = threading.Thread(target=relay, args=(client, target), daemon=True)
                upward.start()
                relay(target, client)
                upward.join()

    with ModelServer("Yes.") as server, socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=serve, args=(listener,), daemon=True).start()
        for name in ("no_proxy", "http_proxy", "https_proxy", "all_proxy"):
            monkeypatch.delenv(name, raising=False)
            monkeypatch.delenv(name.upper(), raising=False)
        monkeypatch.setenv("all_proxy", f"socks5://127.0.0.1:{listener.getsockname()[1]}")
        assert Pair(server, contextWindow=4096).ask() == "Yes."
    assert server.url.endswith(f":{ports[0]}")


@pytest.mark.parametrize(
    ("status", "body", "said"),
    [
        (400, {"error": {"message": "You have reached your API usage limits."}}, "reached your API usage limits."),
        (403, {"error": {"message": "Key limit exceeded"}}, "Key limit exceeded"),
        (429, {"error": {"message": "Monthly spend cap reached"}}, "Monthly spend cap reached"),
        (400, {"error": {"code": "content_filter", "message": "The response was\nfiltered"}}, "response was filtered"),
        (400, [{"error": {"code": 400, "message": "API key not valid.", "status": "X"}}], "API key not valid."),
        (422, {"detail": [{"msg": "Field required", "input": "zebra"}]}, "It says: Field required"),
        (400, {"error": "\x1b[31mk3y-value or API_TOKEN=abc123def"}, "It says: [masked] or API_TOKEN=[masked]"),
        (400, {"error": "Flagged: the zebra test red, and `zebra`."}, "It says: Flagged: …, and …."),
    ],
)
@both_apis
def test_a_refusal_gives_the_servers_reason_without_key_or_prompt(api, status, body, said, monkeypatch):
    monkeypatch.setenv("MY_KEY", "k3y-value")
    with ModelServer(whole(body, status=status), api=api) as server, pytest.raises(ModelError) as caught:
        Pair(server, apiKeyEnv="MY_KEY").ask()
    assert str(caught.value).endswith(said) and "zebra" not in str(caught.value)


@pytest.mark.parametrize(
    "cache", [{"prompt_tokens_details": {"cached_tokens": 600}}, {"prompt_cache_hit_tokens": 600}], ids=str
)
def test_a_streams_usage_is_the_servers_or_else_an_estimate(cache):
    usage = {"prompt_tokens": 1000, "completion_tokens": 50, "total_tokens": 1050} | cache
    with ModelServer(
        chunks({"content": "Yes."}, finish="stop", usage=usage), Scripted("It fa", cut_off=True)
    ) as server:
        pair = Pair(server, prices={"input": 2, "output": 10})
        pair.ask()
        with pytest.raises(ModelError, match="broke off"):
            pair.ask()
    counted, estimated = pair.used
    assert server.requests[0].body["stream_options"] == {"include_usage": True}
    assert (counted.tokens, counted.asked, counted.cost) == (Tokens(1000, 50, 600), True, pytest.approx(0.0025))
    assert estimated.tokens.is_estimate and estimated.tokens.input > estimated.tokens.output > 0


@both_apis
def test_a_password_and_a_query_in_the_address_are_sent(api):
    with ModelServer("Yes.", api=api) as server:
        Pair(server, baseUrl=server.url.replace("//", "//me:pw@") + "/v1/?api-version=1").ask()
    [request] = server.requests
    assert request.path.endswith("?api-version=1")
    assert request.headers["authorization"] == f"Basic {base64.b64encode(b'me:pw').decode()}"


@both_apis
def test_a_whole_reply_serves_as_a_stream_and_a_page_or_a_huge_body_is_junk(api):
    body = {"choices": [{"message": {"content": "Yes."}}], "content": [{"type": "text", "text": "Yes."}]}
    page = Scripted(junk=b"<html>", headers={"Content-Type": "text/html"})
    with ModelServer(whole(body), page, whole(body | {"padding": "x" * 3_000_000}), page, api=api) as server:
        pair = Pair(server)
        assert pair.ask() == "Yes."
        for call in (pair.ask, pair.ask, pair.score):
            with pytest.raises(BadReplyError, match="junk"):
                call()
