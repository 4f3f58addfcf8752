"""Whether the configured model can be used. It asks for the server's list, which costs no tokens."""

from urllib.parse import urlsplit

from pair import paths
from pair.config import ModelConfig
from pair.errors import PairError
from pair.install import servers
from pair.install.finding import Finding, fail, ok, warn
from pair.llm import address
from pair.llm.dialects import dialect_of

_NAMES_SHOWN = 5


def check(model: ModelConfig) -> Finding:
    in_config = f'"model" in {paths.config_file()}'
    try:
        where, key = address.locate(model), address.read_key(model)
    except PairError as error:
        return fail(str(error).replace("was not set when the daemon started", "is not set"), f"Mend {in_config}.")
    try:
        names = servers.models(_list_url(where), dialect_of(model.api, is_provider=where.is_provider).headers(key))
    except servers.RefusedError as error:
        if error.status in (401, 403):
            problem = "refuses the key" if key else "wants a key"
            return fail(f"{where.label} {problem}.", f'Set "apiKeyEnv" or "apiKeyFile" of {in_config}.')
        return warn(f"{error} It may still chat.", f'If it does not, mend "baseUrl" of {in_config}.')
    except PairError as error:
        return fail(str(error), f'Start the server, or mend "baseUrl" of {in_config}.')
    if model.model in names or f"{model.model}:latest" in names:
        return ok(f"{model.model}, at {where.label}.")
    has = f"Fetch it, or name one that it has: {', '.join(names[:_NAMES_SHOWN])}." if names else "Fetch it."
    # llama.cpp answers to any name with the one file it has loaded, and providers take aliases that they do not list.
    may_answer = where.is_provider or (len(names) == 1 and names[0].endswith(".gguf"))
    return (warn if may_answer else fail)(f"{where.label} does not list {model.model}.", has)


def _list_url(where: address.Address) -> str:
    parts = urlsplit(where.url)
    path = parts.path.removesuffix("/chat/completions").removesuffix("/messages")
    return parts._replace(netloc=where.label, path=f"{path}/models").geturl()
