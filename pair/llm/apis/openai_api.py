"""What OpenAI's two APIs share: strict schemas, and instructor to validate the SDK's replies and ask again."""

import logging
from abc import abstractmethod
from typing import Any, ClassVar

import instructor
import openai
from instructor.core import InstructorRetryException
from instructor.v2.core.registry import mode_registry
from openai.types import CompletionUsage
from pydantic import BaseModel

from pair.llm.apis.api import Api, Attempt, Schema
from pair.llm.calls import Json
from pair.llm.request import Form

# Its debug records can hold the prompt, and its errors repeat what the caller is told anyway.
logging.getLogger("instructor").setLevel(logging.CRITICAL)
# instructor would otherwise import its handlers at the first call, which is on the event loop.
mode_registry.get_handlers(instructor.Provider.OPENAI, instructor.Mode.JSON_SCHEMA)


class OpenAIApi(Api):
    sdk = openai
    instructor_mode: ClassVar[instructor.Mode]

    @abstractmethod
    def trim(self, reply: Any, json_text: str) -> None:
        """Leave only `json_text` in the SDK's reply, since instructor takes neither reasoning nor a fence."""

    def form_of(self, model: type[BaseModel]) -> Form:
        function = openai.pydantic_function_tool(model)["function"]
        return Form(function["name"], function["parameters"], is_strict=True)

    def spelled(self, form: Form) -> Json:
        """`form` as it is sent: strict, unless the server has refused that."""
        strict = {"strict": True} if form.is_strict and "strict" not in self.refused else {}
        return {"name": form.name, "schema": form.schema, **strict}

    async def validated(self, model: type[Schema], attempt: Attempt, retries: int) -> Schema | None:
        async def create(*, messages: list[Json], **_: object) -> Any:
            # instructor is given no prompt, so its messages are its corrections.
            json_text, reply = await attempt(messages[-1]["content"] if messages else None)
            self.trim(reply, json_text)
            # Tokens are counted elsewhere. Without a usage, instructor loads Anthropic's SDK to look for one.
            reply.usage = CompletionUsage(prompt_tokens=0, completion_tokens=0, total_tokens=0)
            return reply

        instructed: Any = instructor.patch(create=create, mode=self.instructor_mode)
        try:
            result = await instructed(response_model=model, messages=[], max_retries=retries, strict=False)
        except InstructorRetryException as error:
            # This exception holds the replies and the requests, so it stays out of every traceback.
            cause = error.__cause__
            if cause and not any(cause is failed.exception for failed in error.failed_attempts or ()):
                raise cause from None
            return None
        # instructor's result is of a subclass, which would not compare equal to the caller's own.
        return model.model_construct(result.model_fields_set, **dict(result))
