"""`pair uninstall`: taking back what `pair setup` added, and nothing else."""

import contextlib
from functools import partial
from pathlib import Path

from pair import paths
from pair.agents import AGENTS
from pair.daemon import client
from pair.install import agents, changes, config_entry, plugin, rc_file
from pair.install.changes import Change, TextChange
from pair.install.receipt import AgentFile, Receipt
from pair.install.setup import User, run_each
from pair.shells import hooks


def uninstall(user: User) -> None:
    receipt = Receipt.load()
    rc_files = receipt.rc_files | {rc_file.of(shell) for shell in hooks.SHELLS}
    agent_files = {*receipt.agent_files, *(file for agent in AGENTS.values() for file in agents.files_of(agent))}
    steps = [
        *(partial(_link, user, receipt, link) for link in sorted(receipt.links | {plugin.link()})),
        *(partial(_hook, user, receipt, file) for file in sorted(rc_files)),
        *(partial(_agent, user, receipt, file) for file in sorted(agent_files)),
        partial(_model, user, receipt),
        partial(_empty_folders, receipt),
        partial(_finish, user),
    ]
    run_each(steps, user, receipt)


def _is_gone(user: User, question: str, change: Change | None) -> bool:
    if change is None:
        return True
    if agreed := user.agrees(question, change):
        change.make()
    return agreed


def _link(user: User, receipt: Receipt, link: Path) -> None:
    if _is_gone(user, "Remove the plugin's link?", plugin.removing(link)):
        receipt.links.discard(link)
        receipt.created.discard(link)


def _hook(user: User, receipt: Receipt, file: Path) -> None:
    if _is_gone(user, "Remove the shell hook?", rc_file.removing(file, receipt)):
        for files in (receipt.rc_files, receipt.unended, receipt.created):
            files.discard(file)


def _agent(user: User, receipt: Receipt, file: Path) -> None:
    change = agents.removing(file, receipt.agent_files.get(file, AgentFile()), file in receipt.created)
    if _is_gone(user, "Take Pair out of this agent's settings?", change):
        receipt.agent_files.pop(file, None)
        receipt.created.discard(file)


def _model(user: User, receipt: Receipt) -> None:
    if receipt.model is None:
        return
    file = paths.config_file()
    old = changes.read(file)
    new = config_entry.remove(old or "", receipt.model)
    change = None
    if new is not None:
        change = TextChange(file, old, None if not new and file in receipt.created else new)
    elif old:
        user.tell(f"You have edited {file} since, so it stays as it is.")
    if _is_gone(user, "Remove the model from the config?", change):
        receipt.model = None
        receipt.created.discard(file)


def _empty_folders(receipt: Receipt) -> None:
    for folder in sorted(receipt.created, reverse=True):
        # One that holds anything is in use, and refuses.
        with contextlib.suppress(OSError):
            folder.rmdir()
            receipt.created.discard(folder)


def _finish(user: User) -> None:
    if client.stop():
        user.tell("The daemon has stopped. A Neovim or a chat that is still open starts it again.")
    if mention := plugin.mention():
        user.tell(f"{mention.file} names the plugin. You added that, so remove it by hand.")
    user.tell(f"Your notes and sessions stay in {paths.data_folder()}. Delete that folder to forget them.")
    if paths.config_file().exists():
        user.tell(f"Your config stays in {paths.config_file()}.")
    user.tell("To remove the program, uninstall pair-nvim with the tool that installed it.")
