"""The programs that take a secret as an argument with no telling name, and where among their arguments it stands."""

import re
from collections.abc import Callable
from functools import partial

from pair.privacy.secret_clues import without_value

_VALUE = r"""["']?(?P<value>(?<=")[^"\n]++|(?<=')[^'\n]++|(?![|&;<>])[^\s"']++)"""
_REST_OF_COMMAND = r"""(?:\\\r?\n|"[^"\n]*+"|'[^'\n]*+'|(?! (?:&&|\|\|?) )[^\n])*+"""
_WORD = r"""(?:"[^"\n]{0,200}+"|'[^'\n]{0,200}+'|[^\s"'-]\S{0,200}+) """
_FLAGS = r"(?:-\S{1,40}+ ){0,4}+"
_USER = r"""["']?[^\s:%,"']{0,100}+"""


def _after(words: int) -> str:
    """What precedes the plain argument that comes after so many others."""
    return rf"^ {_FLAGS}(?:{_WORD}){{{words}}}(?![-/]|\w+=)"


# The program, and what stands directly before its secret.
_PLACES = {
    "curl": rf"""\s(?:-[a-zA-Z]{{0,6}}[uU] ?|--(?:proxy-)?user[ =]){_USER}:|\s-b ["']?[\w.-]{{1,80}}=""",
    "https?": rf"\s(?:-a |--auth[ =]){_USER}:",
    "lftp": rf"\s-u {_USER},",
    "smb(?:client|get|cacls|tree)|rpcclient|net (?:ads|rpc)|samba-tool": rf"\s(?:-U ?|--user(?:name)?[ =]){_USER}%",
    "mysql[a-z]{0,10}|mariadb(?:-[a-z]{1,10})?|7z[az]?|(?:un)?rar": r"\s-h?p",
    "mysqladmin|nmcli": r"\s(?:password|[\w-]{1,30}\.psk) ",
    "sshpass(?= -p)|(?:docker|podman|buildah|nerdctl|oras|az|oc|cf|registry|skopeo) login|cqlsh|cypher-shell"
    "|twine upload|mongo(?:sh|dump|restore|export|import)?|useradd|usermod|rdesktop|rabbitmqadmin"
    "|security (?:unlock|create)-keychain": r"\s-p (?![0-9]+:[0-9])",
    "(?:redis|valkey|keydb)-(?:cli|benchmark)": r"\s(?:-a|(?i:auth)) ",
    "openssl": r"\s-pass(?:in|out|word)? [\"']?pass:",
    r"openssl (?:enc|aes[\w-]{0,12})|nuget push": r"\s-(?:[kK]|ApiKey) ",
    "ldap[a-z]{3,8}|security add-(?:generic|internet)-password": r"\s-w ",
    "sqlcmd|bcp|[it]sql|zip|unzip|mosquitto_[ps]ub|ipmitool": r"\s-P ",
    "ssh-keygen": r"\s-[NP] ",
    "plink|pscp|psftp|putty": r"\s-pw ",
    "snmp[a-z]{3,8}": r"\s-[AX] ",
    "[xw]freerdp3?|signtool": r"\s/p[: ]",
    "gh secret set": r"\s(?:-b ?|--body[ =])",
    "kinit|sudo -S": r"<<< ?",
    "htpasswd|mosquitto_passwd": rf"\s-(?=[a-zA-Z]{{0,4}}b)[^\Wn]{{1,5}} (?:{_WORD}){{2}}",
    "rabbitmqctl": rf"\s(?:add_user|change_password|authenticate_user) {_WORD}",
    "(?:vault|bao|cargo) login|(?:vault|bao) operator unseal|snyk auth|nuget set[aA]pi[kK]ey": _after(0)
    + r"(?![a-z]{1,8}\b(?![\w.-]))",
    "openssl passwd|add-authtoken|ngrok authtoken|set-initial-password|reset-admin-password": _after(0),
    "wpa_passphrase|net user|cf auth": _after(1),
    "mc alias set": _after(3),
}
_ANY_COMMAND = re.compile(rf"\b(?:{'|'.join(_PLACES)})[ \t]")


def _masking(programs: str, before: str) -> Callable[[str], str]:
    secret = re.compile(f"(?:{before}){_VALUE}")
    command = re.compile(rf"\b(?<!--name )({programs})(?=[ \t])({_REST_OF_COMMAND})")
    return partial(command.sub, lambda found: found[1] + secret.sub(without_value, found[2]))


_MASKINGS = [_masking(programs, before) for programs, before in _PLACES.items()]


def mask_arguments(text: str) -> str:
    for masking in _MASKINGS if _ANY_COMMAND.search(text) else ():
        text = masking(text)
    return text
