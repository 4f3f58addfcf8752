"""The tool loop: a model replies, the tools it called run in order, and so on until it answers or a limit is met."""

import asyncio
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from pydantic import ValidationError

from pair.config import ModelConfig
from pair.errors import PairError
from pair.llm.calls import Reply, Round, ToolCall, ToolSpec
from pair.llm.client import ModelClient
from pair.llm.errors import BadReplyError, EmptyReplyError
from pair.llm.prompt import Part, Prompt
from pair.llm.stepping import Step
from pair.llm.written_calls import as_parts
from pair.tools.tool import Tool

_NAME_CHARS = 40


@dataclass(frozen=True)
class Limits:
    rounds: int = 8
    """Replies that may call tools. One more follows, which may only answer."""
    seconds: float = 600
    """For the whole conversation, tools included."""
    reply_tokens: int = 700
    calls_per_reply: int = 8


@dataclass(frozen=True)
class Outcome:
    text: str
    """All that the model said, in every round. It is empty when the model only used tools."""
    truncated: bool
    rounds: tuple[Round, ...]


async def converse(
    client: ModelClient,
    model: ModelConfig,
    prompt: Prompt,
    tools: Sequence[Tool[Any]],
    limits: Limits,
    on_text: Callable[[str], None] = lambda text: None,
    asked: bool = True,
    on_refusal: Callable[[str], None] = lambda line: None,
) -> Outcome:
    """Let the model work on `prompt` until it answers.

    Nothing but `tools` can run. The model is told why a call was refused, and so is `on_refusal`, in one line.

    Raises ModelError, or BadReplyError past a limit. With `asked` False it gives way to the user's questions, and
    `on_text` may then hear a reply's beginning twice.
    """
    talk = _Conversation({tool.name: tool for tool in tools}, limits, on_text, on_refusal)
    try:
        async with asyncio.timeout(limits.seconds) as scope:
            return await talk.hold(client, model, prompt, asked)
    except TimeoutError:
        if not scope.expired():
            raise
        raise BadReplyError(f"The model and its tools took more than {limits.seconds:g} s.", talk.said) from None


@dataclass
class _Conversation:
    tools: dict[str, Tool[Any]]
    limits: Limits
    on_text: Callable[[str], None]
    on_refusal: Callable[[str], None]
    said: list[str] = field(default_factory=list)
    _rounds: list[Round] = field(default_factory=list)
    _earlier_rounds: int = 0
    _used: Counter[str] = field(default_factory=Counter)
    _gap: str = ""

    async def hold(self, client: ModelClient, model: ModelConfig, prompt: Prompt, asked: bool) -> Outcome:
        reply = Reply("", False)
        while True:
            native = client.calls_tools(model)
            specs = tuple([tool.spec() if native else await self._held(tool, prompt) for tool in self.tools.values()])
            may_call = self._earlier_rounds + len(self._rounds) < self.limits.rounds and not self._is_circling()
            step = Step(prompt, specs, tuple(self._rounds), self.limits.reply_tokens, may_call, reply.request)
            try:
                reply = await client.step(model, step, self._pass_on, asked=asked)
            except EmptyReplyError:
                # After its tools have run, a model may have nothing to add.
                if not self._used and not self.said:
                    raise
                reply = Reply("", False)
            if reply.text:
                self.said.append(reply.text)
                self._gap = "\n\n"
            if not reply.calls and (reply.text or may_call):
                if objection := await self._review(may_call):
                    # It starts afresh with all that it has seen, since no call is open that this could answer.
                    parts = (*prompt.parts, *as_parts(self._rounds), Part("Pair's check of your work", objection, -2))
                    self._earlier_rounds += len(self._rounds) + 1
                    prompt, self._rounds, reply = replace(prompt, parts=parts), [], Reply("", False)
                    continue
                return Outcome("\n\n".join(self.said), reply.truncated, tuple(self._rounds))
            self._check(reply, may_call)
            done = [await self._carry_out(self._tidied(call, number)) for number, call in enumerate(reply.calls)]
            calls, results = zip(*done, strict=True)
            self._rounds.append(Round(reply.text, calls, results, reply.echo))

    async def _review(self, may_call: bool) -> str:
        objections = [await tool.review(may_call) for tool in self.tools.values() if tool.review]
        return "\n\n".join(filter(None, objections)) if may_call else ""

    async def _held(self, tool: Tool[Any], prompt: Prompt) -> ToolSpec:
        """The tool's spec for a model without tool calling, with the values that its arguments may take."""
        if tool.due and not self._rounds and (due := await tool.due(prompt)):
            return replace(tool.spec(), choices=due, is_due=True)
        results = [result for each in reversed(self._rounds) for result in each.results]
        shown = "\n".join([prompt.request, *results, *(part.text for part in prompt.parts)])
        return replace(tool.spec(), choices=await tool.choices(shown) if tool.choices else {})

    def _is_circling(self) -> bool:
        """Whether the last round only repeated the one before it, as small models do without end."""
        last = [([(call.name, call.parsed()) for call in each.calls], each.results) for each in self._rounds[-2:]]
        return len(last) == 2 and last[0] == last[1]

    def _check(self, reply: Reply, may_call: bool) -> None:
        if reply.truncated:
            fault = "The model's reply ran past its length limit"
        elif not may_call:
            fault = f"The model gave no answer after {len(self._rounds)} rounds of tools"
        elif len(reply.calls) > self.limits.calls_per_reply:
            fault = f"The model made {len(reply.calls)} calls at once, and the limit is {self.limits.calls_per_reply}"
        else:
            return
        raise BadReplyError(f"{fault}, so nothing in its last reply was run.", self.said)

    def _tidied(self, call: ToolCall, number: int) -> ToolCall:
        """`call` with a name that is safe to show and to send back, and an id even from a server that gives none."""
        name = re.sub(r"[^\w-]", "_", call.name[:_NAME_CHARS], flags=re.ASCII) or "unnamed"
        return replace(call, name=name, id=call.id or f"call{len(self._rounds):03}{number:02}")

    async def _carry_out(self, call: ToolCall) -> tuple[ToolCall, str]:
        try:
            return call, await self._run(call) or "(nothing)"
        except PairError as error:
            self.on_refusal(f"The model's `{call.name}` call was refused: {error}")
            return replace(call, was_refused=True), f"Refused: {error}"

    async def _run(self, call: ToolCall) -> str:
        tool, given = self.tools.get(call.name), call.parsed()
        if tool is None:
            raise PairError(f"it is not among the tools here ({', '.join(self.tools)}).")
        if given is None:
            raise PairError("its arguments are not a JSON object.")
        if tool.most_calls is not None and self._used[tool.name] >= tool.most_calls:
            raise PairError(f"the limit is {tool.most_calls} for one answer.")
        try:
            # Models write null for an argument that they mean to leave out.
            arguments = tool.arguments.model_validate({key: value for key, value in given.items() if value is not None})
        except ValidationError as error:
            fault = error.errors()[0]
            where = ".".join(map(str, fault["loc"]))[:_NAME_CHARS] or "arguments"
            raise PairError(f"its arguments are malformed ({where}: {fault['msg']}).") from None
        result = await tool.run(arguments)
        self._used[tool.name] += 1
        return result

    def _pass_on(self, text: str) -> None:
        self.on_text(self._gap + text)
        self._gap = ""
