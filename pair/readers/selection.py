"""Which tests a step asks for, told apart from how it asks to have them shown."""

import posixpath
import re
from typing import NamedTuple

from pair.readers.command import Step


class Selection(NamedTuple):
    """The tests that a step asks for: `targets` from the root, narrowed by filters. `rest` is not understood."""

    runner: str
    folder: str
    targets: frozenset[str]
    filters: frozenset[tuple[str, tuple[str, ...]]]
    rest: tuple[str, ...]


class _Options(NamedTuple):
    """A runner's options, by role. A name that ends in `=` takes a value, and `a|b` are spellings of one option."""

    display: str = ""
    filters: str = ""
    other: str = ""
    # What a bare word is: a "path", a dotted "module", a Go "package", a "filter", or "unknown".
    words: str = "path"


_DISPLAY = "--verbose --quiet --silent --color --colors --no-color --no-colors"
_JAVASCRIPT = _Options(
    "--reporter|-R= --reporters= --bail|-b --runInBand|-i --maxWorkers= --coverage --no-coverage --ci --run --no-cache "
    "--watchAll|--watch --json --noStackTrace --full-trace --exit --forceExit --detectOpenHandles --parallel --tap -s "
    "--test-reporter= --test-concurrency= --expand --outputFile= --fail-fast",
    "-t|--testNamePattern= -g|--grep= -f|--fgrep= --testPathPattern|--testPathPatterns= --testPathIgnorePatterns= "
    "-o|--onlyChanged --onlyFailures --changed --shard= --project= --selectProjects= --exclude= --ignore= "
    "--test-name-pattern= --test-skip-pattern= --test-only --match= --filter=",
    "--config|-c= --require|-r= --import= --timeout= --workspace|-w= --prefix=",
)
_RUNNERS = {
    "pytest": _Options(
        "-q -v -x -s -l -r= --exitfirst --maxfail= --tb= --capture= --showlocals --no-header --no-summary --color= "
        "--durations= --disable-warnings --full-trace --pdb -n|--numprocesses= --dist= --ff|--failed-first --nf "
        "--cov --cov-report= --cov-branch --no-cov --junitxml|--junit-xml= --log-level= --log-cli-level= "
        "--show-capture= --cache-clear --basetemp= --timeout=",
        "-k= -m= --lf|--last-failed --sw|--stepwise --deselect= --ignore= --ignore-glob= --testmon --picked",
        "-c= -p= -o= -W= --rootdir=",
    ),
    "unittest": _Options("-v -q -f -b -c --failfast --buffer --locals --durations=", "-k= -p=", "-s= -t=", "module"),
    "go test": _Options(
        "-v -json -count= -failfast -cover -coverprofile= -covermode= -timeout= -p= -parallel= -fullpath -benchmem",
        "-run= -skip= -short",
        "-tags= -bench= -benchtime= -list= -C=",
        "package",
    ),
    "cargo test": _Options(
        "-q -v --nocapture|--no-capture --show-output --no-fail-fast --test-threads= --color= -j|--jobs= --format= "
        "--message-format= --offline --locked",
        "-p|--package= --lib --bins --bin= --test= --tests --doc --skip= --exact --exclude=",
        "--features|-F= --manifest-path= --target= --profile=",
        "filter",
    ),
    "ctest": _Options(
        "-V -VV -Q --output-on-failure --progress -j|--parallel= --stop-on-failure --output-junit= --timeout=",
        "-R|--tests-regex= -E|--exclude-regex= -L= -LE= -I= --rerun-failed",
        "--test-dir= -C= --preset=",
        "unknown",
    ),
    "rspec": _Options(
        "-f|--format= -b|--backtrace --fail-fast --seed= --order= --force-color -p|--profile",
        "-e|--example= -E= -t|--tag= --only-failures -n|--next-failure -P|--pattern= --exclude-pattern=",
        "-I= -r|--require=",
    ),
    "busted": _Options("-v -o|--output= --no-keep-going", "--filter= --filter-out= -t|--tags= --exclude-tags=", "-r="),
    "ruby": _Options("-v -s|--seed= -p|--pride", "-n|--name= -e|--exclude=", "-I= -r=", "unknown"),
    "phpunit": _Options("--testdox --stop-on-failure", "--filter= --group= --exclude-group= --testsuite=", "-c="),
    "mix test": _Options("--trace --seed= --max-failures=", "--only= --exclude= --failed --stale"),
    "bats": _Options("-t|--tap -p|--pretty -F|--formatter= -T|--timing", "-f|--filter= --filter-tags="),
    "prove": _Options("-v -q -j=", "", "-I="),
    "mvn": _Options("-q -B -e", "-Dtest= -pl=", "", "unknown"),
    "gradle": _Options("-q -i --info --console= --continue", "--tests=", "", "unknown"),
    "dotnet test": _Options("-v|--verbosity= -l|--logger= --no-restore", "--filter="),
    "make": _Options("-s -j= -k", "", "-C= -f=", "unknown"),
    "mypy": _Options("--pretty --show-error-codes --no-error-summary", "", "--config-file= -p= -m="),
    "ruff check": _Options("-q --output-format= --fix --no-cache", "", "--select= --ignore= --config="),
    **dict.fromkeys(("jest", "vitest", "mocha", "ava", "node --test", "npm test", "bun test"), _JAVASCRIPT),
    **dict.fromkeys(("deno test", "playwright test"), _JAVASCRIPT),
}
_UNKNOWN = _Options("-v -q", "--gtest_filter=", "", "unknown")
# Words that change nothing about what is run.
_IDLE = {"vitest": "run", "unittest": "discover"}
_PATH = re.compile(r"^(?:\.|tests?|specs?|src)(?:/|$)|\.(?:py|[cm]?[jt]sx?|rb|lua)\b|/$")
_SELECTING_VARIABLE = re.compile(r"(?:\w*ADDOPTS|GOFLAGS|TESTS?|TESTOPTS|SPEC|\w*(?:SKIP|ONLY|FILTER)\w*)=")


def selection_of(step: Step, folder: str) -> Selection:
    """What the step selects when its line is typed in `folder`."""
    folder = posixpath.normpath(posixpath.join(folder, step.folder))
    runner, arguments = step.program, list(step.arguments)
    verb = "--test" if "--test" in arguments and runner == "node" else next(iter(arguments), "")
    if f"{runner} {verb}" in _RUNNERS:
        runner = f"{runner} {verb}"
        arguments.remove(verb)
    elif verb == _IDLE.get(runner):
        arguments.remove(verb)
    options = _RUNNERS.get(runner, _UNKNOWN)
    words, filters, rest = _sorted_out(arguments, _spellings(options))
    targets: list[str] = []
    if options.words == "unknown":
        rest += words
    elif options.words == "filter":
        filters |= {"": words} if words else {}
    else:
        targets = [_target(folder, word, options.words) for word in words or ["."]]
    for variable in filter(_SELECTING_VARIABLE.match, step.variables):
        filters[variable] = []
    narrowing = frozenset((name, tuple(values)) for name, values in filters.items())
    return Selection(runner, folder, frozenset(targets), narrowing, tuple(rest))


def without_selection(runner: str, arguments: list[str]) -> list[str]:
    """The arguments of an understood runner, but for its targets and filters."""
    known, kept = _spellings(_RUNNERS[runner]), []
    waiting = arguments[::-1]
    while waiting:
        word = waiting.pop()
        spelling = word.partition("=")[0]
        role, _, takes_value = known.get(spelling) or known.get(word[:2]) or ("unknown", "", False)
        has_next = bool(waiting) and not waiting[-1].startswith("-") and word == spelling
        # What follows an unknown option is its value, unless that looks like a target.
        may_be_valued = role == "unknown" and has_next and not _PATH.search(waiting[-1])
        is_valued = (takes_value and word in known) or may_be_valued
        value = [waiting.pop()] if word.startswith("-") and has_next and is_valued else []
        if word.startswith("-") and role != "filter":
            kept += [word, *value]
    return kept


def is_understood(selection: Selection) -> bool:
    """Whether its runner is one whose arguments Pair can read."""
    return selection.runner in _RUNNERS


def _target(folder: str, word: str, meaning: str) -> str:
    if meaning == "module" and word != ".":
        word = word.removesuffix(".py").replace(".", "/")
    path, separator, test = word.partition("::")
    target = posixpath.normpath(posixpath.join(folder, path)) + separator + test
    if meaning == "package":
        # A Go package does not hold the packages under it, unless it ends in `...`.
        return (posixpath.dirname(target) or ".") if target.endswith("...") else f"{target}/."
    return target


def _spellings(options: _Options) -> dict[str, tuple[str, str, bool]]:
    """Each spelling's role, its usual name, and whether it takes a value."""
    known: dict[str, tuple[str, str, bool]] = {}
    for role, names in (("display", f"{_DISPLAY} {options.display}"), ("filter", options.filters), ("", options.other)):
        for option in names.split():
            spellings = option.removesuffix("=").split("|")
            known |= dict.fromkeys(spellings, (role, spellings[0], option.endswith("=")))
    return known


def _sorted_out(
    arguments: list[str], known: dict[str, tuple[str, str, bool]]
) -> tuple[list[str], dict[str, list[str]], list[str]]:
    words: list[str] = []
    filters: dict[str, list[str]] = {}
    rest: list[str] = []
    waiting = [word for word in reversed(arguments) if word != "--"]
    while waiting:
        word = waiting.pop()
        spelling, equals, value = word.partition("=")
        if not word.startswith("-"):
            words.append(word)
            continue
        if spelling not in known and word[:2] in known:
            # Short options run together, as in `-xvs` and `-kcart`.
            spelling, equals, value = word[:2], "=", word[2:]
            if not known[spelling][2]:
                waiting.append(f"-{value}")
                value = ""
        if spelling not in known:
            rest.append(word)
            continue
        role, name, takes_value = known[spelling]
        if takes_value and not equals and waiting and not waiting[-1].startswith("-"):
            # `-j` may stand alone before a target.
            value = waiting.pop() if name != "-j" or waiting[-1].isdigit() else ""
        if role == "filter":
            filters.setdefault(name, []).append(value)
        elif role != "display":
            rest.append(f"{name}={value}")
    return words, filters, rest
