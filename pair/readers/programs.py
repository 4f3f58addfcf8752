"""What a program's name says about it, before any output is read."""

import re

from pair.phrasing import one_line
from pair.readers.command import Step, steps_of
from pair.readers.reading import Kind


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# A coding agent's screen shows runs that its hook has reported already.
_EDITORS = _words(
    "pair nvim vim vi view nvim-qt neovide $EDITOR ${EDITOR} $VISUAL ${VISUAL} aider claude codex gemini opencode"
)
_SET_UP = _words("cd pushd popd clear reset export unset set source . exit")
# Exit 1 from these is an answer: no match, a difference, false.
_QUESTIONS = _words(
    "grep egrep fgrep zgrep rg ag ack diff colordiff difft delta cmp test [ [[ false which type command whereis "
    "pgrep pkill pidof fd fzf expr read lsof"
)
_TRIVIAL = _words(
    "ls ll la l eza exa lsd tree pwd z j zi dirs cat bat batcat zcat tac nl less more most head tail tee wc sort uniq "
    "cut tr sed awk jq yq column xxd hexdump od strings file stat du df find locate realpath readlink basename dirname "
    "man info tldr help history alias unalias echo printf true : date cal sleep env printenv whoami id uname hostname "
    "uptime ps top htop btop free jobs fg bg wait kill disown mkdir rmdir touch cp mv rm ln chmod chown open xdg-open "
    "pbcopy pbpaste xclip wl-copy tmux screen tig lazygit gitui nano emacs hx code ranger yazi deactivate for "
    "journalctl dmesg"
)
_GIT_LOOKS = _words(
    "status log show diff blame grep branch tag remote reflog shortlog describe ls-files rev-parse config help add "
    "stash fetch switch checkout restore worktree check-ignore merge-base diff-index diff-files cat-file"
)
_GIT_QUESTIONS = _words("diff grep config check-ignore merge-base diff-index diff-files")
_GIT_MOVES = _words("stash switch checkout")
_SHOW_LOGS = _words("docker podman kubectl gh")

_RUNNERS = _words(
    "pytest unittest doctest nose2 tox nox jest vitest mocha ava tap tape jasmine uvu ctest rspec busted prove bats "
    "phpunit pest gotestsum cucumber behave"
)
_BUILDERS = _words(
    "gcc g++ cc c++ clang clang++ clang-tidy cppcheck rustc javac kotlinc swiftc ghc tsc vue-tsc mypy dmypy pyright "
    "basedpyright ty pyrefly ruff flake8 pyflakes pylint pycodestyle eslint biome oxlint stylelint shellcheck luacheck "
    "selene rubocop golangci-lint staticcheck phpstan cmake ninja meson webpack esbuild py_compile compileall"
)
_TASK_RUNNERS = _words(
    "make just task npm pnpm yarn bun deno cargo go mvn gradle sbt dotnet mix rake rails swift zig dart flutter stack "
    "cabal dune lein bazel meson ninja composer playwright vite next turbo nx lerna moon mise rush run-s run-p "
    "npm-run-all"
)
_TEST_TASK = re.compile(r"(?:\w++[:_-])?(?:tests?|specs?|nextest|runtest)(?:[:_-].*)?|:.*:test|t")
_BUILD_TASK = re.compile(r"(?:build|compile|lint|vet|clippy|type-?check|tsc|all|assemble|analyze)(?:[:_-].*)?")
_FAIL_FAST = _words("-x --exitfirst --bail --fail-fast --failfast -failfast --stop-on-failure --no-keep-going")
_CLEARS_FIRST = re.compile(r"^(?:clear|reset) ?(?:;|&&) ?(?=.)")
_VERSIONED = re.compile(r"-\d++$")
_RUNS_NOTHING = _words("--help -h --version --collect-only --co --fixtures --markers --list --listTests --show-only")


def is_trivial(command: str) -> bool:
    """Whether the line only looks or moves around, so that its failure or success is no fact about the work."""
    return not working_steps(command)


def name_of(command: str) -> str:
    """The line as Pair quotes it: on one line, and without the `clear` before it."""
    return _CLEARS_FIRST.sub("", one_line(command))


def is_own(command: str) -> bool:
    """Whether the line only starts Pair itself, an editor or a coding agent."""
    steps = [step for step in steps_of(command) if step.program not in _SET_UP]
    # `pair run` reports its command by itself, so the line around it must not count as well.
    return bool(steps) and all(_is_editor(step) or step.through_pair for step in steps)


def working_steps(command: str) -> list[Step]:
    return [step for step in steps_of(command) if not _is_trivial(step)]


def leaves_the_code(command: str) -> bool:
    """Whether the line ran its work on code that it then put away, as `git stash; pytest; git stash pop` does."""
    steps = steps_of(command)
    work = [at for at, step in enumerate(steps) if not _is_trivial(step)]
    moves = [at for at, step in enumerate(steps) if step.program == "git" and git_verb(step) in _GIT_MOVES]
    is_bisect = any(step.program == "git" and git_verb(step) == "bisect" for step in steps)
    return is_bisect or bool(work and moves and moves[0] < work[0] and work[-1] < moves[-1])


def answers_no(command: str, exit_code: int) -> bool:
    """Whether the exit code is the answer of a `grep`, `diff` or `test` that ends the line."""
    steps = steps_of(command)
    if exit_code != 1 or not steps:
        return False
    # In `a && b` either may have set the code, so no step that does work may be among them.
    deciding = [steps[-1]]
    for step in reversed(steps[:-1]):
        if step.then not in ("&&", "|"):
            break
        if step.then == "&&":
            deciding.append(step)
    return all(map(_is_trivial, deciding)) and any(
        step.program in _QUESTIONS or (step.program == "git" and git_verb(step) in _GIT_QUESTIONS) for step in deciding
    )


def hides_exit_code(command: str) -> bool:
    """Whether a step could fail while the line exits with 0, as before `| tail`, `|| true` or `; echo`."""
    steps = steps_of(command)
    first = next((at for at, step in enumerate(steps) if not _is_trivial(step)), len(steps))
    return any(step.then != "&&" for step in steps[first:-1]) or (bool(steps) and steps[-1].then == "&")


def stops_at_a_failure(command: str) -> bool:
    return any(
        word.partition("=")[0] in _FAIL_FAST or (step.program, word) in (("unittest", "-f"), ("mocha", "-b"))
        for step in working_steps(command)
        for word in step.arguments
    )


def may_only_build(command: str) -> bool:
    """Whether the line may do no more than build. `cargo run` and `make && ./demo` go on to run a program."""
    steps = working_steps(command)
    return len(steps) == 1 and steps[0].arguments[:1] not in (("run",), ("r",), ("bench",))


def kind_of(command: str) -> tuple[Kind, str]:
    """The kind of run that the line promises, and the program that promises it."""
    kinds = [(_kind(step), step.program) for step in working_steps(command)]
    return next((found for found in kinds if found[0] == "tests"), kinds[-1] if kinds else ("other", ""))


def _kind(step: Step) -> Kind:
    tasks = [word for word in step.arguments if not word.startswith(("-", "+")) and "=" not in word][:3]
    if not _RUNS_NOTHING.isdisjoint(step.arguments):
        return "other"
    if "--no-run" in step.arguments:
        return "build"
    if step.program in _RUNNERS or (step.program == "node" and "--test" in step.arguments):
        return "tests"
    if step.program in _TASK_RUNNERS and tasks[:1] not in (["install"], ["add"], ["i"]):
        if tasks[:1] == ["run"] and step.program in ("cargo", "go"):
            return "other"
        if any(map(_TEST_TASK.fullmatch, tasks)) and tasks[0] not in ("build", "vet", "clippy", "check", "lint"):
            return "tests"
        checks = tasks[:1] == ["check"] and step.program in ("cargo", "deno")
        if checks or any(map(_BUILD_TASK.fullmatch, tasks)) or (step.program == "make" and not tasks):
            return "build"
    if step.program == "python" and tasks[:2] == ["manage.py", "test"]:
        return "tests"
    return "build" if _VERSIONED.sub("", step.program) in _BUILDERS else "other"


def _is_editor(step: Step) -> bool:
    # Plugin authors run their tests in a Neovim with no screen.
    return step.program in _EDITORS and not (step.program == "nvim" and {"--headless", "-l"} & set(step.arguments))


def _is_trivial(step: Step) -> bool:
    if step.program == "git":
        return git_verb(step) in _GIT_LOOKS
    if step.program in _SHOW_LOGS:
        return not {"logs", "view", "ps", "list"}.isdisjoint(step.arguments[:2])
    asks_for_help = step.arguments[-1:] in (("--help",), ("--version",))
    return asks_for_help or _is_editor(step) or any(step.program in names for names in (_TRIVIAL, _QUESTIONS, _SET_UP))


def git_verb(step: Step) -> str:
    words = iter(step.arguments)
    for word in words:
        if word in ("-C", "-c"):
            next(words, None)
        elif not word.startswith("-"):
            return word
    return "help"
