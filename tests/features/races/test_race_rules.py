"""The race's pure parts."""

from pathlib import Path

import pytest

from pair import config
from pair.errors import PairError
from pair.features.races import environment
from pair.features.races.arguments import terms_in
from pair.features.races.protected import protection
from pair.features.races.racers import Racer, line_up
from pair.features.races.site import checked_from
from pair.models.race_rubric import Attempt, Checked, judge, metric_in, shortfall
from pair.models.race_terms import Terms
from pair.workspace.borrowed_packages import imports_first
from pair.workspace.command_paths import paths_into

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
    assert terms_in(given.line()) == given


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


@pytest.mark.parametrize("hook", ["{top}/src", "MAPPING = {{'cart': '{top}/src/cart'}}"])
def test_an_editable_install_is_imported_from_the_worktree(hook, tmp_path):
    site, top = tmp_path / "conda/lib/python3.11/site-packages", tmp_path / "my cart"
    for folder in (site, tmp_path / "conda/bin"):
        folder.mkdir(parents=True)
    (tmp_path / "conda/bin/python3").touch(0o755)
    (site / "__editable__cart.py").write_text(hook.format(top=top))
    env = {"PATH": f"{tmp_path}/conda/bin"}

    assert imports_first(top, Path("/copy"), env) == {"PYTHONPATH": "/copy/src"}
    assert imports_first(tmp_path / "other", Path("/copy"), env) == {}


def test_every_spelling_of_a_path_into_the_users_tree_is_noticed(tmp_path):
    top, copy = tmp_path / "my shop", tmp_path / "data/copy"
    for folder in (top, copy):
        folder.mkdir(parents=True)
    for link in (tmp_path / "link", copy / "back", Path.home() / "shop"):
        link.symlink_to(top)
    inside = [
        *(r"pytest @/my\ shop/t.py::test", "pytest '@/my shop'", 'pytest @/"my shop"/t.py', "cd @/link&&make"),
        *("pytest @/my*", "pytest --rootdir=@//link/.", "cc -I@/link", "sh -c 'pytest \"@/my shop\"'"),
        *("PYTHONPATH=a:@/link t", "t >@/link/out", "pytest $SHOP/t.py", "pytest ~/shop", "pytest back/t.py"),
        *("pytest ../../link", "pytest $'@/my shop'", "cd .. && pytest ../link", "t `cat @/link/x`"),
    ]
    elsewhere = ["pytest t.py", "sh '@/my shop2/check' /x@/link", 'pytest $PWD -k "it\'s"', "echo 'open"]

    def reaches(line):
        return paths_into(top, line.replace("@", str(tmp_path)), copy, {"SHOP": str(top), "PWD": str(top)})

    assert list(filter(reaches, inside + elsewhere)) == inside


def test_claude_may_run_each_command_of_the_check_and_the_guard():
    racer = Racer("A", config.RacerConfig(agent="claude"))
    terms = Terms(goal="g", check="cd web && npm test", guard="make lint", racers=("A", "B"))

    assert racer.argv(Path(), Path(), terms)[2:7] == [
        *("--allowedTools", "Bash(cd web && npm test)", "Bash(cd web)", "Bash(npm test)", "Bash(make lint)")
    ]
