"""A checkout's commits and index, and what git answers about them."""

import hashlib
import os
import time
from typing import NamedTuple


def write(file, text):
    """Stamped with the simulated time, since two real writes may or may not share a tick of the kernel's clock."""
    stamp = max(time.time_ns(), file.stat().st_mtime_ns + 1 if file.exists() else 0)
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)
    os.utime(file, ns=(stamp, stamp))


class Commit(NamedTuple):
    hash: str
    seconds: int
    subject: str
    # Each file's text, before and after.
    before: dict
    tree: dict


def _name_of(text):
    return hashlib.sha1(text.encode()).hexdigest()


class Git:
    """It tracks `files`, and ignores all others. A worktree shares the commits of `main`."""

    def __init__(self, root, files, main=None):
        self._root, self._files = root, files
        self._folder = main._folder / "worktrees" / root.name if main else root / ".git"
        self._commits, self._blobs = (main._commits, main._blobs) if main else ({}, {})
        self._checkouts = main._checkouts if main else []
        self._checkouts.append(self)
        # Newest first.
        self._log = []
        # The commit that was fetched, and the one that it builds on.
        self._upstream = self._base = None
        write(self._folder / ("commondir" if main else "description"), "../..\n")
        if main:
            write(root / ".git", f"gitdir: {self._folder}\n")
        else:
            write(self._folder / "config", '[remote "origin"]\n')
        self.commit("Begin", seconds_ago=86400)

    @property
    def head(self):
        return self._log[0]

    def switch(self, branch):
        self.branch = branch
        write(self._folder / "HEAD", f"ref: refs/heads/{branch}\n")

    def stage(self):
        self._index = self.on_disk()
        write(self._folder / "index", "")

    def commit(self, subject, seconds_ago=0):
        self.stage()
        self._log.insert(0, self._made(subject, self._index, seconds_ago))
        write(self._folder / "logs/HEAD", self.head.hash)

    def fetch(self, subject, file, line):
        """Someone else has changed that line."""
        lines = self.head.tree[file].split("\n")
        lines[line - 1] = "theirs = 0"
        self._upstream, self._base = self._made(subject, self.head.tree | {file: "\n".join(lines)}), self.head
        write(self._folder / "FETCH_HEAD", self._upstream.hash)

    def answer(self, verb, arguments, asked=()):
        """`asked` has the lines of its standard input."""
        named = [self._commits[word] for word in (*arguments, *asked) if word in self._commits]
        match verb, *arguments:
            case "symbolic-ref", *_:
                return f"refs/heads/{self.branch}\n"
            case "config", *_:
                return "Test\n"
            case "status", *_:
                return "".join(f" M {file}\0" for file, text in self.on_disk().items() if text != self.head.tree[file])
            case "ls-files", "-zco", *_:
                return "\0".join(self._files)
            case "grep", _, "-IhcE", *_:
                return "4\n"
            case "rev-parse", "--branches", *_:
                return "\n".join([*(one.head.hash for one in self._checkouts), "--"])
            case "rev-parse", "@{upstream}", *_ if self._upstream:
                return f"{self._upstream.hash}\norigin/main\n"
            case "merge-base", *_:
                return self._base.hash
            case "rev-list", "--no-merges", *_:
                return "\n".join(commit.hash for one in self._checkouts for commit in one._log)
            case "cat-file", "blob", name:
                return self._text_of(name)
            case "cat-file", option:
                return "".join(self._described(name, with_text=option == "--batch") for name in asked)
            case "diff", "--cached", *_:
                return self._raw(self.head.tree, self._index)
            case "diff-tree", *_:
                return self._raw(named[0].tree, named[1].tree)
            case "log", *_:
                return self._logged(arguments, named)
            case "rev-parse" | "rev-list" | "worktree" | "ls-files" | "grep", *_:
                return ""
        raise NotImplementedError(f"git {verb} {arguments}")

    def _logged(self, options, named):
        if "--raw" in options:
            return "".join(f"{one.hash}\0{self._raw(one.before, one.tree)}" for one in named)
        if "--stdin" in options:
            return "".join(f"\0\0{one.hash}\0{one.seconds} Test\0{one.subject}\0." for one in named)
        if "--format=%an: %s" in options:
            return f"Other: {self._upstream.subject}\n"
        moves = self._log if "--date=unix" in options else []
        return "".join(f"{name}\0HEAD@{{{at}}}\0commit: {what}\0me\0me\0{at}\0{what}\n" for name, at, what, *_ in moves)

    def on_disk(self):
        return {file: (self._root / file).read_text() for file in self._files}

    def _made(self, subject, tree, seconds_ago=0):
        name, before = _name_of(f"{self._root.name} {len(self._commits)}"), self.head.tree if self._log else {}
        self._commits[name] = Commit(name, int(time.time()) - seconds_ago, subject, before, tree)
        return self._commits[name]

    def _blob(self, text):
        self._blobs[_name_of(text)] = text
        return _name_of(text)

    def _text_of(self, name):
        commit, _, file = name.partition(":./")
        found = self.head if commit == "HEAD" else self._commits.get(commit)
        return found.tree.get(file) if found else self._blobs.get(name)

    def _described(self, name, with_text):
        if name == "HEAD":
            return f"{self.head.hash} commit 1\n"
        if (text := self._text_of(name)) is None:
            return f"{name} missing\n"
        return f"{self._blob(text)} blob {len(text.encode())}\n" + f"{text}\n" * with_text

    def _raw(self, old, new):
        changed = [file for file in old if old[file] != new[file]]
        return "".join(f":100644 100644 {self._blob(old[one])} {self._blob(new[one])} M\0{one}\0" for one in changed)
