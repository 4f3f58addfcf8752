"""Watching never acts: odd commands have the same effects with Pair as without it."""

import shutil

import pynvim
import pytest

from pair import paths
from pair.shells import hooks
from tests.support.shells import Shell, open_spool  # noqa: F401

# Each adds to the file `log`, so that whatever runs twice, or runs though it is quoted, shows there.
ANY_SHELL = [
    "echo 'Stop calling `rm -r build` here' >>log",
    "echo '`echo quoted >>log`' '$(echo quoted >>log)' '(echo quoted >>log)' >>log",
    "echo `echo backticks >>log` >>log",
    'echo "$(echo substituted >>log)" >>log',
    'echo \'`=writefile([1], "log", "a")`\' >>log',
    "echo '${x:=$(echo default >>log)}' 'a[$(echo index >>log)]' >>log",
    "echo {a,b} b* ~nobody-here '*(e:echo glob >>log:)' >>log",
    "echo 'größe; echo after >>log' \"it's\" '\\n' >>log",
    "false && echo skipped >>log; echo done >>log",
    "echo one | cat >>log; sh -c 'exit 3'",
    "printf '\\033]133;C;cmdline_url=rm -r build\\a'; echo marks >>log",
]
EX_LINES = [
    *(f"{start}{line}" for line in ANY_SHELL for start in ("!", "silent !")),
    *("make! " + line.replace("|", "\\|") for line in ANY_SHELL),
    "!echo %:S %:t:r:S \\% \\# <cword> >>log",
    "silent !echo %:p:t:S '`rm -r build`' >>log",
    "silent !echo %:s?.*?\\=Count()? >>log",
    "!!",
    " !echo '`rm -r build`' private >>log",
    "write | !echo '`rm -r build`' written >>log",
    "let g:calls += Count() | !echo after >>log",
    "execute '!echo ' .. Count() .. ' >>log'",
    "if Count() != 0 | echo 1 | endif",
    "edit! `=[Count(), @%][1]`",
    "/two/;/two/!tr a-z A-Z",
    "/absent/!cat",
    "%!sort; echo filtered >>log",
    "read !echo '`rm -r build`'",
    "write !cat >>log",
    "redir @a | silent !echo redirected",
    "redir END",
    "lua vim.cmd('redir @a')",
    "silent !echo left open",
    "echo 'still caught'",
    "redir END",
    "set verbosefile=verbose",
    "silent !echo theirs",
    "set verbosefile=",
    "lmake! '`rm -r build`'",
]
STATE = "[v:shell_error, g:calls, @/, @a, getline(1, '$'), line('.'), &shellpipe, &makeef, &vfile, len(getqflist())]"


def workplace(folder):
    (folder / "build").mkdir(parents=True)
    (folder / "log").touch()
    (folder / "`touch named`.txt").write_text("one\ntwo\nthree\ntwo\n")
    (folder / "builder").write_text('echo "a.c:1: $*"; exit 2')
    return folder


def effects(folder):
    return sorted(path.name for path in folder.iterdir()), (folder / "log").read_text()


def in_neovim(folder, shell, watched):
    nvim = pynvim.attach("child", argv=["nvim", "--embed", "--headless", "--clean", "-n"])
    try:
        nvim.chdir(str(folder))
        nvim.command("let g:calls = 0\nfunction Count()\nlet g:calls += 1\nreturn g:calls\nendfunction")
        for option, value in {"shell": shutil.which(shell), "shellpipe": "2>&1| tee", "makeprg": "sh builder"}.items():
            nvim.options[option] = value
        nvim.api.buf_set_name(0, "`touch named`.txt")
        nvim.command("edit")
        nvim.exec_lua(
            """local folder, watched = ...
            RUNS = {}
            package.loaded["pair.link"] = { send = function(sent) RUNS[#RUNS + 1] = sent.exit and sent.command end }
            vim.opt.runtimepath:prepend(folder)
            if watched then require("pair.runs").attach() end""",
            str(paths.nvim_folder()),
            watched,
        )
        seen = []
        for line in EX_LINES:
            nvim.exec_lua("pcall(vim.fn.feedkeys, ':' .. ... .. '\\r', 'tx')", line)
            seen.append((line, nvim.eval(STATE), effects(folder)))
        return seen, nvim.exec_lua("return RUNS")
    finally:
        nvim.close()


@pytest.mark.neovim
@pytest.mark.parametrize("shell", ["sh", *hooks.SHELLS])
def test_bang_and_make(shell, tmp_path):
    bare, _ = in_neovim(workplace(tmp_path / "bare"), shell, watched=False)
    watched, runs = in_neovim(workplace(tmp_path / "watched"), shell, watched=True)

    for with_pair, without in zip(watched, bare, strict=True):
        assert with_pair == without
    assert (tmp_path / "watched/build").is_dir()
    assert runs[:2] == [ANY_SHELL[0]] * 2
    assert "echo '`touch named`.txt' '`rm -r build`' >>log" in runs


STATUS_LINES = {
    "bash": ["false | true", "echo $? ${PIPESTATUS[*]} $_ $REPLY $- >>log", "(exit 4)", "echo $? >>log", "!!"],
    "zsh": ["false | true", "echo $? $pipestatus $_ $REPLY $- >>log", "(exit 4)", "echo $? >>log", "!!"],
    "fish": ["false | true", "echo $status $pipestatus >>log"],
}
# The user's own prompt and history hooks, which must run as often, and see the same.
THEIRS = {
    "bash": "PROMPT_COMMAND='echo prompt $? ${PIPESTATUS[*]} >>log'",
    "zsh": "precmd() { echo prompt $? $pipestatus >>log }; zshaddhistory() { echo history $0 >>log }",
    "fish": "function after -e fish_postexec; echo prompt $pipestatus >>log; end\n"
    "function fish_should_add_to_history; echo history >>log; end",
}


@pytest.mark.parametrize("name", hooks.SHELLS)
def test_shells(name, spool, tmp_path):
    lines = [*ANY_SHELL, *STATUS_LINES[name]]
    for folder, hooked in (("bare", False), ("watched", True)):
        with Shell(name, workplace(tmp_path / folder), spool, THEIRS[name], "true", hooked) as shell:
            for line in lines:
                shell.enter(line)
            if hooked:
                assert [run.command for run in shell.ended(len(lines))][: len(ANY_SHELL)] == ANY_SHELL

    assert effects(tmp_path / "watched") == effects(tmp_path / "bare")
    assert "1 0\n" in effects(tmp_path / "bare")[1]
