"""What a server's refusal means. Its own words are never passed on, since they may quote the prompt or the key."""

import re

from pair.llm.errors import ModelError

_SCHEMA = re.compile(r"response_format|schema|grammar|output_config|structured output|vocabulary required for format")
_TOOLS = re.compile(r"tool|function.call")
_WINDOW = re.compile(r"context[ _](length|size|window)|prompt is too long|too many tokens")
_NO_MEMORY = re.compile(r"requires more system memory|out of memory")
_NO_MODEL = re.compile(r"model.{0,200}(not[ _]found|not exist)|(invalid|unknown|no such|not a valid) model|model: ")


class SchemaRefusedError(ModelError):
    """The server refused a request that held a schema, and may take it without one."""


class ToolsRefusedError(ModelError):
    """The server refused a request that offered tools, and may take it without them."""


def explain(
    status: int, complaint: str, *, server: str, model: str, had_schema: bool, had_tools: bool = False
) -> ModelError:
    """The error for an HTTP `status` whose body, in lower case, is `complaint`."""
    at = f"The model server at {server}"
    if status == 403 and "does not have access to model" in complaint:
        return ModelError(f'{at} has no model named "{model}" that this key may use.')
    if "organization must be verified" in complaint:
        return ModelError(f'{at} offers "{model}" only to a verified organization. Verify yours, or choose another.')
    if status in (401, 403):
        return ModelError(f'{at} refused the key (HTTP {status}). Check "apiKeyEnv" or "apiKeyFile".')
    if status == 402 or "insufficient_quota" in complaint or "credit balance" in complaint:
        return ModelError(f"{at} refused: the account has no credit left (HTTP {status}).")
    if status == 429 and "request too large" in complaint:
        return ModelError(f'{at} allows fewer tokens a minute than this one prompt has. Lower "contextWindow".')
    if status == 429:
        return ModelError(f"{at} has rate-limited Pair (HTTP 429). Try again in a while.")
    if status == 529 or (status >= 500 and "overloaded" in complaint):
        return ModelError(f"{at} is overloaded. Try again in a while.")
    if status == 503 and "loading model" in complaint:
        return ModelError(f"{at} is still loading its model. Try again in a while.")
    if status >= 500 and _NO_MEMORY.search(complaint):
        return ModelError(f'{at} has too little memory free for "{model}".')
    if status == 413 or _WINDOW.search(complaint):
        return ModelError(f'{at} found the prompt too long. Set "contextWindow" to what it accepts.')
    if had_tools and status in (400, 404, 422, 500, 501) and _TOOLS.search(complaint):
        return ToolsRefusedError(f"{at} does not take tools (HTTP {status}).")
    if status in (400, 404) and _NO_MODEL.search(complaint) and not _SCHEMA.search(complaint):
        return ModelError(f'{at} has no model named "{model}".')
    if status in (404, 405) or status < 400:
        return ModelError(f'{at} has no model named "{model}", or "baseUrl" is wrong; most end in /v1 (HTTP {status}).')
    is_schema = had_schema and (status in (400, 422, 501) or _SCHEMA.search(complaint))
    kind = SchemaRefusedError if is_schema else ModelError
    return kind(f"{at} {'failed' if status >= 500 else 'refused the request'} (HTTP {status}). Its log may say why.")
