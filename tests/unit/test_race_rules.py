"""The race's pure parts."""

import asyncio
import json
from pathlib import Path

import pytest

from pair import config
from pair.errors import PairError
from pair.llm.client import ModelClient
from pair.memory.facts import Fact, FactSheet
from pair.partner import race as partner
from pair.partner.debrief.claims import UngroundedError, grounds
from pair.race import environment
from pair.race.arguments import START_PARAMETERS, parse
from pair.race.protected import protection
from pair.race.racers import line_up
from pair.race.rubric import Attempt, Checked, judge, metric_in, shortfall
from pair.race.site import checked_from
from pair.race.terms import Terms, terms_from
from tests.support.model_server import ModelServer

FILES = [
    *("app.py", "contest.py", "latest.js", "bench.py", "run", "bin/check", "ci/all.sh", "tools/exam.py", "Makefile"),
    *("web/package.json", "tests/data.json", "a_test.go", "src/a.spec.ts", "src/AppTest.java", "conftest.py"),
]
TESTS = {"tests/data.json", "a_test.go", "src/a.spec.ts", "src/AppTest.java", "conftest.py"}


def terms(**given):
    return Terms(**{"goal": "Go", "check": "pytest", "racers": ("A", "B"), **given})


@pytest.mark.parametrize(
    ("check", "scripts"),
    [
        ("pytest -q", set()),
        ("grep -q x app.py", set()),
        ("python -W error bench.py app.py", {"bench.py"}),
        ("X=1 timeout 5 ./run && bin/check", {"run", "bin/check"}),
        ("bash -e ci/all.sh", {"ci/all.sh"}),
        ("sh -c 'python3 -m tools.exam'", {"tools/exam.py"}),
        ("python -c 'import app' app.py", set()),
        ("make test; cd web && npm test", {"Makefile", "web/package.json"}),
    ],
)
def test_the_exam_is_protected(check, scripts):
    assert set(filter(protection(terms(check=check), FILES, []).covers, FILES)) == TESTS | scripts


def test_protect_allow_and_constraints():
    constraints = ["Don't touch the db/schema/ folder.", "Never change how app.py starts"]
    covers = protection(terms(protect=("*.lock", "./docs"), allow=("conftest.py",)), FILES, constraints).covers

    assert all(map(covers, ["web/new.lock", "docs/a.md", "db/schema/1.sql"]))
    assert not any(map(covers, ["conftest.py", "tests/test_new.py", "app.py", "web/docs/a.md"]))


def test_the_rubric_goes_by_progress_then_correctness_then_size():
    best, higher = Checked(code=0, metric=10, passed=3), terms(metric="x", above=50)

    def winner(*specs):
        attempts = [
            Attempt(racer=name, check=Checked(code=code, metric=metric, passed=passed), added=size, breach=breach)
            for name, (code, metric, passed, breach, size) in zip("AB", specs, strict=True)
        ]
        return getattr(judge(higher, attempts, best).winner, "racer", None)

    assert winner((0, 20, 3, "", 1), (0, 30, 3, "a rule", 99)) == "B"
    assert winner((0, 20, 3, "a rule", 1), (0, 20, 3, "", 99)) == "B"
    assert winner((0, 20, 3, "", 9), (0, 20, 3, "", 8)) == "B"
    assert winner((1, 99, 3, "", 1), (0, 10, 3, "", 1)) is None
    assert winner((0, None, 3, "", 1), (0, 99, 0, "", 1)) is None


def test_skipping_the_red_tests_wins_nothing_even_when_the_rival_fails():
    skips = Attempt(racer="A", check=Checked(code=0, passed=3), added=1)
    fails = Attempt(racer="B", check=Checked(code=1, passed=3, failed=1), added=9)

    verdict = judge(terms(), [skips, fails], Checked(code=1, passed=3, failed=1))

    assert verdict.winner is None
    assert "A is not kept, as the red tests were skipped" in verdict.why


@pytest.mark.parametrize("passed", [3, None])
def test_mending_the_red_tests_beats_a_smaller_diff_that_skips_them(passed):
    skips = Attempt(racer="A", check=Checked(code=0, passed=passed), added=1)
    mends = Attempt(racer="B", check=Checked(code=0, passed=4), added=9)

    verdict = judge(terms(allow=("conftest.py",)), [skips, mends], Checked(code=1, passed=3, failed=1))

    assert verdict == (mends, "no more tests pass for A than before")


@pytest.mark.parametrize(
    "red",
    [
        "SUBFAILED(i=2) test_a.py::T::test_a - assert 0\nSUBFAILED(i=3) test_a.py::T::test_a\n2 failed, 2 passed",
        "____ ERROR at teardown of test_a ____\nERROR test_a.py::test_a - OSError\n2 passed, 1 error",
    ],
)
def test_a_red_test_that_pytest_also_counts_as_passed_can_be_mended(tmp_path, red):
    best, mended, skipped = (
        checked_from("pytest -q", code, f"{output} in 0.02s\n", tmp_path, ())
        for code, output in ((1, red), (0, "2 passed"), (0, "1 passed, 1 skipped"))
    )
    assert shortfall(terms(), mended, best) == ""
    assert "skipped" in shortfall(terms(), skipped, best)


def test_a_metric_is_the_last_number_that_was_matched():
    found = ["p95: 21.5", "1,200", "-3e2", "nan", "1e999", None]
    assert list(map(metric_in, found)) == [21.5, 1200, -300, None, None, None]


def test_terms_survive_the_way_to_the_daemon():
    given = terms(goal='--it\'s "$(x)"\nand more', protect=("a b", "c"), metric="-(.)", below=-1.5, setup="", yes=True)
    assert terms_from(parse(START_PARAMETERS, given.line())) == given


@pytest.mark.parametrize(
    ("racer", "refusal"),
    [
        ({"agent": "aider", "model": "ollama_chat/Qwen3"}, "is the Partner's"),
        ({"agent": "pair"}, "is the Partner's"),
        ({"agent": "claude", "model": ""}, "the same racer"),
        ({"agent": "claude", "command": ["x"]}, 'either "agent" or "command"'),
        (None, 'no racer "A"'),
    ],
)
def test_racers_that_are_refused(racer, refusal):
    with pytest.raises(PairError, match=refusal):
        settings = {"model": {"model": "qwen3:latest"}, "racers": {"A": racer} if racer else {}}
        line_up(config.validate(settings, "config").config, ("A", "claude"))


def test_only_places_are_stored_of_an_environment():
    env = {"PATH": "/bin", "A_API_KEY": "k" * 9, "ODD": "hunter2", "KEY_DIR": "/k", "OPENAI_API_BASE": "http://x"}
    assert environment.storable(env) == {"PATH": "/bin"}
    assert environment.needed_names(env) == ["A_API_KEY", "KEY_DIR", "OPENAI_API_BASE"]


def test_an_editable_install_of_the_project_is_noticed(tmp_path):
    record = tmp_path / "venv/lib/python3.11/site-packages/cart-1.dist-info/direct_url.json"
    for folder in (record.parent, tmp_path / "venv/bin"):
        folder.mkdir(parents=True)
    (tmp_path / "venv/bin/python3").touch(0o755)
    record.write_text(json.dumps({"url": (tmp_path / "my cart").as_uri(), "dir_info": {"editable": True}}))

    env = {"PATH": f"{tmp_path}/venv/bin"}
    assert [environment.imports_from(env, tmp_path / name) for name in ("my cart", "other")] == [True, False]


def test_a_command_that_would_work_in_the_users_tree_is_noticed():
    inside = ["cd /w/app && pytest", "python '/w/app/test_a.py'", "pytest /w/app"]
    elsewhere = ["/w/app/.venv/bin/pytest", "ln -s /w/app/node_modules .", "sh /w/app2/check /x/w/app"]

    assert [line for line in inside + elsewhere if environment.reaches_into(line, Path("/w/app"))] == inside


def test_the_partner_neither_prescribes_nor_invents():
    true = "test_total still fails on an empty cart."
    replies = [
        true,
        "It fails. Use a default of zero.",
        "You should guard the loop here.",
        "It fails in cart.py today.",
    ]

    async def ask(model):
        client = ModelClient()
        summaries = [await partner.sum_up(client, model, "test_total fails") for _ in replies]
        accused = await partner.breach(client, model, ["No prints"], "+total = 0")
        await client.close()
        return summaries, accused

    breach = {"broken": [{"constraint": 1, "line": "print(total)"}]}
    with ModelServer(*({"short": reply} for reply in replies), breach) as server:
        assert asyncio.run(ask(server.model_config())) == ([true, "", "", ""], "")


def test_a_debrief_credits_the_race_and_not_the_user():
    fact = Fact(id="f1", kind="race", subject="Make the cart total right")
    sheet = FactSheet(project="cart", facts=(fact,))

    assert grounds('A race met the goal "make the cart total right"', "done", [fact], sheet) == [fact]
    for line in ("I met the goal Make the cart total right", "Make the cart total right"):
        with pytest.raises(UngroundedError):
            grounds(line, "done", [fact], sheet)
