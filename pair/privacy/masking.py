"""Masking secrets in commands, output, code and chat: the value goes and the line stays.

Every rule's pattern starts at a fixed word or at the start of a run, and repeats possessively or within a bound, so
that the time is linear in the text. No replacement adds or removes a line.
"""

import re
from collections.abc import Callable, Iterable

from pair.privacy.arguments import mask_arguments
from pair.privacy.assignments import mask_assignments
from pair.privacy.key_blocks import mask_private_keys
from pair.privacy.random_words import mask_random_words
from pair.privacy.secret_clues import JUMBLE_PARTS, MASK, PATH, kind_of, looks_random, may_hold, without_value

__all__ = ["MASK", "mask", "masks_in"]

_MAX_PASSES = 5


def masks_in(lines: Iterable[str]) -> int:
    """How many masks `lines` hold, in upper or lower case, since a model that copies one may change its case."""
    return sum(line.lower().count(MASK) for line in lines)


def mask(text: str, *, is_id: bool = False) -> str:
    """`text` with each secret replaced by MASK. Masking it again changes nothing. An id may well look random."""
    for _ in range(_MAX_PASSES):
        before, lowered = text, text.lower()
        for hints, rule in _RULES:
            if any(hint in lowered for hint in hints):
                text = rule(text)
        text = text if is_id else mask_random_words(text)
        # A mask can make a boundary at which another secret starts.
        if text == before:
            break
    return text


# Secrets known by their surroundings. Each pattern's group `value` is the part to mask.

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
_WEBHOOK = (
    r"(?:hooks\.slack\.com/(?:services|workflows|triggers)|discord(?:app)?\.com/api/webhooks|/IncomingWebhook"
    r"|hooks\.zapier\.com/hooks/catch|://[\w.:-]{1,100}+/(?:api/)?(?:web)?hooks?(?=/(?=[\w-]{0,40}[0-9])[\w-]{20}))"
    r"/(?P<value>[\w/-]{12,}+)"
)
_TOKEN_AS_USER = r"""\s(?:-u ?|--user[ =])["']?(?P<value>[\w-]{16,}+)(?=:["']?\s)"""
# host:port:database:user:password. A compiler's `file:line:column:` has a number in the third place.
_PGPASS = (
    r"""(?m)(?:^[+-]?|(?<=[\s"']))(?:\*|[\w./-]{1,200}+(?<!\.(?:js|ts|py|go|rs|rb))(?<!\.[ch]))"""
    r""":(?:\*|[0-9]{4,5}):(?:\*|[A-Za-z_][\w-]{0,62}+)"""
    r""":(?:\*|[A-Za-z_][\w.@-]{0,62}+):(?P<value>[^\s"']++)(?=["']|\r?$| >)"""
)
_NETRC = (
    r"(?m)(?:\bmachine [\w-]{1,63}+\.\S{1,200}+|(?:\bmachine \S{1,200}+|\bdefault|^[+-]?)[ \t]{0,40}+login \S{1,200}+)"
    r"""(?: port \w{1,9}+)?\s[\s+-]{0,40}+password[ \t]{1,8}+"?(?P<value>(?<=")[^"\n]++|\S++)"""
)
# A line of two words. The second must not be one that a program says of a password.
_LONE_PASSWORD = (
    r"(?m)^[+-]?[ \t]{0,40}+(?:password|AUTH)[ \t]{1,8}+(?![=:(\[\"']|(?:[a-z]+(?:ed|ing|ion|ments?|ure|ly)|(?:in)?"
    r"(?:correct|valid)|mismatch|policy|prompt|manager|strength|length|fields|change|update|recovery|expires|hashes"
    r"|string|varchar\S*|bytes,?)\r?$)(?P<value>\S{6,200}+)(?=\r?$)"
)
_SQL_PASSWORD = (
    r"""(?:(?i:identified (?:with \w{1,40}+ )?by|(?:with|encrypted|login|superuser) password)"""
    r"""|PASSWORD(?: FOR \S{1,200}+ =)?) ["']"""
    r"""(?P<value>(?<=')[^'\n]++|(?<=[Yy] ")[^"\n]++)"""
)
# A call whose last argument is a password.
_LOGIN_CALL = (
    r"""(?:(?:\bauth=|(?i:basic_?auth|digest_?auth|\.login|\.auth|getConnection))\((?:[^(),\n]{1,200}+, ?){1,2}"""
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
    r"(?<![A-Za-z0-9](?<!\\[nrt])(?<!%[0-9A-F]{2}))(?=[\w./~:+=-]{15})(?P<value>"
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
            r"(?<!/)(?:(?:pul|key(?=-\w{32}\b)|xkeysib|pat-[a-z]{2}[0-9])-|SK)(?:[0-9a-f]{32,}+|"
            r"[0-9a-f]{8}-[0-9a-f-]{27})(?:-\w{16})?(?![\w/-]|\.\w)",
            r"(?:do[opr]_v1|shp(?:ca|pa)|sq[upa]|bkua|sgp|(?<!\\)[a-z]{2,8}_(?:live|test|api|key|pat))_[0-9a-f]{32,}+",
            r"[0-9a-f]{32}-us[0-9]{1,2}\b|pat[A-Za-z0-9]{14}\.[0-9a-f]{64}|1//0[\w-]{40,}+|NRAK-[A-Z0-9]{27}",
            r"[\w.~-]{3}[78]Q~[\w.~-]{30,}+|(?:sha256~|sq0(?:atp|csp)-)[\w-]{22,}+|[sb]\.(?=\w{0,23}[0-9])[A-Za-z0-9]{24}\b",
            r"(?:bot)?[0-9]{8,10}:AA[\w-]{30,}+",
            r"(?<![\w-][_-])eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*+",
        )
    )
    + ")",
    re.ASCII,
)


def _masking(pattern: str | re.Pattern[str]) -> Callable[[str], str]:
    compiled = re.compile(pattern)
    return lambda text: compiled.sub(without_value, text)


def _mask_named_fields(text: str) -> str:
    def replace(found: re.Match[str]) -> str:
        kind = kind_of(found["name"])
        return without_value(found) if kind and may_hold(found, kind, found["value"]) else found[0]

    return _NAMED_FIELD.sub(replace, text)


def _mask_spoken(text: str) -> str:
    def replace(found: re.Match[str]) -> str:
        value = found["value"]
        is_password = found["noun"].lower().startswith("p")
        is_word = re.fullmatch(r"[A-Za-z][a-z]*(?:[-_.][a-z]+)*(?:\(.*)?|[A-Z_]+|None|[0-9]{1,3}", value)
        is_odd = not is_word and (is_password or looks_random(value)) and not PATH.fullmatch(value)
        is_told = found["quote"] or (" is " in found[0] and _LAST_NOUN.match(text, found.start("value")))
        return without_value(found) if is_odd or (is_password and is_told) else found[0]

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
        is_jumble = is_mixed and len(value) <= 2.25 * len(JUMBLE_PARTS.findall(value))
        before = text[max(0, found.start() - _TELLING_CHARS) : found.start()].rpartition("\n")[2]
        return MASK if is_jumble and _TELLING.search(before) else value

    return _JUMBLE.sub(replace, text)


_ALWAYS = ("",)
# A rule runs only on text that holds one of its hints, which keeps ordinary lines cheap.
_RULES: tuple[tuple[tuple[str, ...], Callable[[str], str]], ...] = (
    (("private key",), mask_private_keys),
    (_ALWAYS, _masking(_SHAPES)),
    (("authorization",), _masking(_AUTHORIZATION)),
    (("bearer",), _masking(_BEARER)),
    (("cookie",), _masking(_COOKIE)),
    (("://",), _masking(_URL_PASSWORD)),
    (("://",), _masking(_URL_TOKEN)),
    (("://",), _masking(_URL_PASSWORD_OF_ADDRESS)),
    (("@tcp(", "@unix(", ":thin:", "sqlplus"), _masking(_DSN_PASSWORD)),
    (("?", "&"), _masking(_URL_PARAMETER)),
    (("hook",), _masking(_WEBHOOK)),
    (("identified ", "password '", "password for "), _masking(_SQL_PASSWORD)),
    (("auth(", "auth=(", ".login(", "getconnection(", "password("), _masking(_LOGIN_CALL)),
    (("curl",), _masking(_TOKEN_AS_USER)),
    ((" ",), mask_arguments),
    ((":",), _masking(_PGPASS)),
    (("password",), _masking(_NETRC)),
    (("password", "auth "), _masking(_LONE_PASSWORD)),
    (("sudo -s", "-stdin", "--with-token", "chpasswd"), _masking(_PIPED_PASSWORD)),
    (("pass", "pw", "secret", "token", "key", "credential", "auth", "_pat", "psk"), mask_assignments),
    (("value:", "value=", 'value"', "value'", "</"), _mask_named_fields),
    (("pass", "pw", "secret", "token", "key"), _mask_spoken),
    (("password ", "passphrase ", "secret ", "token ", "key ", "key: "), _masking(_ADJACENT)),
    (("password", "secret", "token", "key", "cred"), _masking(_QUALIFIED)),
    (("pass", "secret", "token", "key", "auth", "login", "pw"), _mask_jumbles),
)
