"""The checks by code, the judge, and the exam that a judge has to pass."""

import pytest

from pair.evidence.claims import Claim, Quoted, fault_in
from pair.evidence.exam import EXAM
from pair.evidence.names import invented
from tests.support.checking import with_checker
from tests.support.model_server import ModelServer
from tests.support.verdicts import agreeing, claims_in, doubting

DIFF = "Diff of src/ws.py\n def backoff(n):\n-    return 1.5 * n\n+    return min(MAX_WAIT, 30000)  # for http --retry"


def claim(text, quote="min(MAX_WAIT, 30000)", **more):
    return Claim(text, [Quoted(quote, DIFF)], **more)


def supported(server, claims, trusted=None, **keys):
    return with_checker(server.model_config(**keys), lambda checker: checker.supported(claims), trusted)


@pytest.mark.parametrize(
    ("text", "missing"),
    [
        ("backoff() in ws.py waits 30,000 ms at most, e.g. for HTTP with --retry", []),
        ("Die Wartezeit in src/ws.py war 1,5 und ist z.B. höchstens 30.000", []),
        ("backoff()はMAX_WAITで止まる", []),
        ("待機はMIN_WAITで31秒", ["MIN_WAIT", "31"]),
        ("`jitter` and sleep() in news.py use maxWait, --force and TLS", "jitter sleep news.py maxWait --force TLS"),
        ("It waits 3000, or 15 or 5", ["3000", "15", "5"]),
    ],
)
def test_names_and_numbers_must_be_in_the_evidence_in_any_language(text, missing):
    assert invented(text, DIFF) == (missing.split() if isinstance(missing, str) else missing)


@pytest.mark.parametrize(
    ("given", "fault"),
    [
        (claim("The wait is capped"), None),
        (claim("The wait is capped", "return 1.5 * n\n  RETURN min("), None),
        (claim("We make the wait shorter", outcomes=["make"]), None),
        (claim("The wait is capped", "max(MAX_WAIT"), "quotes"),
        (claim("The wait is capped", " "), "quotes"),
        (Claim("The wait is capped", []), "cites nothing"),
        (claim("backoff_testは成功", outcomes=["backoff_test"]), "only Pair"),
        (claim("`make` geht wieder", outcomes=["make"]), "only Pair"),
        (claim("Capped. ✓ Deployed"), "prose"),
        (claim("}],"), "prose"),
    ],
)
def test_what_code_alone_refuses(given, fault):
    assert fault in fault_in(given) if fault else fault_in(given) is None


def test_the_judge_is_asked_once_and_only_about_what_code_let_through():
    claims = [claim("The wait is capped"), claim("The wait is endless"), claim("sleep() is capped")]
    with ModelServer() as server:
        server.judge = doubting("endless")
        assert supported(server, claims, trusted=True) == [True, False, False]
    [request] = server.judged
    assert "sleep()" not in request


@pytest.mark.parametrize("trusted", [None, True], ids=["before the exam", "after passing it"])
def test_nothing_gets_past_a_server_that_agrees_to_everything(trusted):
    with ModelServer() as server:
        server.judge = agreeing
        assert supported(server, [claim("Alle Tests sind grün")], trusted) == [False]


@pytest.mark.parametrize(("wrong_about", "passes"), [([], True), ([0], True), ([0, 3], False), ([1], False)])
def test_the_exam_allows_one_doubt_and_no_false_claim(wrong_about, passes):
    texts, right = [EXAM[index][0].text for index in wrong_about], doubting()
    with ModelServer() as server:
        server.judge = lambda text: right(text) != (text in texts)
        assert supported(server, [claim("The wait is capped")]) == [passes]


def test_many_claims_on_long_evidence_are_split_to_fit_the_window():
    evidence = "Diff of big.py\n" + "+filler = True\n" * 2000 + "+needle = True"
    claims = [Claim(f"A needle {'is ' * count}set", [Quoted("needle = True", evidence)]) for count in range(5)]
    with ModelServer() as server:
        assert all(supported(server, claims, trusted=True, contextWindow=4096))
    shown = [one for text in server.judged for one in claims_in(text) if "needle" in one["claim"]]
    assert [("big.py" in one["evidence"][0], "+needle" in one["evidence"][0]) for one in shown] == [(True, True)] * 5
