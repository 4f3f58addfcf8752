"""The shell hooks, in real shells in a real tmux, against the spool."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from pair.shells import hooks
from pair.shells.spool import CommandStarted
from tests.support.shells import PROMPT, Shell, open_spool  # noqa: F401
from tests.support.waiting import wait_for

every_shell = pytest.mark.parametrize("name", hooks.SHELLS)


def told(ended):
    return [(run.command, run.exit, run.output) for run in ended]


def spooled(home):
    return b"".join(file.read_bytes() for file in (home / "spool").iterdir() if file.name != "lease")


@every_shell
def test_command_exit_code_folder_and_output(name, spool, tmp_path):
    (tmp_path / "sub").mkdir()
    with Shell(name, tmp_path, spool) as shell:
        run = shell.run("cd sub; sh -c 'echo größe; exit 3'")
        assert told([run]) == [("cd sub; sh -c 'echo größe; exit 3'", 3, "größe\n")]
        assert (run.cwd, run.hidden, run.shell) == (tmp_path, True, name)
        assert 0 <= run.seconds < 40
        assert shell.run("printf unfinished").output == "unfinished\n"
        wide = "x" * 230
        assert shell.run(f"echo {wide}").output == f"{wide}\n"
        shell.line("echo 'one")
        assert told([shell.run("two'")]) == [("echo 'one\ntwo'", 0, "one\ntwo\n")]
        assert shell.run("clear; echo fresh").output == "fresh\n"
        assert shell.run("seq 5000").output.endswith("4999\n5000\n")


@every_shell
def test_each_of_several_commands_gets_its_own_output(name, spool, tmp_path, home):
    (tmp_path / "count").write_text("echo x >> tally; grep -c x tally")
    with Shell(name, tmp_path, spool, before="HISTCONTROL=ignorespace" if name == "bash" else "") as shell:
        for line in ("sh count", "", "sh count", " echo private", "sh count"):
            shell.enter(line)
        assert b"private" not in spooled(home)
        shell.keys("-l", "sh count")
        assert told(shell.ended(3)) == [("sh count", 0, f"{number}\n") for number in (1, 2, 3)]
        assert spooled(home) == b""


@every_shell
def test_a_shell_that_dies_ends_its_command(name, spool, tmp_path):
    with Shell(name, tmp_path, spool) as shell:
        shell.line("cat")
        (started,) = wait_for(shell.drain)
        assert started == CommandStarted(started.key, "cat", tmp_path)
        os.kill(int(shell("display-message", "-p", "#{pane_pid}")), signal.SIGKILL)
        (ended,) = shell.ended(1)
        assert (ended.key, ended.command, ended.exit) == (started.key, "cat", None)


@every_shell
def test_no_file_grows_without_a_daemon_that_reads(name, tmp_path, home):
    holder = "from pair.shells.spool import Spool; Spool().open(); print(flush=True); input()"
    with Shell(name, tmp_path) as shell:
        shell.enter("echo never")
        assert not (home / "spool").exists()
        with subprocess.Popen([sys.executable, "-c", holder], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as daemon:
            daemon.stdout.readline()
            shell.enter("true")
            shell.enter("echo frozen")
            assert b"echo frozen" in spooled(home)
            os.utime(home / "spool/lease", (time.time() - 60,) * 2)
            before = spooled(home)
            shell.enter("echo lapsed")
            assert spooled(home) == before
            daemon.kill()
        shell.enter("")
        assert spooled(home) == b""
        os.utime(home / "spool/lease", (time.time() + 60,) * 2)
        shell.enter("echo killed")
        assert spooled(home) == b""
        said = [line for line in shell.screen().split("\n") if line and not line.startswith(PROMPT)]
        assert said[-4:] == ["never", "frozen", "lapsed", "killed"]


@pytest.mark.parametrize(
    ("name", "strict", "status"),
    [
        ("bash", "set -u -C", "$?"),
        ("zsh", "setopt nounset noclobber ksharrays shwordsplit globsubst warnnestedvar", "$?"),
        ("fish", "", "$status"),
    ],
)
def test_loaded_twice_in_a_strict_shell(name, strict, status, spool, tmp_path):
    again = f"pair shell-hook {name} | source" if name == "fish" else f'eval "$(pair shell-hook {name})"'
    with Shell(name, tmp_path, spool, before=strict, after=again) as shell:
        assert shell.run("sh -c 'exit 7'").exit == 7
        assert shell.run(f"echo {status} last").output == "7 last\n"
        if name != "fish":
            assert shell.run("echo $_").output == "last\n"


@pytest.mark.parametrize(
    "control", ["", "ignoredups", "erasedups", "ignorespace", "ignoreboth", "ignoreboth:erasedups"]
)
def test_bash_sees_repeats_under_any_histcontrol(control, spool, tmp_path, home):
    typed = ["echo a", "echo a", "hi", "hi", "echo a", "cd . && echo b >&2", "cd . && echo b >&2", "(exit 4)"]
    with Shell("bash", tmp_path, spool, before=f"HISTCONTROL={control}; alias hi='echo hello'") as shell:
        for line in [*typed[:2], "", " echo private", *typed[2:]]:
            shell.enter(line)
        if control not in ("", "ignoredups", "erasedups"):
            assert b"private" not in spooled(home)
        ended = shell.ended(len(typed))
        assert spooled(home) == b""
        assert [run.command for run in ended] == typed
        assert [run.output for run in ended] == ["a\n", "a\n", "hello\n", "hello\n", "a\n", "b\n", "b\n", ""]
        assert ended[-1].exit == 4
        assert shell.run('echo "[$HISTCONTROL]"').output == f"[{control}]\n"


@pytest.mark.parametrize("control", ["ignoreboth", "ignoreboth:erasedups"])
@pytest.mark.parametrize("earlier", [[], ["true"]])
def test_bash_does_not_take_a_private_command_for_a_repeat(earlier, control, spool, tmp_path, home):
    with Shell("bash", tmp_path, spool, before=f"HISTCONTROL={control}") as shell:
        for line in [*earlier, "cd . && echo public"]:
            shell.run(line)
        shell.enter(" cd . && echo private")
        assert b"private" not in spooled(home)
        assert [(run.exit, run.output) for run in shell.ended(1)] == [(None, None)]


def test_bash_does_not_take_a_private_subshell_for_the_last_one(spool, tmp_path):
    with Shell("bash", tmp_path, spool, before="HISTCONTROL=ignoreboth") as shell:
        for line in ("(exit 4)", " (exit 0)", "true"):
            shell.enter(line)
        assert [(run.command, run.exit) for run in shell.ended(2)] == [("(exit 4)", 4), ("true", 0)]


@pytest.mark.parametrize("hiding", ["HISTIGNORE='echo*'", "set +o history"])
def test_bash_leaves_out_what_a_history_that_erases_leaves_out(hiding, spool, tmp_path, home):
    with Shell("bash", tmp_path, spool, before="HISTCONTROL=erasedups") as shell:
        for line in ("true", "true", hiding, "echo hidden", "set -o history", "false"):
            shell.enter(line)
        assert b"hidden" not in spooled(home)
        wait_for(lambda: any(getattr(event, "exit", None) == 1 for event in shell.drain()), shell.screen)
        ended = [run.command for run in shell.ended(4)]
        assert [command for command in ended if command != "set -o history"] == ["true", "true", hiding, "false"]


# What the rc file has, and what is typed. Of those lines, the shell keeps none with `hidden` in it.
UNKEPT = {
    "zsh": (
        """HISTFILE=~/history; SAVEHIST=9; HISTORY_IGNORE='(: hidden*|echo [0-9]## hidden)'
        alias quiet=' echo' indirect=quiet
        zshaddhistory() { [[ $1 != *vault* ]] }
        memory_only() { [[ $1 == *memory* ]] && return 2; return 0 }; zshaddhistory_functions+=(memory_only)""",
        [
            *("echo vault hidden", ": hidden", ":   hidden", "echo 12 hidden", "quiet hidden"),
            *("true; indirect hidden", "echo memory hidden", "fc -p", "echo hidden", "fc -P # hidden"),
            *("zshaddhistory() { [[ $1 != *late* ]] }", "echo late hidden", "unset HISTFILE", "echo hidden"),
            *("HISTFILE=~/hidden", "SAVEHIST=0", "echo hidden", "SAVEHIST=9 # hidden"),
        ],
    ),
    "fish": (
        "function fish_should_add_to_history; not string match -q '*vault*' $argv; end",
        [
            *("echo vault hidden", "fish --private", "echo hidden", "exit # hidden", "set fish_history ''"),
            *("echo hidden", "set -e fish_history # hidden"),
        ],
    ),
    "bash": (
        "HISTIGNORE='*vault*'",
        ["true", "echo vault hidden", "unset HISTFILE", "echo hidden", "echo hidden", "HISTFILE=~/hidden"],
    ),
}


@every_shell
def test_what_a_shell_keeps_from_its_history_is_not_written(name, spool, tmp_path, home):
    rc, lines = UNKEPT[name]
    with Shell(name, tmp_path, spool, after=rc) as shell:
        for line in [*lines, "echo public"]:
            shell.enter(line.removesuffix(" # hidden") if name == "zsh" else line)
        assert b"hidden" not in spooled(home)
        assert b"echo public" in spooled(home)


def test_a_fish_with_no_config_records_unless_it_is_private(spool, tmp_path, home):
    start = f"fish --no-config -C 'source {hooks.hook_file('fish')}; function fish_prompt; echo -n \"me@box\\$ \"; end'"
    with Shell("fish", tmp_path, spool) as shell:
        for line in (f"{start} --private", "echo hidden", "exit", start, "echo public"):
            shell.enter(line)
        assert (b"hidden" in spooled(home), b"echo public" in spooled(home)) == (False, True)


@pytest.mark.parametrize(
    ("name", "theirs"),
    [
        ("bash", "PROMPT_COMMAND=('seen=${PIPESTATUS[*]}' :)"),
        ("bash", "unset PROMPT_COMMAND; PROMPT_COMMAND='seen=${PIPESTATUS[*]}'"),
        ("zsh", "theirs() { seen=$pipestatus }; precmd_functions=(theirs)"),
    ],
)
def test_the_hook_outlives_a_new_list_of_prompt_commands(name, theirs, spool, tmp_path):
    with Shell(name, tmp_path, spool, after=theirs) as shell:
        assert told([shell.run("true | false")]) == [("true | false", 1, "")]
        shell.run("false | true")
        assert shell.run("echo $seen").output == "1 0\n"


def test_bash_writes_the_history_file_as_it_would_alone(spool, tmp_path):
    with Shell("bash", tmp_path, spool) as shell:
        for line in ("true", "cd .", "history -w kept"):
            shell.run(line)
    assert (tmp_path / "kept").read_text() == "true\ncd .\nhistory -w kept\n"


def test_bash_is_silent_about_a_time_format_that_it_may_not_set(spool, tmp_path):
    with Shell("bash", tmp_path, spool, before="readonly HISTTIMEFORMAT='%F '") as shell:
        for line in ("true", "true", "true"):
            shell.enter(line)
        assert shell.screen().split() == [PROMPT, "true"] * 3 + [PROMPT]


@pytest.mark.parametrize("theirs", ["", "PROMPT_COMMAND=false; shopt -s extdebug; trap : DEBUG"])
def test_bash_follows_functions_subshells_and_a_new_prompt_command(theirs, spool, tmp_path):
    typed = {"f": 3, "(exit 4)": 4, "cd ..; f": 3, "PROMPT_COMMAND=true; false": 1, "f; (exit 5)": 5, "true": 0}
    with Shell("bash", tmp_path, spool, before=f"f() {{ true; return 3; }}; {theirs}") as shell:
        for line in typed:
            shell.enter(line)
        ended = shell.ended(len(typed))
        assert [(run.command, run.exit) for run in ended] == list(typed.items())
        assert [run.cwd for run in ended] == [tmp_path] * 3 + [tmp_path.parent] * 3


@every_shell
def test_a_spool_that_is_deleted_under_the_hook(name, spool, tmp_path, home):
    with Shell(name, tmp_path, spool) as shell:
        shell.run("true")
        shell.enter(f"rm -r {home}/spool")
        shell.keys("C-l")
        wait_for(lambda: shell.screen().split() == [PROMPT], shell.screen)
        shell.enter("true")
        assert shell.screen().split() == [PROMPT, "true", PROMPT]
        assert not (home / "spool").exists()
        shell.drain()
        shell.enter("echo back")
        wait_for(lambda: any(getattr(event, "output", None) == "back\n" for event in shell.drain()), shell.screen)


def test_bash_hands_over_new_and_repeated_lines_unread(spool, tmp_path, home):
    with Shell("bash", tmp_path, spool, before="HISTCONTROL=ignoreboth; HISTTIMEFORMAT='%F '") as shell:
        shell.run("true")
        for file in (home / "spool").glob("line.*"):
            file.unlink()
        for _ in range(2):
            assert shell.run("cd . && echo a >&2").command == "cd . && echo a >&2"
        assert shell.run("false && echo b || echo $HISTTIMEFORMAT").output == "%F\n"


def test_bash_repeats_a_line_that_takes_another_branch(spool, tmp_path):
    line = "test -e flag && echo there; touch flag"
    with Shell("bash", tmp_path, spool, before="HISTCONTROL=ignoreboth") as shell:
        shell.run("true")
        assert told([shell.run(line), shell.run(line)]) == [(line, 0, ""), (line, 0, "there\n")]


def test_bash_does_not_report_what_another_shell_put_in_the_history(spool, tmp_path):
    shared = "HISTCONTROL=ignoreboth; PROMPT_COMMAND='[[ $merge ]] && history -s theirs; merge='"
    with Shell("bash", tmp_path, spool, before=shared) as shell:
        for line in ("true", "merge=1", " : private", " merge=1", "echo mine"):
            shell.enter(line)
        assert [run.command for run in shell.ended(3)] == ["true", "merge=1", "echo mine"]


def test_bash_sees_each_of_several_pasted_lines(spool, tmp_path):
    with Shell("bash", tmp_path, spool, before="HISTCONTROL=ignoreboth") as shell:
        shell.run("true")
        shell("set-buffer", "false\n# a note\necho two")
        shell("paste-buffer", "-p")
        shell.keys("Enter")
        assert [(run.command, run.exit) for run in shell.ended(2)] == [("false", 1), ("echo two", 0)]


def test_bash_tells_a_new_daemon_of_a_command_that_began_before_it(spool, tmp_path):
    holder = "from pair.shells.spool import Spool; Spool().open(); print(flush=True); input()"
    spool.close()
    with subprocess.Popen([sys.executable, "-c", holder], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as daemon:
        daemon.stdout.readline()
        with Shell("bash", tmp_path, spool) as shell:
            shell.enter("true")
            shell.line("echo $((6 * 7)); read")
            shell.wait("42")
            daemon.kill()
            daemon.wait()
            spool.open()
            shell.keys("Enter")
            assert [(run.command, run.exit) for run in shell.ended(1)] == [("echo $((6 * 7)); read", 0)]


@pytest.mark.parametrize("order", ["before", "after"])
@pytest.mark.parametrize("prompt_command", ["='seen=$?; count=$((count+1));'", "+=('seen=$?' 'count=$((count+1))')"])
def test_bash_keeps_prompt_command_and_traps(order, prompt_command, spool, tmp_path):
    theirs = f"""PROMPT_COMMAND{prompt_command}
        trap '[[ $BASH_COMMAND == sh* ]] && traced=$BASH_COMMAND; :' DEBUG; trap 'errors+=e' ERR"""
    with Shell("bash", tmp_path, spool, **{order: theirs}) as shell:
        shell.enter("errors=")
        shell.ended(1)
        assert shell.run("sh -c 'exit 5'").exit == 5
        assert shell.run("echo $seen $count $errors $traced").output == "5 3 e sh -c 'exit 5'\n"


@pytest.mark.parametrize("order", ["before", "after"])
def test_bash_beside_a_preexec_library(order, spool, tmp_path):
    """The library is a stand-in with bash-preexec's interface: its flag, its two lists, and the DEBUG trap."""
    library = """bash_preexec_imported=defined
        each() { local code=$? list=$1[@] f; for f in "${!list}"; do (exit $code); $f "$2"; done; }
        trap '[[ $ready ]] && { ready=; each preexec_functions "$(history 1 | cut -c8-)"; }' DEBUG
        HISTIGNORE=pwd
        PROMPT_COMMAND+=$'\\neach precmd_functions; ready=1'
        theirs() { seen=$1; }; preexec_functions+=(theirs)"""
    with Shell("bash", tmp_path, spool, **{order: library}) as shell:
        shell.enter("true")
        shell.drain()
        shell.events.clear()
        assert told([shell.run("sh -c 'exit 3'")]) == [("sh -c 'exit 3'", 3, "")]
        shell.enter("pwd")
        assert shell.run("echo $seen").output == "echo $seen\n"


def test_bash_keeps_a_prompt_command_that_is_added_later(spool, tmp_path):
    with Shell("bash", tmp_path, spool) as shell:
        shell.run("PROMPT_COMMAND+='; seen=$?'")
        assert shell.run("sh -c 'exit 5'").exit == 5
        assert shell.run("echo $seen").output == "5\n"


def test_bash_follows_a_key_binding_that_changes_the_folder(spool, tmp_path):
    with Shell("bash", tmp_path, spool, before="""bind -x '"\\C-g": cd ..'""") as shell:
        assert [shell.run("true").cwd for _ in range(2)] == [tmp_path] * 2
        shell.keys("C-g")
        run = shell.run("false")
        assert (run.command, run.cwd) == ("false", tmp_path.parent)


def test_bash_comes_back_after_its_trap_is_replaced(spool, tmp_path):
    with Shell("bash", tmp_path, spool) as shell:
        shell.run("trap 'traced=yes' DEBUG")
        shell.run("traced=")
        shell.line("echo $traced; cat")
        assert wait_for(shell.drain)[0].command == "echo $traced; cat"
        shell.wait("yes")


@every_shell
def test_the_hook_starts_no_process(name, spool, tmp_path):
    def children_faults():
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[8]

    with Shell(name, tmp_path, spool) as shell:
        pid = shell("display-message", "-p", "#{pane_pid}").strip()
        shell.run("echo warm")
        before = children_faults()
        shell.run("echo builtin")
        assert children_faults() == before
        shell.run("sh -c :")
        assert children_faults() != before


def test_a_terminal_inside_the_pane_is_not_given_the_pane(spool, tmp_path):
    inner = "import pty; pty.spawn('bash')"
    with Shell("bash", tmp_path, spool) as shell:
        shell.enter(f' python -c "{inner}"')
        assert told([shell.run("echo inside")]) == [("echo inside", 0, None)]


def test_a_pane_on_screen_is_not_hidden(spool, tmp_path):
    with Shell("bash", tmp_path, spool) as shell, Shell("zsh", tmp_path, hooked=False) as viewer:
        viewer.line(f"TMUX= tmux -S {shell.socket} attach")
        wait_for(lambda: shell("list-clients"))
        assert not shell.run("true").hidden
