"""One request of a conversation with tools, in whichever way the server and the model can take them."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from pair.llm import written_calls
from pair.llm.calls import Reply, Round, ToolSpec, fit_rounds, whole_round
from pair.llm.errors import EmptyReplyError
from pair.llm.prompt import Prompt, estimate_messages, estimate_tokens, fit, reply_room
from pair.llm.refusals import SchemaRefusedError, ToolsRefusedError
from pair.llm.request import Request

if TYPE_CHECKING:
    from pair.llm.connection import Call, Connection

_NO_MORE = "No tool is left to you. Answer now, in plain words, from what you have."


@dataclass(frozen=True)
class Step:
    prompt: Prompt
    tools: tuple[ToolSpec, ...]
    rounds: tuple[Round, ...]
    max_tokens: int
    may_call: bool = True
    previous: Request | None = None
    """What the last round's reply answered."""

    def fitted(self, window: int, native: bool | None) -> tuple["Step", bool]:
        """The step as it is sent, and whether its calls are written in the reply rather than native.

        With `native` None it is not known yet whether the model sees the tools, so it is told both ways.
        """
        room, tools = window - reply_room(window, self.max_tokens), self.tools
        listed = sum(tool.tokens() for tool in tools)
        # Tools may take half of a small window. Written out they take less, and past that the question goes alone.
        # The last reply is offered none, since not every server obeys `tool_choice`.
        written = native is False or listed > room // 2 or not self.may_call
        told = written_calls.instructions(tools) if written else "" if native else written_calls.fallback(tools)
        if not tools or estimate_tokens(told) > room // 2:
            tools, told = (), ""
        told = told if self.may_call else _NO_MORE
        prompt = replace(self.prompt, system=f"{self.prompt.system}\n\n{told}".strip())
        room -= 0 if written else listed
        # What the model asked to see outranks what goes along unasked, but leaves it some room.
        essential = estimate_messages(fit(Prompt(prompt.system, prompt.request), room, 0).messages())
        rounds = fit_rounds(self.rounds, max(room - essential, room // 3) * 4 // 5)
        if not self.may_call:
            prompt, rounds = replace(prompt, parts=(*prompt.parts, *written_calls.as_parts(rounds))), ()
        prompt = fit(prompt, room - sum(each.tokens() for each in rounds), 0)
        return replace(self, prompt=prompt, tools=tools, rounds=rounds), written

    def request(self, window: int, *, native: bool | None, constrain: bool) -> Request:
        if native and (continued := self._continued(window)):
            return continued
        step, written = self.fitted(window, native)
        messages, limit = step.prompt.messages(), reply_room(window, self.max_tokens)
        if not written:
            return Request(messages, limit, stream=True, tools=step.tools, rounds=step.rounds)
        form = written_calls.form(step.tools) if constrain and step.may_call and step.tools else None
        messages += written_calls.messages(step.rounds, step.prompt.request)
        return Request(messages, limit, stream=True, form=form)

    def _continued(self, window: int) -> Request | None:
        """The previous request plus the last round, if they fit. Caches and signed reasoning need that prefix."""
        previous = self.previous
        if not (previous and previous.tools and self.rounds and self.may_call):
            return None
        last = whole_round(self.rounds[-1], window - previous.max_tokens - previous.tokens(), window // 4)
        return replace(previous, rounds=(*previous.rounds, last)) if last else None


async def take(connection: "Connection", call: "Call", step: Step, on_text: Callable[[str], None]) -> Reply:
    native, constrain = connection.calls_tools, connection.takes_schema
    while True:
        window = connection.model.context_window
        request = await asyncio.to_thread(step.request, window, native=native, constrain=constrain)
        written = written_calls.WrittenReply(step.tools, on_text)
        try:
            sent = await connection.send(request, call, written.feed)
        except ToolsRefusedError:
            native = False
        except SchemaRefusedError:
            constrain = False
        else:
            break
    reply = written.finish(sent)
    # Only a request that went through shows what the trouble was.
    connection.takes_schema = constrain
    connection.calls_tools = True if sent.calls else False if reply.calls and native is None else native
    if not reply.text and not reply.calls:
        raise EmptyReplyError("The model's reply was empty.")
    return reply
