"""The tool loop over both APIs, and for models that have no tool calling."""

import asyncio
import json

import pytest
from pydantic import BaseModel

from pair.errors import PairError
from pair.llm.calls import CallPiece, assemble
from pair.llm.client import ModelClient
from pair.llm.errors import BadReplyError, ModelError
from pair.llm.prompt import CUT, Part, Prompt, estimate_tokens
from pair.tools.loop import Limits, converse
from pair.tools.tool import Tool
from tests.support.model_server import Calls, ModelServer, Scripted

PROMPT = Prompt("Be brief.", "Why?", (Part("Cursor", "ws.py:1", 0),))
both_apis = pytest.mark.parametrize("api", ["openai", "anthropic"])


class Look(BaseModel):
    at: str


class Talk:
    def __init__(self, server, result="saw {}", most_calls=None, **keys):
        self.model = server.model_config(**keys)
        self.ran, self.pieces, self.refusals = [], [], []

        async def run(call):
            if call.at == "sun":
                raise PairError("too bright.")
            if call.at == "paint":
                await asyncio.Event().wait()
            self.ran.append(call.at)
            return result.format(call.at)

        self.tool = Tool("look", "Look `at` something.", Look, run, most_calls)

    def __call__(self, times=1, **limits):
        async def talk():
            client = ModelClient()
            try:
                for _ in range(times):
                    outcome = await converse(
                        client,
                        self.model,
                        PROMPT,
                        [self.tool],
                        Limits(**limits),
                        self.pieces.append,
                        True,
                        self.refusals.append,
                    )
                return outcome
            finally:
                await client.close()

        return asyncio.run(talk())


def look(at):
    return "look", {"at": at}


@both_apis
def test_an_ordinary_answer_streams_in_one_request(api):
    with ModelServer(["It ", "is ", "late."], api=api) as server:
        talk = Talk(server)
        assert talk().text == "It is late."
    [request] = server.requests
    assert talk.pieces == ["It ", "is ", "late."] and request.tools == ["look"] and request.body["stream"]


def test_parallel_calls_go_back_in_openais_form():
    with ModelServer(Calls(look("a"), look("sun"), text="Hm."), "Done.") as server:
        assert Talk(server)().text == "Hm.\n\nDone."
    calls = [
        {"id": f"t1_{index}", "type": "function", "function": {"name": "look", "arguments": json.dumps({"at": at})}}
        for index, at in enumerate(["a", "sun"])
    ]
    assert server.requests[1].body["messages"][2:] == [
        {"role": "assistant", "content": "Hm.", "tool_calls": calls},
        {"role": "tool", "tool_call_id": "t1_0", "content": "saw a"},
        {"role": "tool", "tool_call_id": "t1_1", "content": "Refused: too bright."},
    ]


def test_parallel_calls_go_back_in_anthropics_form():
    with ModelServer(Calls(look("a"), look("sun")), "Done.", api="anthropic") as server:
        Talk(server)()
    body = server.requests[1].body
    assert body["tools"][0]["input_schema"]["required"] == ["at"]
    assert [(message["role"], message["content"]) for message in body["messages"][1:]] == [
        (
            "assistant",
            [
                {"type": "tool_use", "id": f"t1_{index}", "name": "look", "input": {"at": at}}
                for index, at in enumerate(["a", "sun"])
            ],
        ),
        (
            "user",
            [
                {"type": "tool_result", "tool_use_id": "t1_0", "content": "saw a"},
                {"type": "tool_result", "tool_use_id": "t1_1", "content": "Refused: too bright.", "is_error": True}
                | {"cache_control": {"type": "ephemeral"}},
            ],
        ),
    ]


@pytest.mark.parametrize(
    "pieces",
    [
        [(0, "a", "look", ""), (1, "b", "look", "{"), (0, "", "", "{}"), (1, "", "", "}")],
        [(0, "a", "look", "{}"), (0, "b", "look", "{}")],
        [(None, "", "look", "{}"), (None, "", "look", "{}")],
        [(0, "a", "look", "{"), (0, "a", "look", "}"), (1, "b", "look", "{"), (1, "c", "", "}")],
    ],
)
def test_calls_are_put_together_however_a_server_numbers_them(pieces):
    calls = assemble([CallPiece(*piece) for piece in pieces])
    assert [(call.name, call.arguments) for call in calls] == [("look", "{}")] * 2


@both_apis
@pytest.mark.parametrize(
    ("call", "why"),
    [
        (("look", '{"at": '), "not a JSON object"),
        (("look", "[1]"), "not a JSON object"),
        (("look", {"at": 3}), "at: Input should be a valid string"),
        (("look", ""), "at: Field required"),
        (("rm -rf\n", {}), "`rm_-rf_` call was refused: it is not among the tools here (look)"),
    ],
)
def test_a_bad_call_gets_a_line_and_runs_nothing(api, call, why):
    with ModelServer(Calls(call), "Sorry.", api=api) as server:
        talk = Talk(server)
        assert talk().text == "Sorry."
    [line] = talk.refusals
    assert why in line and not talk.ran and server.requests[1].results[0].startswith("Refused")


@both_apis
@pytest.mark.parametrize(
    ("reply", "why"),
    [
        (Calls(look("a" * 2000), truncated=True), "length limit"),
        (Calls(look("a"), look("x" * 70_000)), "length limit"),
        (Calls(*[look("a")] * 9), "9 calls at once"),
        (Calls(look("a"), cut_off=True), "broke off"),
        (Calls(look("a"), error={"type": "overloaded_error", "message": "Overloaded"}), "overloaded"),
        (Calls(look("a"), error={"type": "rate_limit_error", "message": "Slow"}), "rate-limited"),
        (Calls(look("a"), error={"type": "api_error", "message": "A tool broke"}), "failed"),
        (529, "overloaded"),
        (429, "rate-limited"),
    ],
)
def test_a_reply_that_is_not_whole_runs_nothing(api, reply, why):
    with ModelServer(reply, api=api) as server, pytest.raises(ModelError, match=why):
        (talk := Talk(server))()
    assert not talk.ran and len(server.requests) == 1


def test_a_busy_server_is_asked_again_without_running_a_tool_twice():
    busy = Scripted(status=529, headers={"retry-after-ms": "1"})
    with ModelServer(Calls(look("a")), busy, "Done.", api="anthropic") as server:
        assert (talk := Talk(server))().text == "Done."
    assert talk.ran == ["a"]


@both_apis
def test_the_last_round_may_only_answer(api):
    with ModelServer(*(Calls(look(at)) for at in "abc"), api=api) as server, pytest.raises(BadReplyError, match="2 r"):
        (talk := Talk(server))(rounds=2)
    assert talk.ran == ["a", "b"]
    assert [request.tools for request in server.requests] == [["look"], ["look"], []]
    assert "saw b" in server.requests[2].text


def test_a_tool_has_its_own_limit_and_the_whole_has_a_time():
    with ModelServer(Calls(look("sun"), look("a"), look("b")), "", Calls(look("paint"))) as server:
        talk = Talk(server, most_calls=1)
        assert talk().text == ""
        assert talk.ran == ["a"] and "the limit is 1" in talk.refusals[1]
        with pytest.raises(BadReplyError, match=r"more than 0\.3 s"):
            talk(seconds=0.3)


@pytest.mark.parametrize("tools", ["native", "refused"])
def test_results_are_masked_and_fitted(tools):
    calls = [Calls(look(at)) if tools == "native" else {"tool": "look", "arguments": {"at": at}} for at in "abc"]
    with ModelServer(*calls, "Done.", tools=tools) as server:
        Talk(server, "saw {} API_TOKEN=s3cr3tvalue99\n" + "a long line of words\n" * 5000, contextWindow=2048)()
    last = server.requests[-1]
    assert "saw c API_TOKEN=[masked]" in last.text and CUT in last.text and "Why?" in last.text
    assert estimate_tokens(last.text) + last.body["max_tokens"] <= 2048


@pytest.mark.parametrize("tools", ["refused", "dropped"])
def test_a_lack_of_tool_calling_is_remembered_and_the_answer_still_streams(tools):
    answer = ['{"to', 'ol": "ans', 'wer", "text": "A \\"', 'b\\"\\', "n\\ud83d", '\\ude00 c"', "}"]
    with ModelServer({"tool": "look", "arguments": {"at": "a"}}, answer, answer, tools=tools) as server:
        talk = Talk(server)
        assert talk(times=2).text == 'A "b"\n😀 c'
    assert [bool(request.tools) for request in server.requests] == [True, False, False, False]
    assert talk.ran == ["a"] and "saw a" in server.requests[2].text
    assert len(talk.pieces) > 4 and "".join(talk.pieces) == 'A "b"\n😀 c' * 2
    assert "anyOf" in server.requests[1].body["response_format"]["json_schema"]["schema"]


@pytest.mark.parametrize(
    "written",
    [
        '{"tool": "look", "arguments": {"at": "a"}}',
        '```json\n{\n "tool": "look", "at": "a"}\n```',
        '<tool_call>\n{"name": "look", "arguments": {"at": "a"}}\n</tool_call>',
    ],
)
def test_a_server_that_drops_the_tools_silently_still_gets_them(written):
    with ModelServer(list(written), "Done.") as server:
        assert (talk := Talk(server))().text == "Done."
    assert "look(at)" in server.requests[0].text and not server.requests[1].tools
    assert (talk.ran, talk.pieces) == (["a"], ["Done."])


@pytest.mark.parametrize("text", ['```json\n{"name": "hookd"}\n```', "```python\nx = 1\n```", "{", "`x` is."])
def test_an_answer_that_only_looks_like_a_call_is_shown(text):
    with ModelServer(list(text)) as server:
        assert (talk := Talk(server))().text == text == "".join(talk.pieces)


def test_a_server_that_takes_neither_tools_nor_a_schema_still_answers():
    with ModelServer(Scripted("bad response_format", status=400), "Plain.", tools="refused") as server:
        assert Talk(server)().text == "Plain."
    assert "response_format" not in server.requests[2].body


def test_a_model_that_repeats_itself_is_asked_for_words():
    call = {"tool": "look", "arguments": {"at": "a"}}
    with ModelServer(call, call, "Done.", tools="refused") as server:
        assert Talk(server)().text == "Done."
    assert '"tool"' not in server.requests[-1].text and "saw a" in server.requests[-1].text
