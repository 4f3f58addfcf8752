"""The board (Shepherdr): finding the task that a branch is for, through the board's own command."""

import json
import logging
import os
import re
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from pair.privacy.cleaning import cleaned_line
from pair.privacy.plain import plain
from pair.processes.run import capture

CALL_SECONDS = 5.0
MAX_PAGES = 40
_TITLE_CHARS = 300

_SPACE_ROW = re.compile(r"\s*(\S.*?) {2,}(\S+)(?: {2,}([/~].*?))?(?: {2,}\[?github:\S+)?\s*")
_PREFIX = re.compile(r"\w[\w-]*")
# A number that opens a part of the branch's name. A date, a release number and the 8 of `utf-8` name no task.
_LEADING_NUMBER = re.compile(
    r"(?:^|/)(?:(?:task|issue|work|fix|bug|feat|feature)[-_]|#)?([0-9]{1,7})(?![-_][0-9]{1,2}[-_][0-9])(?=[-_/]|$)",
    re.IGNORECASE,
)
_RELEASE = re.compile(r"(?:^|/)releases?/", re.IGNORECASE)

_log = logging.getLogger(__name__)


class BoardTask(NamedTuple):
    id: str
    title: str


class _Space(NamedTuple):
    name: str
    prefix: str
    folder: str


async def find_task(program: str, main_checkout: Path, repository_name: str, branch: str) -> BoardTask | None:
    """The task of this repository's space whose number is in `branch`. None also when the board gives no answer."""
    # A relative path would name a program inside the repository.
    executable = shutil.which(os.path.expanduser(program))  # noqa: PTH111
    if not executable or not Path(executable).is_absolute() or not re.search("[0-9]", branch):
        return None
    board = _Board(executable, main_checkout)
    try:
        spaces = await board.spaces()
        space = _own_space(spaces, main_checkout, repository_name)
        number = _task_number(branch, space, spaces) if space else None
        if space is None or number is None:
            return None
        task_id = f"{space.prefix}-{number}"
        return await board.shown_task(task_id) or await board.listed_task(space.name, task_id)
    except (OSError, ValueError) as error:
        _log.info("The board gave no answer (%s).", type(error).__name__)
        return None


@dataclass(frozen=True)
class _Board:
    executable: str
    folder: Path

    async def spaces(self) -> list[_Space]:
        text = await self._call("space", "list")
        if isinstance(rows := _parse(text), list):
            spaces = [
                _Space(*(str(row.get(field) or "") for field in _Space._fields))
                for row in rows
                if isinstance(row, dict) and not row.get("home")
            ]
        else:
            lines = [line for line in plain(text).splitlines() if "(home space)" not in line and len(line) < 5000]
            spaces = [_Space(*row.groups("")) for line in lines if (row := _SPACE_ROW.fullmatch(line))]
        return [space for space in spaces if _PREFIX.fullmatch(space.prefix)]

    async def shown_task(self, task_id: str) -> BoardTask | None:
        pieces: list[str] = []
        onward: tuple[str, ...] = ()
        for _ in range(MAX_PAGES):
            reply = _parse(await self._call("task", "show", task_id, "--json", *onward))
            if not isinstance(reply, dict) or "id" in reply or not isinstance(reply.get("data"), str):
                return _task(reply, task_id, "name")
            pieces.append(reply["data"])
            if reply.get("nextFrom") is None:
                return _task(_parse("".join(pieces)), task_id, "name")
            onward = (*_option("--from", reply["nextFrom"]), *_option("--revision", reply.get("revision")))
        return None

    async def listed_task(self, space: str, task_id: str) -> BoardTask | None:
        """The way that is left when `show` refuses, as when the task changed between two pieces."""
        onward: tuple[str, ...] = ()
        for _ in range(MAX_PAGES):
            reply = _parse(await self._call("task", "list", *_option("--space", space), "--json", *onward))
            rows, after = (reply.get("tasks"), reply.get("next")) if isinstance(reply, dict) else (reply, None)
            for row in rows if isinstance(rows, list) else ():
                if task := _task(row, task_id, "title"):
                    return task
            if after in (None, "") or onward == _option("--after", after):
                break
            onward = _option("--after", after)
        return None

    async def _call(self, *arguments: str) -> str:
        """The command's output. A refusal comes on stdout too, and counts as none."""
        finished = await capture([self.executable, *arguments], self.folder, CALL_SECONDS)
        return finished.stdout.decode("utf-8-sig", errors="replace") if finished.code == 0 else ""


def _option(flag: str, value: object) -> tuple[str, ...]:
    """A value that starts with a dash is joined to its flag, or it would be read as another."""
    return (f"{flag}={value}",) if str(value).startswith("-") else (flag, str(value))


def _parse(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def _task(row: object, task_id: str, title_field: str) -> BoardTask | None:
    if not isinstance(row, dict) or str(row.get("id")).upper() != task_id.upper():
        return None
    title = row.get(title_field)
    title = cleaned_line(title)[:_TITLE_CHARS] if isinstance(title, str) else ""
    return BoardTask(row["id"], title) if title else None


def _own_space(spaces: list[_Space], main_checkout: Path, repository_name: str) -> _Space | None:
    named = [space for space in spaces if space.name.casefold() == repository_name.casefold()]
    named.sort(key=lambda space: space.name != repository_name)
    here = [space for space in (*named, *spaces) if _is_folder(space.folder, main_checkout)]
    return next(iter(here or named), None)


def _is_folder(folder: str, checkout: Path) -> bool:
    try:
        path = Path(folder).expanduser()
        return path.is_absolute() and path.samefile(checkout)
    except (OSError, ValueError, RuntimeError):
        return False


def _task_number(branch: str, own: _Space, spaces: list[_Space]) -> int | None:
    if (number := _number_after(own.prefix, branch)) is not None:
        return number
    if _RELEASE.search(branch) or any(_number_after(space.prefix, branch) is not None for space in spaces):
        return None
    found = _LEADING_NUMBER.search(branch)
    return int(found[1]) if found else None


def _number_after(prefix: str, branch: str) -> int | None:
    found = re.search(rf"(?:^|[/_-]){re.escape(prefix)}[-_]?([0-9]{{1,7}})(?=[-_/]|$)", branch, re.IGNORECASE)
    return int(found[1]) if found else None
