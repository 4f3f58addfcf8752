"""Where a configured model lives, and the key that may be sent there."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

from pair.config import ModelConfig, is_loopback
from pair.llm.errors import MissingKeyError, ModelError
from pair.privacy.masking import mask

_PROVIDERS = {
    "openai": ("api.openai.com", "OPENAI_API_KEY"),
    "anthropic": ("api.anthropic.com", "ANTHROPIC_API_KEY"),
}
_KEY_BYTES = 16 * 1024


@dataclass(frozen=True)
class Address:
    base_url: str
    """As the API's SDK takes it, without the query."""
    query: tuple[tuple[str, str], ...]
    label: str
    """Host and port. Messages show this, since the whole URL may hold a password."""
    server: str
    """The same for every spelling of one server."""
    is_loopback: bool
    is_hosted: bool
    is_provider: bool


def locate(model: ModelConfig) -> Address:
    provider = _PROVIDERS[model.api][0]
    try:
        parts = urlsplit(model.base_url or f"https://{provider}/v1")
        host, port = parts.hostname or "", parts.port
    except ValueError:
        raise ModelError('The model\'s "baseUrl" is not a valid address.') from None
    path = parts.path.rstrip("/")
    if model.api == "anthropic":
        path = path.removesuffix("/messages").removesuffix("/v1")
    else:
        path = path.removesuffix("/chat/completions").removesuffix("/responses")
    local = is_loopback(host)
    return Address(
        base_url=parts._replace(path=path, query="", fragment="").geturl(),
        query=tuple(parse_qsl(parts.query, keep_blank_values=True)),
        label=parts.netloc.rpartition("@")[2],
        server=f"{'localhost' if local else host}:{port}",
        is_loopback=local,
        is_hosted=parts.scheme == "https" and not local,
        is_provider=parts.scheme == "https" and host == provider,
    )


def read_key(model: ModelConfig) -> str | None:
    """The configured key. The provider's usual variable counts only at the provider's own address."""
    variable = model.api_key_env
    if not variable and not model.api_key_file and locate(model).is_provider:
        variable = _PROVIDERS[model.api][1]
    key = os.environ.get(variable, "").strip() if variable else ""
    if not key and model.api_key_file:
        key = _read_key_file(model.api_key_file)
    if not key and variable:
        # Someone may have put the key itself where its variable's name belongs.
        name = variable if re.fullmatch(r"[A-Z_][A-Z0-9_]*", variable) else 'the variable that "apiKeyEnv" names'
        raise MissingKeyError(name)
    if not re.fullmatch(r"[!-~]*", key):
        raise ModelError("The model's key should be one word of ASCII, with nothing else in its file or variable.")
    return key or None


def _read_key_file(name: str) -> str:
    shown = mask(name) if "/" in name else 'the file that "apiKeyFile" names'
    try:
        # The daemon's own folder means nothing to the user, so a relative path starts at home.
        file = Path.home() / Path(name).expanduser()
        if not file.is_file() or file.stat().st_size > _KEY_BYTES:
            raise ModelError(f"No key for the model: {shown} is missing or is not a key file.")
        key = file.read_text(encoding="utf-8-sig", errors="replace").strip()
    except (OSError, RuntimeError):
        raise ModelError(f"No key for the model: cannot read {shown}.") from None
    if not key:
        raise ModelError(f"No key for the model: {shown} is empty.")
    return key
