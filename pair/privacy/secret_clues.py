"""What a name or a value says about itself: whether it can be a secret, and of what kind."""

import re
from functools import lru_cache
from typing import Literal

MASK = "[masked]"

Kind = Literal["password", "token", "key"]

_WORDS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_PASSWORD_ENDINGS = (
    *("password", "passwd", "passphrase", "passcode", "secret", "sshpass", "storepass", "keypass", "dbpass"),
    *("requirepass", "masterauth", "bindpw", "rootpw"),
)
_PASSWORD_OWNERS = re.compile(
    "db|database|user|admin|root|smtp|e?mail|my?sql|pg|postgres|redis|mongo|ftp|ssh|become|auth|default|proxy|bind"
)
_TOKEN_ENDINGS = ("token", "apikey", "secretkey", "accesskey", "privatekey", "authkey", "credential", "credentials")
_KEY_OWNERS = re.compile(
    "api|secret|private|access|auth|signing|encryption|master|license|account|app|client|service|subscription|ssh"
    "|session|shared|hmac|aes|deploy|admin|role|jwt|encrypt|crypto|cipher|sign|preshared|consumer"
    "|stripe|openai|anthropic|gemini|groq|aws|azure|google|github|gitlab|slack|twilio|sendgrid|mailgun|supabase|webhook"
)
_KEYS_OF_DATA = re.compile(
    "primary|foreign|sort|cache|partition|public|pub|map|dict|group|row|index|config|hot|leader|idempotency|object"
)
_TOKENS_OF_TEXT = re.compile("max|min|num|per|eos|bos|pad|unk|sep|cls|mask|stop|start|end|cancel|cancellation")
_VARIANTS = re.compile("value|base|b|hex|raw|plain|prod|production|staging|dev|live|old|new|v|str|string|data")
_REFERENCE = re.compile(
    r"\$[A-Z_][A-Z0-9_]*|\$[a-z_]+|\$[0-9@]|\$[({].*|\{\{.*|#?\{[\w.\[\]'\"()]*\}|<[\w -]+>|%\(\w+\)s|%\w+%|%s|\W*"
)
_CONSTANT = re.compile(
    r"(?i:true|false|none|null|nil|undefined|yes|no|on|off|required|optional)|[01]|include|omit|same-origin"
)
_SMALL_NUMBER = re.compile(r"[0-9]{1,4}|0x[0-9A-Fa-f]{1,8}[UL]{0,3}|[0-9]+:[0-9]*:?")
IDENTIFIER = re.compile(r"[&*!@:]?[A-Za-z_]\w*+(?:(?:\??\.|::|->)[A-Za-z_]\w*+)*+[!?:]?")
_LOOKUP_KEY = re.compile(r"(?i)(?!.*(?:secret|change))(?:[a-z_ ./:@-]+(?:(?<=v)[0-9])?|[\w/-]+\.[a-z]{2,4})")
_HEX = re.compile(r"[0-9a-fA-F-]{16,}")
_GENERATED = re.compile(r"[\w+/=-]{8,}")
JUMBLE_PARTS = re.compile(_WORDS.pattern + "|[0-9]+")
PATH = re.compile(r"(?:~|\.\.?)/.*|/[a-z.][a-z0-9_.-]*(?:/[\w.-]+)+")


@lru_cache(maxsize=4096)
def kind_of(name: str) -> Kind | None:
    """What `name` holds, if a secret. A password may be any word, a token looks random, and a key may be a table's."""
    words = [word.lower() for word in _WORDS.findall(name)]
    while len(words) > 1 and _VARIANTS.fullmatch(words[-1]):
        words.pop()
    if not words:
        return None
    last, owner = words[-1], words[-2] if len(words) > 1 else ""
    if last.endswith(_PASSWORD_ENDINGS) or name in ("pwd", "Pwd", "pass", "PASS", "--pass", "psk"):
        return "password"
    if last in ("pass", "pwd", "pw"):
        return "password" if owner and (name.isupper() or _PASSWORD_OWNERS.fullmatch(owner)) else None
    if last.endswith(_TOKEN_ENDINGS):
        return None if _TOKENS_OF_TEXT.fullmatch(owner) else "token"
    if last == "key" and owner:
        return "token" if _KEY_OWNERS.fullmatch(owner) else None if _KEYS_OF_DATA.fullmatch(owner) else "key"
    if last == "pat":
        return "token" if owner in ("github", "gh", "gitlab", "azure", "devops", "docker") else None
    if name.lower() in ("auth", "x-auth", "psk"):
        return "key"
    return "token" if name == "_auth" or (last == "auth" and owner and name.isupper()) else None


def is_literal(value: str) -> bool:
    """Whether `value` is the thing itself, and no variable, template or placeholder."""
    return not (value.startswith(MASK) or _REFERENCE.fullmatch(value) or _CONSTANT.fullmatch(value))


def without_value(found: re.Match[str]) -> str:
    """What `found` matched, with its group `value` masked unless that is a placeholder."""
    if not is_literal(found["value"]):
        return found[0]
    return found.string[found.start() : found.start("value")] + MASK + found.string[found.end("value") : found.end()]


def looks_random(value: str) -> bool:
    """Whether `value` is unlike a word or a variable's name."""
    if not IDENTIFIER.fullmatch(value):
        return len(value) >= 5
    if re.search(r"[0-9]", value):
        return len(value) >= 6 and not re.fullmatch(r"(?:self|this)\..*|[a-z_.]+[0-9]|[a-z0-9]+\.[a-z_.]+", value)
    return len(value) >= 16 and value.isalpha() and not re.search("(?i)token|key|secret|pass", value)


def looks_generated(value: str) -> bool:
    """Whether `value` is like a key that a machine made, and unlike a name, a path or a number."""
    parts = JUMBLE_PARTS.findall(value)
    is_mixed = any(part.isdigit() for part in parts) and not value.isdigit()
    return is_mixed and bool(_HEX.fullmatch(value) or (_GENERATED.fullmatch(value) and len(value) <= 3 * len(parts)))


def may_hold(found: re.Match[str], kind: Kind, value: str) -> bool:
    """Whether `value` can be a secret at all, under that name."""
    name, is_variable = found["name"], found["sign"] == "=" and found["name"].isupper()
    if not is_literal(value):
        return False
    if _SMALL_NUMBER.fullmatch(value):
        is_constant = name.isupper() and found["sign"].strip() != ":" and found.string.startswith(value, found.end())
        return name.lower() != "pass" and (is_variable or (kind == "password" and not is_constant))
    if name == "PASS":
        return is_variable
    if found["sign"].endswith(("== ", "!= ")) and kind != "password":
        return looks_generated(value)
    if kind == "key":
        return is_variable or looks_generated(value) or (name.isupper() and not _LOOKUP_KEY.fullmatch(value))
    # A constant that spells its own name, or a label.
    return not (("_" in name and value.lower() == name.lower()) or value == "Password")
