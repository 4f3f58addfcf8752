"""What a server's refusal means. Its own words are passed on without the key, secrets or the prompt."""

import re

from pair.llm.errors import ModelError
from pair.privacy.cleaning import cleaned_line
from pair.privacy.masking import MASK

_SCHEMA = re.compile(r"response_format|schema|grammar|output_config|structured output|vocabulary required for format")
_TOOLS = re.compile(r"tool|function.call")
_WINDOW = re.compile(r"context[ _](length|size|window)|prompt is too long|too many tokens")
_NO_MEMORY = re.compile(r"requires more system memory|out of memory")
_NO_MODEL = re.compile(r"model.{0,200}(not[ _]found|not exist)|(invalid|unknown|no such|not a valid) model|model: ")
_REASON_CHARS = 300
# So many words in a row that the prompt also has are taken for a quotation of it.
_QUOTED_WORDS = 3
_QUOTED = re.compile(r"""(?<!\w)(["'`])(.+?)\1(?!\w)""")


class SchemaRefusedError(ModelError):
    """The server refused a request that held a schema, and may take it without one."""


class ToolsRefusedError(ModelError):
    """The server refused a request that offered tools, and may take it without them."""


def explain(
    status: int, complaint: str, reason: str, *, server: str, model: str, had_schema: bool, had_tools: bool = False
) -> ModelError:
    """The error for an HTTP `status` whose body, in lower case, is `complaint`. `reason` is from `quote`."""
    at = f"The model server at {server}"
    says = f" It says: {reason}" if reason else ""
    if status == 403 and "does not have access to model" in complaint:
        return ModelError(f'{at} has no model named "{model}" that this key may use.')
    if "organization must be verified" in complaint:
        return ModelError(f'{at} offers "{model}" only to a verified organization. Verify yours, or choose another.')
    if status == 403 and reason:
        return ModelError(f"{at} refused the key or the request (HTTP 403).{says}")
    if status in (401, 403):
        return ModelError(f'{at} refused the key (HTTP {status}). Check "apiKeyEnv" or "apiKeyFile".')
    if status == 402 or "insufficient_quota" in complaint or "credit balance" in complaint:
        return ModelError(f"{at} refused: the account has no credit left (HTTP {status}).{says}")
    if status == 429 and "request too large" in complaint:
        return ModelError(f'{at} allows fewer tokens a minute than this one prompt has. Lower "contextWindow".')
    if status == 429:
        return ModelError(f"{at} has rate-limited Pair (HTTP 429).{says or ' Try again in a while.'}")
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
    return kind(f"{at} {'failed' if status >= 500 else 'refused the request'} (HTTP {status}).{says}")


def quote(body: object, prompt: str, key: str | None) -> str:
    """The message in an error's `body`, as one short line that is safe to show and to log. It may be empty."""
    text = _message(body)
    text = cleaned_line(text.replace(key, MASK) if key else text)[: 2 * _REASON_CHARS]
    text = _QUOTED.sub(lambda quoted: "…" if quoted[2] in prompt else quoted[0], text)
    words = list(re.finditer(r"\w+", text))
    sent = re.sub(r"\W+", " ", f" {prompt} ")
    shown = list(text)
    for start in range(len(words) - _QUOTED_WORDS + 1):
        run = words[start : start + _QUOTED_WORDS]
        if f" {' '.join(word[0] for word in run)} " in sent:
            shown[run[0].start() : run[-1].end()] = "…" * (run[-1].end() - run[0].start())
    return re.sub("…+", "…", "".join(shown))[:_REASON_CHARS]


def _message(body: object) -> str:
    """Gemini puts its error in a list, and FastAPI servers under `detail`. A page of HTML has no message."""
    if isinstance(body, list) and body:
        return _message(body[0])
    if isinstance(body, dict):
        return next(filter(None, (_message(body.get(name)) for name in ("message", "error", "detail", "msg"))), "")
    return body if isinstance(body, str) and not body.lstrip().startswith(("<", "{", "[")) else ""
