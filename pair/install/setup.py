"""`pair setup`: the plugin, the shell hook, agents and a model, each shown and agreed to before it is changed."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Protocol

from pair import config, paths
from pair.agents.agent import Agent
from pair.errors import PairError
from pair.install import agents, changes, config_entry, plugin, program, rc_file, servers
from pair.install.changes import Change, TextChange
from pair.install.receipt import AgentFile, Receipt
from pair.shells import hooks


class User(Protocol):
    def tell(self, text: str) -> None: ...

    def agrees(self, question: str, change: Change) -> bool: ...

    def choose(self, question: str, choices: Sequence[str]) -> int: ...


def run_each(steps: Sequence[Callable[[], None]], user: User, receipt: Receipt) -> None:
    """Run every step, also after one has failed. The first failure is raised at the end."""
    failures = []
    for step in steps:
        try:
            step()
        except PairError as error:
            failures.append(str(error))
        except OSError as error:
            failures.append(f"Cannot change {error.filename or 'a file'}: {error.strerror}.")
        receipt.save()
    for failure in failures[1:]:
        user.tell(failure)
    if failures:
        raise PairError(failures[0])


def set_up(user: User, server: str | None, find_model: bool) -> None:
    """Offer each part of the set-up. `server` is a base URL to ask for models in place of the usual ones."""
    receipt = Receipt.load()
    steps: list[Callable[[], None]] = [lambda: _plugin(user, receipt), lambda: _hook(user, receipt)]
    steps += [partial(_agent, user, receipt, one, file) for one in agents.installed() for file in agents.files_of(one)]
    if find_model:
        steps.append(lambda: _model(user, receipt, server))
    run_each(steps, user, receipt)
    if not program.is_on_path():
        user.tell(f"Neovim looks for `pair` on PATH. Add {program.path().parent} to it.")
    user.tell("`pair doctor` checks each part, and `pair uninstall` takes back what was added.")


def _offer(user: User, receipt: Receipt, question: str, change: Change) -> bool:
    if not user.agrees(question, change):
        return False
    # The data folder comes first: it stays after an uninstall, and it is made private.
    paths.private_folder(paths.data_folder())
    created = changes.missing(change.path)
    change.make()
    receipt.created.update(created)
    return True


def _plugin(user: User, receipt: Receipt) -> None:
    mention = plugin.mention()
    if mention and mention.of == "this copy":
        user.tell(f"Plugin: already named in {mention.file}.")
        return
    if plugin.is_linked():
        user.tell(f"Plugin: already linked at {plugin.link()}.")
    elif _offer(user, receipt, "Load the plugin in every Neovim?", plugin.adding()):
        receipt.links.add(plugin.link())
        user.tell("Plugin: linked.")
    if mention and mention.of == "another copy":
        instead = f"Put this in its place:\n\n  {plugin.lazy_spec()}" if plugin.uses_lazy() else "Take that line out."
        user.tell(f"{mention.file} names another copy of the plugin. {instead}")
    elif not mention and plugin.uses_lazy():
        user.tell(f"lazy.nvim loads only what it is given. Add this to your specs:\n\n  {plugin.lazy_spec()}")


def _hook(user: User, receipt: Receipt) -> None:
    shell = rc_file.login_shell()
    if shell is None:
        user.tell("Shell hook: there is one for bash, zsh and fish, and $SHELL is none of them. `pair run` needs none.")
    elif rc_file.has_hook(shell) or (change := rc_file.adding(shell)).new == change.old:
        hooks.write_files()
        user.tell(f"Shell hook: already in {rc_file.of(shell)}.")
    elif _offer(user, receipt, f"Let Pair see the commands you run in {shell}?", change):
        receipt.rc_files.add(change.path)
        if rc_file.is_unended(change.old):
            receipt.unended.add(change.path)
        user.tell("Shell hook: added. It works in shells started from now on.")


def _agent(user: User, receipt: Receipt, agent: Agent, file: Path) -> None:
    record = receipt.agent_files.get(file, AgentFile()).model_copy(deep=True)
    change, has_hooks = agents.adding(agent, file, record), file == agent.hooks_file()
    wishes = [f"let Pair see what {agent.title} runs and edits"] if has_hooks else []
    wishes += [f"let {agent.title} search Pair's memory"] if file == agents.files_of(agent)[-1] else []
    if change.new == change.old:
        user.tell(f"{agent.title}: already in {file}.")
    elif _offer(user, receipt, f"L{', and '.join(wishes)[1:]}?", change):
        receipt.agent_files[file] = record
        if change.old is None:
            # The agent may come to keep its keys there.
            file.chmod(0o600)
        user.tell(f"{agent.title}: added. {agent.after_setup if has_hooks else ''}".rstrip())


def _model(user: User, receipt: Receipt, server: str | None) -> None:
    file = paths.config_file()
    if model := config.load(file).config.model:
        user.tell(f"Model: already {model.model}. To change it, edit {file}.")
        return
    found = _search(server)
    if not found:
        user.tell(f"Model: no Ollama, llama.cpp or LM Studio here has one. Pair works without, or set one in {file}.")
        return
    base_url, name = found[user.choose("Which model?", [f"{name} at {url}" for url, name in found])]
    old = changes.read(file)
    new, entry = config_entry.add(old or "", base_url, name)
    if _offer(user, receipt, f"Use {name} for answers and debriefs?", TextChange(file, old, new)):
        receipt.model = entry
        user.tell(f"Model: {name}.")


def _search(server: str | None) -> list[tuple[str, str]]:
    """Base URLs with a model's name. Only a server that the user named has to have one."""
    found = []
    for url in [server] if server else servers.USUAL:
        try:
            found += [(url, name) for name in servers.chat_models(url)]
        except PairError:
            if server:
                raise
    if server and not found:
        raise PairError(f"{servers.shown(server)} has no local model that can chat.")
    return found
