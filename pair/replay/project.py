"""A script's project: a scratch git repository, and the config that points into it."""

import os
import re
from datetime import UTC, datetime, timedelta
from pathlib import Path

from pair.git.runner import git_blocking
from pair.replay.script import Header


class ScratchProject:
    def __init__(self, header: Header, scratch: Path) -> None:
        self._header = header
        self.root = scratch / "projects" / header.project

    def settings(self) -> dict[str, object]:
        """The script's config with whole paths, which are not known when a script is written."""
        settings = dict(self._header.config)
        if isinstance(commands := settings.get("testOnSave"), dict):
            settings["testOnSave"] = {str(self.root / folder): command for folder, command in commands.items()}
        if isinstance(calendars := settings.get("calendars"), list):
            settings["calendars"] = [
                str(self.root / path) if isinstance(path, str) and not path.startswith("~") else path
                for path in calendars
            ]
        return settings

    def make(self) -> None:
        """Make the repository, with the script's files committed yesterday."""
        self.root.mkdir(parents=True)
        for file, text in self._header.files.items():
            self.write(file, text)
        self.git("init", "-q", "--template=", "-b", self._header.branch)
        self.commit("Before the replay", datetime.now(UTC) - timedelta(days=1))

    def write(self, file: str, text: str | None) -> None:
        if text is None:
            (self.root / file).unlink()
        else:
            (self.root / file).parent.mkdir(parents=True, exist_ok=True)
            (self.root / file).write_bytes(text.encode(errors="replace"))

    def commit(self, message: str, at: datetime, amend: bool = False) -> None:
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "--amend" if amend else "--no-amend", "-m", message, at=at)

    def git(self, *arguments: str, at: datetime | None = None) -> None:
        """Run git with none of the user's config, dated by the virtual clock."""
        users = (name for name in os.environ if re.match("GIT_(?!CONFIG_(COUNT|KEY_|VALUE_))", name))
        environment = {**dict.fromkeys(users), "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
        for role in ("AUTHOR", "COMMITTER"):
            environment |= {f"GIT_{role}_NAME": "Replay", f"GIT_{role}_EMAIL": "replay@example.com"}
            environment[f"GIT_{role}_DATE"] = f"@{int((at or datetime.now(UTC)).timestamp())} +0000"
        git_blocking(self.root, *arguments, env=environment)
