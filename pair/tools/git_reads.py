"""The listed git commands, run so that no config starts a program and no private file's contents come out."""

import os
import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from pair.errors import PairError
from pair.git.runner import read_environment, run_git, without_filters
from pair.tools.allowed_commands import Listed
from pair.tools.paths import inside, is_closed
from pair.tools.programs import Output, located, output_of
from pair.workspace.files import Files

_SETTINGS = {
    "core.quotePath": "false",
    "diff.autoRefreshIndex": "false",
    "log.follow": "false",
    "mailmap.file": os.devnull,
    "status.submoduleSummary": "false",
    **{f"gpg.{kind}program": os.devnull for kind in ("", "openpgp.", "x509.", "ssh.")},
}
_DIFFING = ("--no-ext-diff", "--no-textconv", "--no-renames", "--ignore-submodules=all", "--relative", "--no-color")
_ADDED = {
    "diff": _DIFFING,
    "show": _DIFFING,
    "log": (*_DIFFING, "-n30"),
    "status": ("--ignore-submodules=all",),
    "blame": ("--no-textconv", "--no-ignore-revs-file"),
}
# The options that choose what is compared, as opposed to how it is shown.
_CHOOSES = re.compile(r"-n?\d*|-[SG].*|--(cached|staged|all|no-merges|max-count|since|until|author|grep)(=.*)?")
_OPENS_FILES = re.compile(r"-[puUSG].*|--(patch|unified=.*)")
_PASSES = 6


@dataclass(frozen=True)
class Git:
    files: Files
    program: str
    environment: dict[str, str]
    aliases: dict[str, str]

    @classmethod
    async def of(cls, files: Files) -> Self:
        program = located("git", files.root)
        found = await run_git(files.root, ["config", "-z", "--get-regexp", r"^alias\."], {}, program=program)
        entries = filter(None, os.fsdecode(found.stdout).split("\0"))
        aliases = dict(entry.removeprefix("alias.").partition("\n")[::2] for entry in entries)
        return cls(files, program, read_environment(_SETTINGS), aliases)

    async def ask(self, *arguments: str) -> str | None:
        """Git's output, or None when it fails."""
        finished = await run_git(self.files.root, arguments, self.environment, program=self.program)
        return None if finished.code else os.fsdecode(finished.stdout)

    async def _for_files(self) -> Self:
        """This git, made safe for commands that open files. Outside a repository `git diff` would compare any two."""
        if await self.ask("rev-parse", "--is-inside-work-tree") != "true\n":
            raise PairError("the project is not a git repository.")
        settings = _SETTINGS | await without_filters(self.files.root, self.program)
        return replace(self, environment=read_environment(settings))

    async def uncommitted(self, path: str) -> list[str]:
        """The open files under `path` that may differ from the last commit: changed, new, or held by an editor."""
        git, spec = await self._for_files(), ("-z", "--", f":(literal){path}")
        tracked = await git.ask("ls-files", *spec) or ""
        changed = await git.ask("diff-index", "--name-only", "--relative", "--ignore-submodules", "HEAD", *spec)
        new = await git.ask("ls-files", "--others", "--exclude-standard", *spec) or ""
        known = set(tracked.split("\0"))
        held = [name for name in self.files.buffers if name in known or not (self.files.root / name).exists()]
        # With no commit yet, every file is new.
        names = {*(tracked if changed is None else changed).split("\0"), *new.split("\0"), *held}
        return sorted(
            name for name in names if name and Path(name).is_relative_to(path) and not is_closed(self.files, name)
        )

    async def run(self, listed: Listed) -> Output:
        return await (await self._for_files())._run(listed)

    async def _run(self, listed: Listed) -> Output:
        verb = listed.name.removeprefix("git ")
        revisions, paths = await self._operands(verb, listed)
        start = [verb, *_ADDED.get(verb, ())]
        if verb == "blame":
            specs = paths
        else:
            specs = [f":(literal){path}" for path in paths] or (["."] if verb in ("status", "diff") else [])
        opens = verb == "log" and any(_OPENS_FILES.fullmatch(option[0]) for option in listed.options)
        # A graph changes which commits are shown, and cannot be drawn around a list of names.
        flags = [word for option in listed.options if not (opens and option == ("--graph",)) for word in option]
        left_out: list[str] = []
        if opens or verb == "diff" or (verb == "show" and not any(":" in revision for revision in revisions)):
            chosen = [word for option in listed.options if _CHOOSES.fullmatch(option[0]) for word in option]
            specs = specs or ["."]
            left_out = await self._private_among([*start, *chosen, "--name-only", "-z", "--format=", *revisions], specs)
        argv = [self.program, "--no-pager", *start, *flags, *revisions, "--", *specs, *map(_without, left_out)]
        code, text = await output_of(argv, self.files.root, env=self.environment)
        return Output(code, f"{text}\n[private files are left out]" if left_out else text)

    async def _operands(self, verb: str, listed: Listed) -> tuple[list[str], list[str]]:
        """Only commits count as revisions, since a blob's hash would open any file."""
        revisions, paths = [], [inside(self.files, path) for path in listed.paths]
        for word in listed.operands:
            revision, colon, path = word.partition(":")
            if verb == "show" and colon and len(listed.operands) == 1 and await self._are_commits(revision):
                revisions.append(f"{revision}:./{inside(self.files, path)}")
            elif verb in ("diff", "show", "log", "blame") and not colon and await self._are_commits(word):
                revisions.append(word)
            elif os.path.lexists(self.files.root / (name := inside(self.files, word))):
                paths.append(name)
            else:
                raise PairError(f"{word} is neither a commit nor a file of the project.")
        return revisions, paths

    async def _are_commits(self, span: str) -> bool:
        ends = [end for end in re.split(r"\.\.\.?", span, maxsplit=1) if end]
        asked = [await self.ask("rev-parse", "-q", "--verify", "--end-of-options", f"{end}^{{commit}}") for end in ends]
        return bool(asked) and all(asked)

    async def _private_among(self, naming: list[str], specs: list[str]) -> list[str]:
        """Leaving a file out can bring older commits into a log, so this asks until no private file is left."""
        private: list[str] = []
        prefix = (await self.ask("rev-parse", "--show-prefix") or "").removesuffix("\n")
        for _ in range(_PASSES):
            names = await self.ask(*naming, "--", *specs, *map(_without, private))
            if names is None:
                raise PairError("git cannot compare that.")
            # A tag's message comes before the first name.
            spelled = {each for name in names.split("\0") for each in (name, name.rpartition("\n")[2]) if each}
            # A merge's files are named from the repository's top, even in a project that is a folder of it.
            spelled |= {name.removeprefix(prefix) for name in spelled}
            found = {name for name in spelled if is_closed(self.files, name)}
            if not found:
                return private
            private += sorted(found)
        raise PairError("it would print private files.")


def _without(name: str) -> str:
    return f":(exclude,literal){name}"
