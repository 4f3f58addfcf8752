"""Asking a model server which models it has."""

import http.client
import json
import re
import urllib.error
import urllib.request
from urllib.parse import urlsplit

from pair.config import is_loopback
from pair.errors import PairError

# Ollama, llama.cpp and LM Studio.
USUAL = ("http://127.0.0.1:11434/v1", "http://127.0.0.1:8080/v1", "http://127.0.0.1:1234/v1")
_ANSWER_SECONDS = 5
_ANSWER_BYTES = 4 * 1024 * 1024
# These cannot chat, or are only a name on this machine for a model that runs on somebody else's.
_NOT_OFFERED = re.compile(r"embed|rerank|whisper|minilm|\bbge-|[:-]cloud$", re.IGNORECASE)


_NO_LIST = "{} answered HTTP {}, and no list of models."


class _NoRedirect(urllib.request.HTTPRedirectHandler):
    """Refuses redirects, which lead to an address that the user did not configure."""

    def redirect_request(self, *_: object, **__: object) -> None:
        return None


def base_url(address: str) -> str:
    """What the user typed, as a `baseUrl`."""
    url = (address if "://" in address else f"http://{address}").rstrip("/")
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and " " not in url
    except ValueError:
        valid = False
    if not valid:
        raise PairError(f"{address!r} is not a server's address. One looks like http://127.0.0.1:11434.")
    return url if parts.path else f"{url}/v1"


def shown(url: str) -> str:
    """`url` without a password or a query."""
    return re.sub(r"(?<=://)[^/]*@|\?.*", "", url)


def models(url: str) -> list[str]:
    """The names in the list at `url`, in the server's order."""
    try:
        local = is_loopback(urlsplit(url).hostname or "")
        opener = urllib.request.build_opener(_NoRedirect, urllib.request.ProxyHandler({} if local else None))
        with opener.open(url, timeout=_ANSWER_SECONDS) as reply:
            body = reply.read(_ANSWER_BYTES)
    except urllib.error.HTTPError as error:
        error.close()
        raise PairError(_NO_LIST.format(shown(url), error.code)) from error
    except (OSError, ValueError, http.client.HTTPException) as error:
        raise PairError(f"Nothing answers at {shown(url)}.") from error
    try:
        # Ollama with no model says `"data": null`.
        return [entry["id"] for entry in json.loads(body)["data"] or [] if entry["id"].isprintable()]
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise PairError(_NO_LIST.format(shown(url), reply.status)) from error


def chat_models(base: str) -> list[str]:
    """The names of the local models at `base` that can chat."""
    return [name for name in models(f"{base}/models") if name and not _NOT_OFFERED.search(name)]
