"""Masking secrets in commands, output, code and chat: the value goes and the line stays.

Every pattern starts at a fixed word or at the start of a run, and repeats possessively or within a bound, so that
the time is linear in the text. No replacement adds or removes a line.
"""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Literal

MASK = "[masked]"

_Kind = Literal["password", "token", "key"]

# How far a value is read to decide about it. One that is masked goes whole, however long.
_PEEK_CHARS = 200
_MAX_PASSES = 5


def masks_in(lines: Iterable[str]) -> int:
    """In any case, since a model that copies one may not keep it."""
    return sum(line.lower().count(MASK) for line in lines)


def mask(text: str) -> str:
    """`text` with each secret replaced by MASK. Masking it again changes nothing."""
    for _ in range(_MAX_PASSES):
        before, lowered = text, text.lower()
        for hints, rule in _RULES:
            if any(hint in lowered for hint in hints):
                text = rule(text)
        # A mask can make a boundary at which another secret starts.
        if text == before:
            break
    return text


# What a name or a value says about itself.

_WORDS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_PASSWORD_ENDINGS = (
    *("password", "passwd", "passphrase", "passcode", "secret", "sshpass", "storepass", "keypass", "dbpass"),
    *("requirepass", "masterauth"),
)
_PASSWORD_OWNERS = re.compile("db|database|user|admin|root|smtp|e?mail|my?sql|pg|postgres|redis|mongo|ftp|ssh|become")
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
# PHP's and Perl's variables.
_VARIABLE = re.compile(r"\$(?:[A-Za-z_]\w*+(?:->|::|\[)|[a-z]+(?:[A-Z][a-z]+)+[;,)])")
# The last argument of a call or a signature, and the code that goes on after it.
_LAST_ARGUMENT = re.compile(r"([A-Za-z_][\w.]*+)\)++(?:[:?!]?(?:$|\s)|\??\.[A-Za-z_]|->|[\[({])")
_SENTENCE = re.compile(r"[A-Z][a-z]*+(?: [\w'`,()-]++)++\.(?: |$)")
_TYPE_OR_KEYWORD = re.compile(
    r"&?(?:str|string|String|int|bool|boolean|number|bytes|float|any|Any|unknown|object|dict|list|text|char|mut"
    r"|[iuf](?:8|16|32|64)|u?int(?:8|16|32|64)|await|new|yield|not|lambda|function|async|match|if|self|this)"
    r"|(?!Super|My|Top|Admin|Root|Strong)(?:[A-Z][a-z]+(?:[0-9]+(?=Private))?)*"
    r"(?:Str|String|Bytes|Token|Key|Secret|Password|Credentials?|Type|Kind)"
)
_QUOTED_TYPE = re.compile(r"(?:[A-Z][a-z]+)*(?:Token|Str|Credentials)(?: \| None)?")
_IDENTIFIER = re.compile(r"[&*!@:]?[A-Za-z_]\w*+(?:(?:\??\.|::|->)[A-Za-z_]\w*+)*+[!?:]?")
_CALL = re.compile(_IDENTIFIER.pattern + r"(?:\.?[(\[<{](?!/)(?:$|.*[)\]>},(\[{](?![A-Za-z0-9])))")
_LOOKUP_KEY = re.compile(r"(?i)(?!.*(?:secret|change))(?:[a-z_ ./:@-]+(?:(?<=v)[0-9])?|[\w/-]+\.[a-z]{2,4})")
_HEX = re.compile(r"[0-9a-fA-F-]{16,}")
_GENERATED = re.compile(r"[\w+/=-]{8,}")
_JUMBLE_PARTS = re.compile(_WORDS.pattern + "|[0-9]+")
_PATH = re.compile(r"(?:~|\.\.?)/.*|/[a-z.][a-z0-9_.-]*(?:/[\w.-]+)+")


@lru_cache(maxsize=4096)
def _kind(name: str) -> _Kind | None:
    """What `name` holds, if a secret. A password may be any word, a token looks random, and a key may be a table's."""
    words = [word.lower() for word in _WORDS.findall(name)]
    while len(words) > 1 and _VARIANTS.fullmatch(words[-1]):
        words.pop()
    if not words:
        return None
    last, owner = words[-1], words[-2] if len(words) > 1 else ""
    if last.endswith(_PASSWORD_ENDINGS) or name in ("pwd", "Pwd", "pass", "PASS", "--pass"):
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


def _is_literal(value: str) -> bool:
    """Whether `value` is the thing itself, and no variable, template or placeholder."""
    return not (value.startswith(MASK) or _REFERENCE.fullmatch(value) or _CONSTANT.fullmatch(value))


def _looks_random(value: str) -> bool:
    """Whether `value` is unlike a word or a variable's name."""
    if not _IDENTIFIER.fullmatch(value):
        return len(value) >= 5
    if re.search(r"[0-9]", value):
        return len(value) >= 6 and not re.fullmatch(r"(?:self|this)\..*|[a-z_.]+[0-9]|[a-z0-9]+\.[a-z_.]+", value)
    return len(value) >= 16 and value.isalpha() and not re.search("(?i)token|key|secret|pass", value)


def _looks_generated(value: str) -> bool:
    """Whether `value` is like a key that a machine made, and unlike a name, a path or a number."""
    parts = _JUMBLE_PARTS.findall(value)
    is_mixed = any(part.isdigit() for part in parts) and not value.isdigit()
    return is_mixed and bool(_HEX.fullmatch(value) or (_GENERATED.fullmatch(value) and len(value) <= 3 * len(parts)))


# Values that follow a name: NAME=value, "name": "value", --name value.

_ASSIGNMENT = re.compile(
    r"""(?<![\w.-])(?P<name>[\w.-]++)(?:\\?["'])?\[?\]?"""
    r"""(?P<sign>(?::[ \t]?[\w&'\[\]|.? ]{1,40}?| string)[ \t]=[ \t]"""
    r"""|[ \t]{0,40}+(?::=|=>|[?+]=|=(?![=~])|:(?!:))[ \t]{0,40}+"""
    r"""|\)? (?:\|\||\?\?|\?:|or|<-|[=!]==?) (?=["'])"""
    r"""|(?<=["']),[ ]?(?:default=)?(?=["'])|>(?=[^<>\n]{1,200}</)|[ \t]{1,8}+(?=[^\s=:-]))"""
)
_WRAPPER = r"(?:(?:Secret(?:Str|Bytes)|String::from|Some|\[\]byte|Buffer\.from)\(|\(?\r?\n[ \t+-]{1,40}+(?=[\"']))?"
_OPENING_QUOTE = re.compile(_WRAPPER + r"""[bru$@]?(\"\"\"|'''|\\"|["'`])""")
_QUOTED = {
    quote: re.compile(rf"(?:(?!{re.escape(quote)})(?:\\[^\r\n]|[^\r\n]))*+")
    for quote in ('"""', "'''", '\\"', '"', "'", "`")
}
_BARE = re.compile(r"""(?:[^\s"'`,;&)}\]<]|[,;&)}\]<](?![\w.-]{1,40}=)(?=[^\s"'`,;&)}\]</]))++""")
_REST_OF_LINE = re.compile(r"(?:[^\s]|[ \t]++(?=[^\s#]))++")
_BELOW = re.compile(r"(?m)(?P<block>[|>][+-]?)?\r?\n[+-]?[ \t]{1,40}+(?P<value>[^\s:]{1,4000}+)\r?$")
_DEFAULT = re.compile(r"[-=]?+(?![?+])([^}\n]{1,200}+)\}")
_SETTER = re.compile(
    r"""(?i)(?:env|(?:environ|config|settings)\.get|env\.fetch|setdefault|define|header|headers\.(?:set|add)"""
    r"""|\.put|[sg]etProperty)\(["']$"""
)
# What stands before a line in a diff, a YAML list, a comment or grep's output.
_MARGIN = re.compile(r"(?:(?:[\w./-]+:)?[0-9]+[:-])?[+-]?[ \t]*(?:[-#] )?")
_COMMENT = re.compile(r"[ \t]+[#;].*")
_LONE_STRING = re.compile(r"""(?m)(["'])[^"'\n]++\1;?\r?$""")
_SUBTEST = re.compile(r"\bTest\w+/$")
_DECLARER = re.compile(
    r"(?:\bENV|\bsetenv|#define|\bset(?: --?\w+)+|\bconfig(?:ure)?(?: set| --\w+)?(?: \S+:)?|\blogin \S+) *$"
)


def _mask_assignments(text: str) -> str:
    pieces: list[str] = []
    done = position = 0
    while found := _ASSIGNMENT.search(text, position):
        position = found.end("name")
        kind = _kind(found["name"][-80:])
        if kind and (span := _secret_span(text, found, kind)):
            pieces += text[done : span[0]], MASK
            done = position = span[1]
    return "".join([*pieces, text[done:]])


def _secret_span(text: str, found: re.Match[str], kind: _Kind) -> tuple[int, int] | None:
    name, sign, start = found["name"], found["sign"].strip(), found.end()
    before = text[max(0, found.start() - 60) : found.start()].rpartition("\n")[2]
    before = "" if _MARGIN.fullmatch(before) else before
    # With spaces round the sign, the dash is a diff's.
    is_flag = name.startswith("-") and (sign in ("", ",") or found["sign"] == sign != ":")
    if not _introduces_value(name, sign, before, text[start : start + _PEEK_CHARS]):
        return None
    if sign == ":" and before.endswith("${"):
        default = _DEFAULT.match(text, start)
        return default.span(1) if default and _may_hold(found, kind, default[1]) else None
    if sign == ":" and (below := _BELOW.match(text, start)):
        is_told = below["block"] or _looks_generated(below["value"])
        return below.span("value") if is_told and _may_hold(found, kind, below["value"]) else None
    if (quote := _OPENING_QUOTE.match(text, start)) and (sign == "=" or "\n" not in quote[0]):
        span = _quoted_span(text, quote, before)
        return span if span and _may_hold(found, kind, text[span[0] : span[1]][:_PEEK_CHARS]) else None
    if before.rstrip().endswith("#define") or not (peek := _BARE.match(text, start, start + _PEEK_CHARS)):
        return None
    value, line = peek[0], text[start : start + _PEEK_CHARS].partition("\n")[0].rstrip()
    if ("(" in before or ", " in before) and (argument := _LAST_ARGUMENT.match(line)):
        value = argument[1]
    if line.startswith(MASK) or value[0] in "([{<|>" or not _may_hold(found, kind, value) or _CALL.match(line):
        return None
    if _PATH.fullmatch(value) or _VARIABLE.match(line) or (sign == ":" and _SENTENCE.match(line)):
        return None
    after = "" if _COMMENT.fullmatch(line, len(value)) else line[len(value) :]
    if is_flag or not sign:
        is_secret = sign != "" or (value.lower() not in _PROSE and value != name.lstrip("-").upper().replace("-", "_"))
    elif sign == ">" or (found["sign"] == "=" and (name.isupper() or before.endswith(("?", "&", ";")))):
        is_secret = True
    else:
        is_secret = _is_secret_word(value, kind, found, before, after)
    if not is_secret:
        return None
    # In YAML and INI files a password runs to the end of its line.
    is_phrase = kind == "password" and found["sign"] != "=" and not before.strip() and re.match(r" +\w", after)
    whole = (_REST_OF_LINE if is_phrase and not is_flag else _BARE).match(text, start)
    return whole.span() if whole else None


def _may_hold(found: re.Match[str], kind: _Kind, value: str) -> bool:
    """Whether `value` can be a secret at all, under that name."""
    name, is_variable = found["name"], found["sign"] == "=" and found["name"].isupper()
    if not _is_literal(value):
        return False
    if _SMALL_NUMBER.fullmatch(value):
        is_constant = name.isupper() and found["sign"].strip() != ":" and found.string.startswith(value, found.end())
        return name.lower() != "pass" and (is_variable or (kind == "password" and not is_constant))
    if name == "PASS":
        return is_variable
    if found["sign"].endswith(("== ", "!= ")) and kind != "password":
        return _looks_generated(value)
    if kind == "key":
        return is_variable or _looks_generated(value) or (name.isupper() and not _LOOKUP_KEY.fullmatch(value))
    # A constant that spells its own name, or a label.
    return not (("_" in name and value.lower() == name.lower()) or value == "Password")


def _introduces_value(name: str, sign: str, before: str, rest: str) -> bool:
    if name.startswith(("--no-", "--ask-", "--with-", "--show-")):
        return False
    if sign == "":
        is_directive = not before and (name in ("requirepass", "masterauth") or _LONE_STRING.match(rest))
        return bool(name.startswith("-") or is_directive or _DECLARER.search(before))
    if sign.endswith(("||", "??", "?:", "or")):
        return "env" in (before + name).lower() and name.rpartition(".")[2].isupper()
    if sign.endswith(("==", "!=")):
        return not before.endswith(("'", '"', "/"))
    if sign.startswith(","):
        return name.startswith("--") or _SETTER.search(before) is not None
    if sign == ">":
        return before.endswith("<")
    if sign == "=" and _SUBTEST.search(before):
        return False
    # `test_password: FAILED` and `src/token:42` are a test and a place.
    return sign != ":" or not (name.startswith(("test_", "Test")) or before.endswith(("/", "::")))


def _quoted_span(text: str, quote: re.Match[str], before: str) -> tuple[int, int] | None:
    # In input("Password: ") the quote closes the string that the name is in.
    if before.count(quote[1]) % 2 and text[quote.end() : quote.end() + 1] in ("", ")", " ", ",", "\n", ";", "+"):
        return None
    content = _QUOTED[quote[1]]
    peek = content.match(text, quote.end(), quote.end() + _PEEK_CHARS)
    is_secret = peek and _is_literal(peek[0]) and not _QUOTED_TYPE.fullmatch(peek[0])
    whole = content.match(text, quote.end()) if is_secret else None
    return whole.span() if whole else None


def _is_secret_word(value: str, kind: _Kind, found: re.Match[str], before: str, after: str) -> bool:
    """Whether an unquoted `value` is data, as in `password: hunter`, and not code, as in `password = given`."""
    if _TYPE_OR_KEYWORD.fullmatch(value) or value == found["name"].rpartition(".")[2] or re.match(r"\w+\[", value):
        return False
    if _looks_random(value):
        return True
    is_named_so = re.search("(?i)pass|pw|secret|token|key", value)
    if kind == "password" and re.search("[0-9]", value) and "." not in value and not is_named_so:
        return True
    if after.startswith((",", ")", ";", " }", "}")) and not re.match(r"[;,][\w.]+=|;\w", after):
        return False
    if found["sign"] == "=" and not before.endswith(("(", ", ")) and not found["name"].startswith(("self.", "this.")):
        if "." in found["name"] + value:
            return kind == "password" and not is_named_so
        return kind == "password" or len(value) >= 5
    # A header's or a variable's name, or a line of YAML, says more than the bare `token` of a parser's message.
    name = found["name"]
    is_setting = "-" in name or name.isupper() or not (before.strip() or after)
    is_name = re.search(r"[.:]" if kind == "password" and name.isupper() else r"[.:]|(?i:token|key)", value)
    if found["sign"].strip() == ":" and is_setting and len(value) >= 6 and not is_name:
        return value.lower() not in _PROSE
    if kind == "token" or not value.isalnum() or value.lower() in _PROSE:
        return False
    if re.search("[0-9]", value):
        return True
    if ":" in found["sign"] and "=" not in found["sign"]:
        return not after or not before.strip()
    is_variable = before.strip() or found["name"].startswith(("self.", "this.")) or re.search("(?i)pass|pw", value)
    return not (after or is_variable) and len(value) >= 6


_PROSE = frozenset(
    re.findall(
        r"\w+",
        "a an the but is are was to and or for of in not must should can cannot flag option argument text string"
        " missing invalid incorrect wrong empty expired command no",
    )
)


# Secrets known by their surroundings. Each pattern's group `value` is the part to mask.

_ARGUMENT = r"""(?P<value>(?<=")[^"\n]++|(?<=')[^'\n]++|[^\s"']++)"""
_REST_OF_COMMAND = r"""(?:\\\r?\n|"[^"\n]*+"|'[^'\n]*+'|(?! (?:&&|\|\|?) )[^\n])*+"""
_AUTHORIZATION = (
    r"""(?i:authorization)\\?["']?\]?[ \t]{0,8}[:=,][ \t]{0,8}\\?["']?"""
    r"""(?:(?i:bearer|basic|token|digest|negotiate|api-?key|key|oauth|ssws|bot)[ ]{1,8}|(?=[\w+/.~-]{0,60}[0-9]))"""
    r"""(?P<value>[\w+/.~=:|-]{3,}+)(?![(\[])"""
)
_BEARER = r"\b(?i:bearer) {1,8}(?=[\w+/.~-]{0,60}[0-9]|[\w-]{20})(?P<value>[\w+/.~=|-]{6,}+)"
_COOKIE = r"""(?i:(?:\b|(?<=\\n))cookie["']?: {0,8}|--cookie[ =])["']?(?=[\w.-]{1,80}=)(?P<value>[^\r\n"']++)"""
_URL_PASSWORD = r"""://[^\s/:@"']{0,200}+:(?![0-9]{1,5}(?:[/?,]|\s))(?P<value>[^\s"'@]{1,200}+(?:@[^\s/@"',]{1,80}+|@[^\s/@"',:.]{1,40}+/[^\s@"',]{1,40}+){0,3})@"""
# The user is a mail address. Without a `/`, so that `git@host:name/repo@main` stays.
_URL_PASSWORD_OF_ADDRESS = r"""://[\w.+-]{1,80}+@[\w.-]{1,80}+:(?P<value>[^\s"'@/]{1,200}+)@(?=[\w-]+[.:/])"""
# Go's and Oracle's database addresses, which have no `://`.
_DSN_PASSWORD = (
    r"""(?:(?<=\w):(?=[^\s:@"']{1,200}+@(?:tcp|unix)\()|(?::thin:|\bsqlplus (?:-\w )?)\w{1,80}+/)"""
    r"""(?P<value>[^\s@"']{1,200}+)@"""
)
_URL_TOKEN = r"(?<=http)s?://(?P<value>[\w-]{20,}+)@"
_URL_PARAMETER = (
    r"""[?&](?i:key|auth|sig|signature|x-amz-signature|x-goog-signature|jwt|sessionid|appid(?==\w{20})|code(?==[\w./%-]{16}))"""
    r"""=(?P<value>[\w%+/=.~-]{6,}+)"""
)
_WEBHOOK = r"(?:hooks\.slack\.com/(?:services|workflows)|discord(?:app)?\.com/api/webhooks)/(?P<value>[\w/-]{12,}+)"
_SQL_PASSWORD = (
    r"""(?:(?i:identified (?:with \w{1,40}+ )?by|(?:with|encrypted|login|superuser) password)|PASSWORD) ["']"""
    r"""(?P<value>(?<=')[^'\n]++|(?<=[Yy] ")[^"\n]++)"""
)
# A call whose last argument is a password.
_LOGIN_CALL = (
    r"""(?:(?:\bauth=|(?i:basic_?auth|digest_?auth|\.login|getConnection))\((?:[^(),\n]{1,200}+, ?){1,2}"""
    r"""|(?i:(?:set|check|with)_?password)\()["'](?P<value>[^"'\n]{1,200}+)["']\)"""
)
# The name and the value are two fields, as in Kubernetes' `env` and XML's properties.
_NAMED_FIELD = re.compile(
    r"""(?i:\b(?:name|key))["']?[:=] ?["']?(?P<name>[\w.-]{1,80}+)["']?(?P<sign>,?\s{1,40}+(?:[+-] {1,40}+)?"""
    r"""["']?(?i:value)["']?[:=] ?["']?|>(?=[^<\n]{1,200}</(?:property|string|entry|param)))"""
    r"""(?P<value>(?<=")[^"\n]++|(?<=')[^'\n]++|(?<=>)[^<\n]++|(?<= )[^\s"'|>]\S*+)"""
)
_PIPED_PASSWORD = (
    r"""\becho (?:-n )?["']?(?P<value>(?<=")[^"\n]{1,200}+|(?<=')[^'\n]{1,200}+|[^\s"'|]{1,200}+)["']? ?\| ?"""
    r"""(?=sudo -S\b|(?:sudo )?chpasswd|[^|\n]{0,200}--(?:password-stdin|with-token))"""
)
# The name goes on past the telling word, as in API_KEY_OPENAI, so the value must tell too.
_QUALIFIED = (
    r"""(?<![A-Z])(?:(?:API|SECRET|ACCESS)_?KEY|TOKEN|SECRET|PASSWORD|CRED)S?"""
    r"""(?:_(?!(?:ID|NAME|FILE|PATH|DIR|TYPE|SHA|HASH|COMMIT|REV|MODEL|ALG[A-Z]*)\b)[A-Z0-9]{1,20}+){0,3}+=["']?"""
    r"""(?=[\w+-]{0,60}[0-9])(?=[\w+-]{0,60}[A-Za-z])(?P<value>[\w+-]{12}[\w+/=,.-]*+)"""
)
_SPOKEN = re.compile(
    r"""(?i)\b(?P<noun>password|passphrase|passcode|pwd?|secret|token|(?:api|access|secret)[ _-]?key)"""
    r"""(?P<owner> (?:for|of|on|to)(?: [\w.@-]{1,40}){1,3}?)?"""
    r"""(?:(?: is| was|'s| (?:set |changed )?to)(?: now| still)?:?|:\*\*|\*\*:|(?(owner):|(?!))) """
    r"""(?P<quote>["'`]?)(?P<value>(?<=["'`])[^"'`\n]{1,200}+|[^\s"'`]{0,200}[^\s"'`.,;:?)])"""
)
# With no verb between them, the value must tell: "use password Hunter2!", "my token 9f8e…".
_ADJACENT = (
    r"""(?i)(?<![\w/-])(?:(?P<password>password|passphrase)|token|secret|(?:api|access|secret|the)[ _-]?key:?) """
    r"""(?=[\w!@#$%^&*+-]{0,40}[0-9])(?!(?:argon|sha|md|base|utf|pbkdf|oauth|aes)-?[0-9])"""
    r"""(?P<value>(?(password)[a-z][a-z0-9!@#$%^&*+]{5,}+|[0-9a-f]{20,}+))(?![\w/(=:-]|\.\w)"""
)
# "The password is swordfish." tells it, while "the password is expired" describes it.
_LAST_NOUN = re.compile(
    r"(?m)[A-Za-z]{6,40}+(?<!ed|ng|le|ve|al|ct|nt|ly|id|re|ic|ry|te|en|ss|ar|ne|xt|et|wn|ck|gh)(?=[.,;]?[ \r]?$|[.,;] )"
)
_SHAPES = re.compile(
    # It may follow a diff's dash, a word of a branch's name, or an escape as in `\n` and `%3D`.
    r"(?<![A-Za-z0-9](?<!\\[nrt])(?<!%[0-9A-F]{2}))(?P<value>"
    + "|".join(
        (
            r"(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}\b",
            r"gh[pousr]_[A-Za-z0-9]{20,}+|github_pat_\w{20,}+",
            r"gl(?:pat|dt|rt|ptt|cbt|oas)-[\w-]{16,}+(?:\.\w{2}\.\w++)?",
            r"(?<![\w-][_-])sk-(?!ecdsa-|ssh-)(?:(?:admin|or|live|test)-|(?=[\w-]{0,60}[0-9A-Z]))[\w-]{16,}+",
            r"sk-(?:(?:ant|proj|svcacct)-[\w-]{16,}+|[A-Za-z0-9]{32,}+)",
            r"xox[abeprs]-[\w-]{10,}+|xapp-[0-9]-[\w-]{10,}+",
            r"[sr]k_(?:live|test)_[A-Za-z0-9]{10,}+|whsec_[A-Za-z0-9+/=]{16,}+",
            r"AIza[\w-]{30,}+|ya29\.[\w.-]{20,}+|GOCSPX-[\w-]{20,}+",
            r"(?:npm|hf|gsk|r8|dop_v1|shpat|shpss|lin_api|sbp|ntn)_[A-Za-z0-9]{28,}+",
            r"pypi-Ag[\w-]{20,}+|(?:xai|pplx)-[A-Za-z0-9]{32,}+|dckr_pat_[\w-]{20,}+|dapi[0-9a-f]{32}",
            r"SG\.[\w-]{16,80}+\.[\w-]{16,}+|hv[sb]\.[\w-]{24,}+|AGE-SECRET-KEY-1[A-Z0-9]{40,}+",
            r"(?:glsa|sntry[su]|rubygems|sb_secret)_[\w+/=-]{24,}+|(?:PMAK|nvapi|tskey)-[\w-]{24,}+|ATATT3[\w=-]{24,}+",
            r"(?:bot)?[0-9]{8,10}:AA[\w-]{30,}+",
            r"(?<![\w-][_-])eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*+",
        )
    )
    + ")",
    re.ASCII,
)
_SHAPE_HINTS = (
    *("akia", "asia", "abia", "acca", "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "pat_", "glpat-", "gldt-", "glrt-"),
    *("glptt-", "glcbt-", "gloas-", "sk-", "xox", "xapp-", "k_live", "k_test", "whsec_", "aiza", "ya29", "gocspx"),
    *("npm_", "hf_", "gsk_", "r8_", "dop_v1", "shpss_", "lin_api", "sbp_", "ntn_", "pypi-", "xai-", "pplx-", "dapi"),
    *("sg.", "hvs.", "hvb.", "age-secret", "eyj", "glsa_", "sntry", "rubygems_", "sb_secret", "pmak-", "nvapi-"),
    *("tskey-", "atatt3", ":aa"),
)


def _without_value(found: re.Match[str]) -> str:
    if not _is_literal(found["value"]):
        return found[0]
    return found.string[found.start() : found.start("value")] + MASK + found.string[found.end("value") : found.end()]


def _masking(pattern: str | re.Pattern[str]) -> Callable[[str], str]:
    compiled = re.compile(pattern)
    return lambda text: compiled.sub(_without_value, text)


def _masking_option(programs: str, option: str, argument: str = _ARGUMENT) -> Callable[[str], str]:
    """Masks a short option's argument, which is a secret only for these programs."""
    command = re.compile(rf"\b(?<!--name )(?:{programs})(?=[ \t]){_REST_OF_COMMAND}")
    mask_arguments = _masking(rf"(?<=\s){option}{argument}")
    return lambda text: command.sub(lambda found: mask_arguments(found[0]), text)


def _mask_named_fields(text: str) -> str:
    def replace(found: re.Match[str]) -> str:
        kind = _kind(found["name"])
        return _without_value(found) if kind and _may_hold(found, kind, found["value"]) else found[0]

    return _NAMED_FIELD.sub(replace, text)


def _mask_spoken(text: str) -> str:
    def replace(found: re.Match[str]) -> str:
        value = found["value"]
        is_password = found["noun"].lower().startswith("p")
        is_word = re.fullmatch(r"[A-Za-z][a-z]*(?:[-_.][a-z]+)*(?:\(.*)?|[A-Z_]+|None|[0-9]{1,3}", value)
        is_odd = not is_word and (is_password or _looks_random(value)) and not _PATH.fullmatch(value)
        is_told = found["quote"] or (" is " in found[0] and _LAST_NOUN.match(text, found.start("value")))
        return _without_value(found) if is_odd or (is_password and is_told) else found[0]

    return _SPOKEN.sub(replace, text)


# A jumble of letters and digits shortly after a word for a secret, whatever the syntax between them.

_TELLING = re.compile(r"(?i:pass(?:word|wd|phrase)|secret|token|(?:api|access)[ _-]?key|\b(?:auth|login|pw)\b)")
_JUMBLE = re.compile(r"(?<![\w/.+-])[A-Za-z0-9]{14,}+(?![\w/(+-]|\.\w)")
_TELLING_CHARS = 40


def _mask_jumbles(text: str) -> str:
    def replace(found: re.Match[str]) -> str:
        value = found[0]
        # A hash has one case, and a name in camel case has longer parts.
        is_mixed = value not in (value.lower(), value.upper()) and not value.isalpha()
        is_jumble = is_mixed and len(value) <= 2.25 * len(_JUMBLE_PARTS.findall(value))
        before = text[max(0, found.start() - _TELLING_CHARS) : found.start()].rpartition("\n")[2]
        return MASK if is_jumble and _TELLING.search(before) else value

    return _JUMBLE.sub(replace, text)


# Private keys, of which a diff or a window of code may show only one end.

_KEY_EDGE = re.compile(r"-----(BEGIN|END) [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----")
_KEY_LINE = re.compile(r"""(.{0,40}?)(?<![A-Za-z0-9+/=])([A-Za-z0-9+/=]++)((?:\\[rn]|[\s"',+\\;)]){0,20})""")
_KEY_HEADER = re.compile(r"\W{0,40}(?:(?:Proc-Type|DEK-Info|Version|Comment): .*)?")
_KEY_INLINE = re.compile(r"(?<!\\)[A-Za-z0-9+/=]{16}(?:[A-Za-z0-9+/= ]|\\++[rn](?=[A-Za-z0-9+/=]))*+")


def _mask_private_keys(text: str) -> str:
    lines = text.split("\n")
    edges = [(number, found[1]) for number, line in enumerate(lines) if (found := _KEY_EDGE.search(line))]
    for number, edge in edges:
        lines[number] = _KEY_INLINE.sub(MASK, lines[number])
        step = 1 if edge == "BEGIN" else -1
        other = number + step
        while 0 <= other < len(lines) and not _KEY_EDGE.search(lines[other]):
            body = _KEY_LINE.fullmatch(lines[other])
            # Only a key's last line is short.
            is_last = other + 1 < len(lines) and "-----END" in lines[other + 1]
            if body and (len(body[2]) >= 16 or is_last):
                lines[other] = body[1] + MASK + body[3]
            elif MASK not in lines[other] and not _KEY_HEADER.fullmatch(lines[other]):
                break
            other += step
    return "\n".join(lines)


# A rule runs only on text that holds one of its hints, which keeps ordinary lines cheap.
_RULES: tuple[tuple[tuple[str, ...], Callable[[str], str]], ...] = (
    (("private key",), _mask_private_keys),
    (_SHAPE_HINTS, _masking(_SHAPES)),
    (("authorization",), _masking(_AUTHORIZATION)),
    (("bearer",), _masking(_BEARER)),
    (("cookie",), _masking(_COOKIE)),
    (("://",), _masking(_URL_PASSWORD)),
    (("://",), _masking(_URL_TOKEN)),
    (("://",), _masking(_URL_PASSWORD_OF_ADDRESS)),
    (("@tcp(", "@unix(", ":thin:", "sqlplus"), _masking(_DSN_PASSWORD)),
    (("?", "&"), _masking(_URL_PARAMETER)),
    (("hooks",), _masking(_WEBHOOK)),
    (("identified ", "password '"), _masking(_SQL_PASSWORD)),
    (("auth(", "auth=(", ".login(", "getconnection(", "password("), _masking(_LOGIN_CALL)),
    (("curl",), _masking_option("curl", r"""(?:-u ?|--user[ =])["']?""", r"""(?P<value>[\w-]{16,}+)(?=:["']?\s)""")),
    (("curl",), _masking_option("curl", r"""(?:-[a-zA-Z]{0,6}[uU] ?|--(?:proxy-)?user[ =])["']?[^\s:"']{0,100}+:""")),
    (("curl",), _masking_option("curl", r"""-b ["']?[\w.-]{1,80}=""")),
    (("mysql", "mariadb"), _masking_option(r"mysql[a-z]{0,10}|mariadb", r"""-p["']?""")),
    (
        ("sshpass", "login", "mongo", "cqlsh", "cypher-shell", "twine"),
        _masking_option(
            "sshpass(?= -p)|(?:docker|podman|az|oc|cf|registry|skopeo) login|cqlsh|cypher-shell|twine upload"
            "|mongo(?:sh|dump|restore|export|import)?",
            r"""-p (?![0-9]+:[0-9])["']?""",
        ),
    ),
    (("mysqladmin",), _masking_option("mysqladmin", r"""password ["']?""")),
    (("redis-cli",), _masking_option("redis-cli", r"""(?:-a|(?i:auth)) ["']?""")),
    (("openssl",), _masking_option("openssl (?:enc|aes[\\w-]{0,12})", r"""-[kK] ["']?""")),
    (("htpasswd",), _masking_option("htpasswd", r"""-(?=[a-zA-Z]{0,4}b)[^\Wn]{1,5} \S{1,200} \S{1,80} ["']?""")),
    (("7z",), _masking_option("7za?", r"""-p["']?""")),
    (("ldap",), _masking_option("ldap[a-z]{3,8}", r"""-w ["']?""")),
    (("sqlcmd", "zip ", "mosquitto_"), _masking_option("sqlcmd|zip|unzip|mosquitto_[ps]ub", r"""-P ["']?""")),
    (("http ", "https "), _masking_option("https?", r"""(?:-a |--auth[ =])["']?[^\s:"']{0,100}+:""")),
    (("gh secret",), _masking_option("gh secret set", r"""(?:-b ?|--body[ =])["']?""")),
    (("sudo -s", "-stdin", "--with-token", "chpasswd"), _masking(_PIPED_PASSWORD)),
    (("pass", "pw", "secret", "token", "key", "credential", "auth", "_pat", "psk"), _mask_assignments),
    (("value:", "value=", 'value"', "value'", "</"), _mask_named_fields),
    (("pass", "pw", "secret", "token", "key"), _mask_spoken),
    (("password ", "passphrase ", "secret ", "token ", "key ", "key: "), _masking(_ADJACENT)),
    (("password", "secret", "token", "key", "cred"), _masking(_QUALIFIED)),
    (("pass", "secret", "token", "key", "auth", "login", "pw"), _mask_jumbles),
)
