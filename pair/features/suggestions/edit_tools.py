"""The tools that change code: `suggest`, and the Driver's `edit`."""

import asyncio
from dataclasses import dataclass, field, replace
from functools import partial

from pair.config import DriveConfig
from pair.engine.contract.tools import AboutAnswer, ToolAccess
from pair.errors import PairError
from pair.privacy.cleaning import cleaned
from pair.tools.replacements import EXPLAINED, Replacement, change_of
from pair.tools.tool import Tool
from pair.tools.trying import RETURNS, Trier, Verdict
from pair.workspace.change import Change

_EDITOR_SECONDS = 30


class AboutChange(AboutAnswer):
    change: Change
    title: str


class SuggestionWanted(AboutChange):
    """Without `tried` it only asks whether the change may be offered, which is settled before any test runs."""

    tried: str | None = None


class EditWanted(AboutChange):
    pass


class EditsTried(AboutAnswer):
    """The user's tests have run on all the edits so far."""

    words: str


@dataclass(frozen=True)
class Ruling:
    """The daemon's reply to a tool call that wants a change: why not, or None to go ahead."""

    objection: str | None = None


def suggest_tool(access: ToolAccess) -> Tool[Replacement]:
    suggester = _Suggester(access)
    description = f"Offer one change to the code. {EXPLAINED}"
    return Tool("suggest", description, Replacement, suggester.suggest, choices=access.path_choices)


def edit_tool(access: ToolAccess) -> Tool[Replacement]:
    driver, most = _Driver(access), (access.drive or DriveConfig()).edits
    description = (
        "The user has handed you the keyboard: make the changes that they ask for with this, and not with suggest. "
        f"It makes one at once, and {most} at most. `path`, `old` and `new` are as for suggest."
    )
    return Tool("edit", description, Replacement, driver.edit, most, access.path_choices, review=driver.review)


@dataclass
class _Suggester:
    """Tries each change before it is offered, and sends one that broke something back to the model first."""

    access: ToolAccess
    trier: Trier | None = None
    returned: list[tuple[Change, Verdict]] = field(default_factory=list)
    has_offered: bool = False

    async def suggest(self, call: Replacement) -> str:
        if self.has_offered:
            raise PairError("the limit is 1 for one answer.")
        access, files = self.access, await self.access.files()
        change = await asyncio.to_thread(change_of, files, call)
        wanted = SuggestionWanted(access.project, access.answer, change, call.title)
        await _put(access, wanted)
        verdict = next((verdict for earlier, verdict in self.returned if earlier == change), None)
        if verdict is None:
            self.trier = self.trier or Trier(await access.user_tests(), access.note_run)
            self.trier.allows = partial(self._is_allowed, change)
            verdict = await self.trier.try_changes(files, [change])
            if verdict.breakage and len(self.returned) < RETURNS:
                self.returned.append((change, verdict))
                access.tell(f"A suggestion goes back to the model: {verdict.words}.")
                advice = "Suggest a better one or, if that is intended, the same again."
                return f"It was not shown to the user: {verdict.words}. {advice}\n{verdict.breakage}"
        await _put(access, replace(wanted, tried=verdict.words))
        self.has_offered = True
        return f"It is shown to the user as a diff ({verdict.words}). The file changes only if they take it."

    async def _is_allowed(self, change: Change, command: str) -> bool:
        """A yes counts only for code that the user can read whole, so none is asked for what the chat would mask."""
        diff = "\n".join([str(change.place), *change.diff()])
        return cleaned(diff).split() == diff.split() and await self.access.approves(command, "that change", diff)


@dataclass
class _Driver:
    """Makes each edit at once, and tries them together when the model has finished."""

    access: ToolAccess
    # Each edited file before its first edit, and after its latest.
    before: dict[str, list[str]] = field(default_factory=dict)
    after: dict[str, list[str]] = field(default_factory=dict)
    trier: Trier | None = None
    has_untried_edits: bool = False
    returns: int = 0

    async def edit(self, call: Replacement) -> str:
        access, files = self.access, await self.access.files()
        change = await asyncio.to_thread(change_of, files, call)
        before = await asyncio.to_thread(files.unmasked, change.file) or [""]
        await _put(access, EditWanted(access.project, access.answer, change, call.title))
        self.before.setdefault(change.file, before)
        self.after[change.file] = change.restored(before).applied_to(before)
        self.has_untried_edits = True
        access.unapproved_edits.add(change.file)
        return f"Edited {change.place}. It is not saved."

    async def review(self, may_go_on: bool) -> str | None:
        if not self.has_untried_edits:
            return None
        self.has_untried_edits = False
        access, now = self.access, await self.access.files()
        self.trier = self.trier or Trier(
            await access.user_tests(), access.note_run, access.approves_on_edits, "you did not say yes"
        )
        before, after = replace(now, buffers=now.buffers | self.before), replace(now, buffers=self.after | now.buffers)
        verdict = await self.trier.compare(before, after)
        access.world.report(EditsTried(access.project, access.answer, verdict.words))
        if not (may_go_on and verdict.breakage and self.returns < RETURNS):
            return None
        access.tell(f"The edits go back to the model: {verdict.words}.")
        self.returns += 1
        advice = "Your edits are in place. Mend that with more edits or, if it is intended, say so."
        return f"{verdict.words}. {advice}\n{verdict.breakage}"


async def _put(access: ToolAccess, wanted: AboutChange) -> None:
    try:
        async with asyncio.timeout(_EDITOR_SECONDS):
            ruling = await access.world.ask(wanted, Ruling)
    except TimeoutError:
        raise PairError("Neovim did not answer.") from None
    if ruling.objection:
        raise PairError(ruling.objection)
