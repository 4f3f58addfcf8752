"""`pair doctor`: one function a check. None changes anything or starts the daemon."""

import asyncio
import contextlib
import os
import re
import shlex
import shutil
import sqlite3
import stat
from collections.abc import Callable, Iterator
from pathlib import Path

import pynvim

from pair import __version__, config, paths
from pair.daemon import client, lock
from pair.errors import PairError
from pair.features.remarks.self_check import PASSING_AUC
from pair.git.runner import why_refused
from pair.install import agents, embedded_neovim, model_check, neovim, plugin, program, rc_file, voice_check
from pair.install.finding import Finding, fail, ok, warn
from pair.models.standing import Standing, standing_in_words
from pair.processes.run import capture_blocking
from pair.repository import repository_of

_ANSWER_SECONDS = 5
_NEOVIM_SECONDS = 10
_RESTART = "Run `pair daemon stop`. The next client starts a new one."
_LOAD_PLUGIN = """
require("pair").status()
return vim.fn.exists(":Pair") == 2 and vim.v.errmsg or "it defines no :Pair"
"""


def check_neovim() -> Finding:
    try:
        found = neovim.find()
    except PairError as error:
        return fail(str(error), neovim.HOW_TO_GET)
    return ok(f"Neovim {found.version}, at {found.program}.")


def check_plugin() -> Finding:
    if check_neovim().status != "ok":
        return warn("Not tried, for want of a Neovim.", "Mend Neovim first.")
    try:
        with embedded_neovim.editor(_NEOVIM_SECONDS) as nvim:
            problem = nvim.exec_lua(_LOAD_PLUGIN)
    except (PairError, pynvim.NvimError) as error:
        problem = str(error)
    if problem:
        reason = problem.splitlines()[0].rstrip(".:")
        return fail(f"The plugin in {paths.nvim_folder()} does not load: {reason}.", "Install pair-nvim again.")
    return _plugin_in_plain_neovim()


def _plugin_in_plain_neovim() -> Finding:
    mention, link, set_up = plugin.mention(), plugin.link(), "Run `pair setup`."
    if mention and mention.of == "this copy":
        return ok(f"It loads, and {mention.file} names it.")
    if mention and mention.of == "another copy":
        return warn(f"{mention.file} names another copy, and this one is in {paths.nvim_folder()}.", set_up)
    if not plugin.is_linked():
        if not link.is_symlink():
            return warn("It loads under `pair open`, but plain `nvim` does not have it.", set_up)
        target = "another copy" if link.exists() else "a folder that is gone"
        return warn(f"{link} points to {target}, {link.readlink()}.", set_up)
    if not mention and plugin.uses_lazy():
        return warn("It loads under `pair open`, but no lazy.nvim spec names it.", f"Add {plugin.lazy_spec()}")
    return ok(f"It loads, and is linked at {link}.")


def check_program() -> Finding:
    if program.is_on_path():
        return ok(f"pair {__version__}, at {program.path()}.")
    other = shutil.which("pair")
    problem = f"The `pair` on PATH is another one, {other}." if other else "`pair` is not on PATH."
    return warn(f"{problem} Neovim looks there.", f"Put {program.path().parent} on PATH.")


def check_git() -> Finding:
    version = _first_line("git", "--version")
    if not version:
        return fail("`git` is not on PATH, or does not run.", "Install git.")
    if (found := re.search(r"(\d+)\.(\d+)", version)) and (int(found[1]), int(found[2])) < (2, 31):
        return fail(f"{version} cannot be kept from running a repository's programs.", "Install git 2.31 or later.")
    if (repository := repository_of(Path.cwd())) and (refusal := asyncio.run(why_refused(repository.top))):
        return fail(refusal, "Until git reads it, notes here name no commit and no uncommitted file.")
    return ok(f"{version}.")


def check_config() -> Finding:
    file = paths.config_file()
    try:
        warnings = config.load(file).warnings
    except PairError as error:
        return fail(str(error), "Mend the file. A running daemon keeps its last good config until then.")
    if warnings:
        return warn(" ".join(warnings), "Rename or remove what Pair does not know. It is ignored.")
    return ok(f"{file} is valid." if file.exists() else f"There is no {file}, so the defaults hold.")


def check_folders() -> Finding:
    folder = paths.data_folder()
    if not folder.exists():
        above = next(each for each in folder.parents if each.exists())
        if above.is_dir() and os.access(above, os.W_OK):
            return ok(f"{folder} will be made on first use.")
        return fail(f"{folder} cannot be made.", f"Make {above} a folder that you can write, or set PAIR_HOME.")
    if not folder.is_dir() or folder.stat().st_uid != os.getuid() or not os.access(folder, os.W_OK):
        return fail(f"{folder} is not a folder of yours that you can write.", "Move it away, or set PAIR_HOME.")
    kept = [folder, *folder.glob(f"{paths.database_file().name}*"), paths.log_file(), paths.socket_file()]
    if open_to_others := [str(each) for each in kept if each.exists() and stat.S_IMODE(each.stat().st_mode) & 0o077]:
        mend = f"Run `chmod go-rwx {shlex.join(open_to_others)}`."
        return warn(f"Not for you alone: {', '.join(open_to_others)}.", mend)
    return ok(f"{folder} is for you alone.")


def check_database() -> Finding:
    from pair.models.migrations import VERSION

    file = paths.database_file()
    if not file.exists():
        return ok(f"There is no {file} yet.")
    try:
        with _read_only_database() as database:
            (version,) = database.execute("PRAGMA user_version").fetchone()
            (tables,) = database.execute("SELECT count(*) FROM sqlite_master").fetchone()
            (verdict,) = ("ok",) if version > VERSION else database.execute("PRAGMA quick_check(1)").fetchone()
    except sqlite3.Error as error:
        if error.sqlite_errorname.startswith(("SQLITE_BUSY", "SQLITE_LOCKED")):
            return warn(f"{file} is locked by another program.", "Close that program.")
        if error.sqlite_errorname.startswith(("SQLITE_CANTOPEN", "SQLITE_READONLY")):
            return fail(f"Cannot open {file}: {error}.", "Make it a file that you can read and write.")
        version, tables, verdict = 0, 0, str(error)
    if version > VERSION:
        return fail(f"{file} is from a newer Pair (format {version}; this one knows {VERSION}).", "Upgrade Pair.")
    if verdict != "ok":
        mend = "Run `pair daemon stop`, then put a backup in its place, or move it away to start afresh."
        return fail(f"{file} is damaged: {verdict.splitlines()[-1]}.", mend)
    if tables and version <= 0:
        return fail(f"{file} is not a database of Pair's.", "Move it away to start afresh.")
    return ok(f"{file} is sound.")


def check_daemon() -> Finding:
    try:
        welcome = client.status()
    except PairError as error:
        why = "The daemon does not answer." if isinstance(error, client.FrozenError) else error
        return fail(f"Process {lock.holder() or '?'}: {why}", _RESTART)
    if welcome is None:
        if pid := lock.holder():
            return warn(f"Process {pid} is starting or stopping, or has lost its socket.", _RESTART)
        return ok("Not running. The first client starts it.")
    if welcome["version"] != __version__:
        return warn(f"It is version {welcome['version']}, and this is {__version__}.", _RESTART)
    return ok(f"Running, as process {welcome['pid']}.")


def check_shell_hook() -> Finding:
    shell = rc_file.login_shell()
    if shell is None:
        return warn("$SHELL is not bash, zsh or fish, so there is no hook for it.", "Run tests with `pair run --`.")
    if rc_file.has_hook(shell):
        return ok(f"It is in {rc_file.of(shell)}.")
    return warn(f"Not in {rc_file.of(shell)}, so commands outside Neovim go unseen.", "Run `pair setup`.")


def check_agents() -> Finding | None:
    found = {agent.title: agents.check(agent) for agent in agents.installed()}
    if wrong := {title: finding for title, finding in found.items() if finding.status != "ok"}:
        mends = dict.fromkeys(finding.mend or "" for finding in wrong.values())
        return warn(" ".join(f"{title}: {finding.text}" for title, finding in wrong.items()), " ".join(mends))
    return ok(f"The hook and the MCP server are set up for {', '.join(found)}.") if found else None


def check_model() -> Finding:
    model = _config().model
    if model is None:
        return ok("None is set, so Pair runs on rules alone. `pair setup` looks for a local one.")
    return model_check.check(model)


def check_watcher() -> Finding | None:
    watcher = _config().watcher
    if watcher is None:
        return None
    found = None
    # A database that is missing or damaged is the matter of another check.
    with contextlib.suppress(sqlite3.Error), _read_only_database() as database:
        found = database.execute("SELECT auc FROM watchercheck WHERE model = ?", [watcher.identity]).fetchone()
    if found is None:
        return ok(f"{watcher.model} takes its self-check at your next edit or run. Until then the rules score moments.")
    result = f"{watcher.model} got AUC {found[0]:.2f} in its self-check"
    if found[0] >= PASSING_AUC:
        return ok(f"{result}, so it scores moments.")
    return warn(
        f"{result}, under {PASSING_AUC}, so the rules score moments and drift goes unnoticed.",
        'Set "watcherModel" to a stronger model.',
    )


def check_wording() -> Finding | None:
    model = _config().model
    if model is None:
        return None
    standing = None
    with contextlib.suppress(sqlite3.Error), _read_only_database() as database:
        query = "SELECT correct, out_of, passed, at FROM standing WHERE model = ?"
        for correct, out_of, passed, at in database.execute(query, [model.identity]):
            standing = Standing(model=model.identity, correct=correct, out_of=out_of, passed=passed, at=at)
    words = f"{model.model} {standing_in_words(standing)}."
    return warn(words, 'Set "model" to a stronger model.') if standing and not standing.passed else ok(words)


def check_speech() -> Finding:
    return voice_check.check_model(_config())


def check_recorder() -> Finding | None:
    return voice_check.check_recorder(_config())


def check_board() -> Finding | None:
    board = _config().board
    if board is None or shutil.which(board) is None:
        return None
    if _first_line(board, "space", "list") is None:
        mend = 'See what it says when you run it, or set "board": null.'
        return warn(f"`{board} space list` fails, so no goal comes from the board.", mend)
    return ok(f"`{board}` answers.")


# A check that returns None has nothing to say.
CHECKS: list[Callable[[], Finding | None]] = [
    check_program,
    check_neovim,
    check_plugin,
    check_git,
    check_config,
    check_folders,
    check_database,
    check_daemon,
    check_shell_hook,
    check_agents,
    check_model,
    check_wording,
    check_watcher,
    check_speech,
    check_recorder,
    check_board,
]


def findings() -> Iterator[tuple[str, Finding]]:
    """Each check's name and what it found, as soon as it is known."""
    for check in CHECKS:
        try:
            finding = check()
        except (PairError, OSError) as error:
            finding = warn(f"Not checked: {error}", "Mend that, and run `pair doctor` again.")
        if finding:
            yield check.__name__.removeprefix("check_").replace("_", "-"), finding


def _read_only_database() -> contextlib.closing[sqlite3.Connection]:
    return contextlib.closing(sqlite3.connect(f"{paths.database_file().as_uri()}?mode=ro", _ANSWER_SECONDS, uri=True))


def _config() -> config.Config:
    try:
        return config.load(paths.config_file()).config
    except PairError as error:
        raise PairError("the config is broken.") from error


def _first_line(*command: str) -> str | None:
    """The first line that a command prints. None when it is missing, fails or hangs."""
    try:
        ran = capture_blocking(command, None, _ANSWER_SECONDS)
    except OSError:
        return None
    return None if ran.code else ran.stdout.decode(errors="replace").partition("\n")[0]
