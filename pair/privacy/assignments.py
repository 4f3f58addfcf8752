"""Masking a value that follows a telling name: NAME=value, "name": "value", --name value."""

import re

from pair.privacy.secret_clues import (
    IDENTIFIER,
    MASK,
    PATH,
    Kind,
    is_literal,
    kind_of,
    looks_generated,
    looks_random,
    may_hold,
)

# How far a value is read to decide about it. One that is masked goes whole, however long.
_PEEK_CHARS = 200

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
_CALL = re.compile(IDENTIFIER.pattern + r"(?:\.?[(\[<{](?!/)(?:$|.*[)\]>},(\[{](?![A-Za-z0-9])))")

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
_DIRECTIVES = ("requirepass", "masterauth", "bindpw", "rootpw", "auth_pass")
_SECTION = re.compile(r"(?m)^[+ ]?\[[A-Za-z][\w .:\"-]{0,80}\]\r?$")
_SECTION_CHARS = 1000
# What a variable that holds a password is called, and no password.
_VARIABLE_WORDS = re.compile(
    r"(?i)pass|pw|secret|token|key|cred|(?<![a-z])(?:user|input|value|val|args?|default|conf|config|env|raw|given|new"
    r"|old|data|hash|hashed|str|text|result|options?|params?|auth|other|entered|stored|plain)(?![a-z])"
)
# Three words or more. Code has such chains too, but they start at an object like these or hold a keyword.
_PHRASE = re.compile(r"[A-Za-z]{2,}+(?:[. ][A-Za-z]{2,}+){2,}+")
_CODE_WORDS = re.compile(
    r"(?i)\b(?:self|this|cls|req|request|ctx|cfg|settings|os|process|app|form|body|if|await|typeof)\b"
)
_SUBTEST = re.compile(r"\bTest\w+/$")
_DECLARER = re.compile(
    r"(?:\bENV|\bsetenv|#define|\bset(?: --?\w+)+|\bconfig(?:ure)?(?: set| --\w+)?(?: \S+:)?|\blogin \S+) *$"
)


def mask_assignments(text: str) -> str:
    pieces: list[str] = []
    done = position = 0
    while found := _ASSIGNMENT.search(text, position):
        position = found.end("name")
        kind = kind_of(found["name"][-80:])
        if kind and (span := _secret_span(text, found, kind)):
            pieces += text[done : span[0]], MASK
            done = position = span[1]
    return "".join([*pieces, text[done:]])


def _secret_span(text: str, found: re.Match[str], kind: Kind) -> tuple[int, int] | None:
    name, sign, start = found["name"], found["sign"].strip(), found.end()
    before = text[max(0, found.start() - 60) : found.start()].rpartition("\n")[2]
    before = "" if _MARGIN.fullmatch(before) else before
    # With spaces round the sign, the dash is a diff's.
    is_flag = name.startswith("-") and (sign in ("", ",") or found["sign"] == sign != ":")
    if not _introduces_value(name, sign, before, text[start : start + _PEEK_CHARS]):
        return None
    if sign == ":" and before.endswith("${"):
        default = _DEFAULT.match(text, start)
        return default.span(1) if default and may_hold(found, kind, default[1]) else None
    if sign == ":" and (below := _BELOW.match(text, start)):
        is_told = below["block"] or looks_generated(below["value"])
        return below.span("value") if is_told and may_hold(found, kind, below["value"]) else None
    if (quote := _OPENING_QUOTE.match(text, start)) and (sign == "=" or "\n" not in quote[0]):
        span = _quoted_span(text, quote, before)
        return span if span and may_hold(found, kind, text[span[0] : span[1]][:_PEEK_CHARS]) else None
    if before.rstrip().endswith("#define") or not (peek := _BARE.match(text, start, start + _PEEK_CHARS)):
        return None
    value, line = peek[0], text[start : start + _PEEK_CHARS].partition("\n")[0].rstrip()
    if ("(" in before or ", " in before) and (argument := _LAST_ARGUMENT.match(line)):
        value = argument[1]
    if line.startswith(MASK) or value[0] in "([{<|>" or not may_hold(found, kind, value) or _CALL.match(line):
        return None
    if PATH.fullmatch(value) or _VARIABLE.match(line) or (sign == ":" and _SENTENCE.match(line)):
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


def _introduces_value(name: str, sign: str, before: str, rest: str) -> bool:
    if name.startswith(("--no-", "--ask-", "--with-", "--show-")):
        return False
    if sign == "":
        is_directive = not before and (name in _DIRECTIVES or _LONE_STRING.match(rest))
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
    is_secret = peek and is_literal(peek[0]) and not _QUOTED_TYPE.fullmatch(peek[0])
    whole = content.match(text, quote.end()) if is_secret else None
    return whole.span() if whole else None


def _is_secret_word(value: str, kind: Kind, found: re.Match[str], before: str, after: str) -> bool:
    """Whether an unquoted `value` is data, as in `password: hunter`, and not code, as in `password = given`."""
    if _TYPE_OR_KEYWORD.fullmatch(value) or value == found["name"].rpartition(".")[2] or re.match(r"\w+\[", value):
        return False
    if looks_random(value) or (kind == "password" and not before.strip() and _is_passphrase(value + after)):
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
    if found["sign"].strip() == "=" and not (before.strip() or after) and _is_setting(value, found):
        return True
    if kind == "token" or not value.isalnum() or value.lower() in _PROSE:
        return False
    if re.search("[0-9]", value):
        return True
    if ":" in found["sign"] and "=" not in found["sign"]:
        return not after or not before.strip()
    is_variable = before.strip() or found["name"].startswith(("self.", "this.")) or re.search("(?i)pass|pw", value)
    return not (after or is_variable) and len(value) >= 6


def _is_passphrase(text: str) -> bool:
    """Whether `text` is like `correct.horse.battery`, and neither code nor a sentence."""
    is_code = _VARIABLE_WORDS.search(text) or _CODE_WORDS.search(text)
    return bool(_PHRASE.fullmatch(text)) and not is_code and _PROSE.isdisjoint(text.lower().split())


def _is_setting(value: str, found: re.Match[str]) -> bool:
    """Whether a line that is only `name = value` is a config file's, and copies no variable."""
    if _SECTION.search(found.string, max(0, found.start() - _SECTION_CHARS), found.start()):
        return True
    # A bare `token` is most often a parser's.
    is_code = re.match(r"token$|self\.|this\.", found["name"]) or _VARIABLE_WORDS.search(value) or value.isupper()
    return (
        not is_code and len(value) >= 8 and re.fullmatch(r"[A-Za-z]+(?:_[A-Za-z0-9]+)+|[a-z]{10,}", value) is not None
    )


_PROSE = frozenset(
    re.findall(
        r"\w+",
        "a an the but is are was to and or for of in not must should can cannot flag option argument text string"
        " missing invalid incorrect wrong empty expired command no",
    )
)
