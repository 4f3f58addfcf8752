"""Hooking the shells of a Neovim that `pair open` starts, with no change to the user's files.

Each shell is pointed at a start-up file in the data folder, which loads the user's own files and then the hook.
"""

import os
import shlex
import shutil
from pathlib import Path

from pair.shells import hooks


def environment() -> dict[str, str]:
    """The variables to add to Neovim's environment. It also writes the files that they name."""
    hooks.write_files()
    return _bash() | _zsh() | _fish()


def _bash() -> dict[str, str]:
    hook = hooks.hook_file("bash")
    # This reaches any bash, however it is started, unless its rc file overwrites PROMPT_COMMAND.
    load = f'[[ -n ${{__pair_spool-}} ]] || {{ . {shlex.quote(str(hook))} && eval "$__pair_tail"; }}'
    variables = {} if "PROMPT_COMMAND" in os.environ else {"PROMPT_COMMAND": load}
    shell = shutil.which(os.environ.get("SHELL", ""))
    wrapper = hooks.folder() / "bash/bash"
    if shell and Path(shell).name == "bash" and Path(shell) != wrapper:
        # No variable names bash's rc file, so the user's own shell is started through a script that does.
        rc = wrapper.with_name("rc")
        hooks.write(rc, hooks.script("inject.bash", HOOK=hook, LOAD=load))
        hooks.write(wrapper, hooks.script("inject.sh", SHELL=shell, RC=rc), 0o700)
        variables["SHELL"] = str(wrapper)
    return variables


def _zsh() -> dict[str, str]:
    folder = hooks.folder() / "zsh"
    hooks.write(folder / ".zshenv", hooks.script("inject.zsh", HOOK=hooks.hook_file("zsh")))
    theirs = os.environ.get("ZDOTDIR")
    return {"ZDOTDIR": str(folder)} | ({"PAIR_ZDOTDIR": theirs} if theirs and theirs != str(folder) else {})


def _fish() -> dict[str, str]:
    hooks.write(hooks.folder() / "fish/vendor_conf.d/pair.fish", hooks.hook_text("fish"))
    folders = (os.environ.get("XDG_DATA_DIRS") or "/usr/local/share:/usr/share").split(":")
    return {"XDG_DATA_DIRS": ":".join(dict.fromkeys([*folders, str(hooks.folder())]))}
