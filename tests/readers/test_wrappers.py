"""Any tool's output reads the same under any wrapper's labels, and with another task's lines mixed in."""

import json
from itertools import chain, zip_longest

import pytest

from pair.readers.read import read_run
from pair.readers.wrappers import unwrapped
from tests.readers.test_recordings import RUNS, named, read

LABELS = {
    "turbo": "@shop/{}:test: ",
    "turbo in colour": "\x1b[35m@shop/{}:test:unit: \x1b[0m",
    "moon": "{}:test | ",
    "pnpm": "packages/{} test: ",
    "bun": "@shop/{} test: ",
    "compose": "{}-1  | ",
    "foreman": "10:02:03 {}.1 | ",
    "concurrently": "[{}] ",
    "yarn": "➤ YN0000: [@shop/{}]: ",
    "lerna": "@shop/{}: ",
}
TOOLS = [
    "cart-01",
    "slugs-01",
    "money-01",
    "money-03",
    "duration-02",
    "limiter-02",
    "stats-01",
    "greeter-01",
    "loom-01",
]


def make_package(root, name, run):
    folder = root / "packages" / name
    for file in run["files"]:
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        (folder / file).touch()
    (folder / "package.json").write_text(json.dumps({"name": f"@shop/{name}"}))
    return run["output"].replace(run["cwd"], str(folder)).rstrip("\n").split("\n")


def wrapped(label, outputs):
    tasks = [[label.format(name) + line for line in lines] for name, lines in outputs.items()]
    return "\n".join(["Running 2 tasks", *filter(None, chain(*zip_longest(*tasks))), "Tasks: 1 failed, 2 total"])


@pytest.mark.parametrize("tool", TOOLS)
def test_a_tool_reads_the_same_under_every_label(tool, tmp_path):
    alone, root = read(named(tool), tmp_path), tmp_path / "shop"
    outputs = {"cart": make_package(root, "cart", RUNS[named(tool)]), "docs": ["building", "a page", "done"]}
    for wrapper, label in LABELS.items():
        got = read_run("npm test", 1, wrapped(label, outputs), root, root)
        assert (got.kind, got.passed, got.failed, got.failing) == (
            alone.kind,
            alone.passed,
            alone.failed,
            alone.failing,
        ), wrapper
        assert set(map(str, got.places)) == {f"packages/cart/{place}" for place in alone.places}, wrapper


@pytest.mark.parametrize("wrapper", LABELS)
def test_namesakes_in_two_packages_are_two_failures_each_in_its_own_package(wrapper, tmp_path):
    run = RUNS[named("slugs-01")]
    outputs = {name: make_package(tmp_path, name, run) for name in ("web", "api")}
    got = read_run("npm test", 1, wrapped(LABELS[wrapper], outputs), tmp_path, tmp_path)
    assert got.failed == len(got.failing) == 2 * run["expect"]["failed"]
    assert {failure.place.file.split("/")[1] for failure in got.failures} == {"web", "api"}


def test_the_box_that_pnpm_draws_in_a_terminal_is_taken_off(tmp_path):
    lines = make_package(tmp_path, "web", RUNS[named("slugs-03")] | {"output": RUNS[named("slugs-02")]["output"]})
    output = "\n".join(["packages/web test$ jest", *(f"│ {line}" for line in lines), "└─ Failed in 1s at /x"])
    assert read_run("pnpm -r test", 1, output, tmp_path, tmp_path).failing == read(named("slugs-02"), tmp_path).failing


def test_a_runners_own_words_are_no_labels(tmp_path):
    results = "test result: ok. 2 passed; 0 failed; 0 ignored; 0 measured; 0 filtered out; finished in 0.00s\n" * 4
    assert read_run("cargo test | grep result", 0, results, tmp_path, tmp_path).passed == 8
    redrawn = "Tests:       0 total\nSnapshots:   0 total\nTime:        0 s\n\x1b[3A" * 50
    assert unwrapped(redrawn) == [("", "Tests:       0 total\nSnapshots:   0 total\nTime:        0 s")]


def test_a_path_inside_a_container_is_found_in_the_project(tmp_path):
    (tmp_path / "main.py").touch()
    lines = ["Traceback (most recent call last):", '  File "/app/main.py", line 3, in <module>', "KeyError: 'port'"]
    output = "\n".join(f"web-1  | {line}" for line in lines)
    assert str(read_run("docker compose up", 1, output, tmp_path, tmp_path).crash.place) == "main.py:3"
    assert read_run("./start", 1, output, tmp_path, tmp_path).crash.place is None


def crash_of(folder, output, exit_code=1):
    for file in ("a.py", "a.js", "a.c", "a.go"):
        (folder / file).touch()
    crash = read_run("./a", exit_code, output, folder, folder).crash
    return crash and (crash.what, crash.place and str(crash.place), crash.depth)


def chained(link, last_line):
    return (
        'Traceback (most recent call last):\n  File "a.py", line 2, in f\n    load()\n'
        '  File "/usr/lib/python3/os.py", line 9, in load\n    raise KeyError(key)\nKeyError: 1\n\n'
        f'{link}\n\nTraceback (most recent call last):\n  File "a.py", line 4, in f\n    {last_line}\nOSError: no'
    )


def test_a_crash_is_told_from_its_root_cause(tmp_path):
    cause = "The above exception was the direct cause of the following exception:"
    handling = "During handling of the above exception, another exception occurred:"
    wrapped_cause = ("KeyError: 1, which led to OSError: no", "a.py:2", 1)
    assert crash_of(tmp_path, chained(cause, "raise OSError('no') from error")) == wrapped_cause
    assert crash_of(tmp_path, chained(handling, "raise OSError('no')")) == wrapped_cause
    assert crash_of(tmp_path, chained(handling, "log.write(key)")) == ("OSError: no", "a.py:4", 0)
    node = "Error: outer\n    at f (a.js:9:1) {\n  [cause]: TypeError: inner\n      at g (a.js:3:1)\n}\n\nNode.js v20"
    assert crash_of(tmp_path, node) == ("TypeError: inner, which led to Error: outer", "a.js:3", 0)


def test_a_signal_or_a_memory_checker_is_a_crash_and_a_plain_failure_is_none(tmp_path):
    assert crash_of(tmp_path, "", -11) == crash_of(tmp_path, "starting", 139) == ("Segmentation fault", None, 0)
    valgrind = "==7== Invalid read of size 4\n==7==    at 0x48: strlen (vg.c:5)\n==7==    by 0x10: main (a.c:12)"
    assert crash_of(tmp_path, valgrind, 0) == ("Invalid read of size 4", "a.c:12", 1)
    assert crash_of(tmp_path, "no such user") is None
    assert [read(named(name), tmp_path).crash for name in ("cart-01", "stats-01", "retry-01")] == [None] * 3
    assert read(named("limiter-03"), tmp_path).crash.what.startswith("panic: ")
