"""The steps of a race. Each can be started again after a crash, and then takes up where the last one was."""

import asyncio
import os
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import replace

from pair.config import ModelConfig
from pair.engine.effects import Job, World
from pair.errors import PairError
from pair.features.checking.jobs import checker_in
from pair.features.races import digest, events, merging, prompts, submission
from pair.features.races.brief import Briefing
from pair.features.races.merging import Merge
from pair.features.races.protected import Protection
from pair.features.races.racers import ENTRY_VARIABLE, PYTHON_VARIABLES, Entry, Racer, ignore_file_beside
from pair.features.races.site import Site, tail
from pair.git import worktrees
from pair.git.runner import GitError, listed_files
from pair.git.worktrees import Worktree
from pair.jobs.command_output import read_as_event
from pair.models import race_rubric
from pair.models.race_rubric import Attempt, Checked
from pair.models.race_terms import number
from pair.privacy.quoting import quotable
from pair.processes import detached
from pair.workspace.command_paths import paths_into

_SETUP_HINT = (
    "A fresh worktree has only what is committed, so no .venv or node_modules: --setup CMD prepares each one. "
    "Commands run in the project's root."
)


class Step(Job):
    site: Site

    def failed(self, reason: str) -> events.Stepped:
        return events.Faltered(self.site, reason)


async def _measure(site: Site, commit: str) -> events.Measure:
    """The check in an untouched worktree. Raises PairError if it cannot run there."""
    tree, terms = site.worktree("base"), site.terms
    await site.open(tree, commit)
    for path in await asyncio.to_thread(
        paths_into, site.top, f"{terms.check}\n{terms.guard or ''}", tree.root, site.env
    ):
        # What is not committed, such as .venv, can only be had from there.
        if await listed_files(site.top, "ls-files", "--", f":(literal){path}"):
            raise PairError(f"A command names {path}, and so would not see the racers' work. Use a relative path.")
    check = await site.check(site.record(tree, "check"), tree.root)
    guard = await site.run(site.record(tree, "guard"), terms.guard, tree.root) if terms.guard else None
    for name, command, ran in (("check", terms.check, check), ("guard", terms.guard, guard)):
        if ran and (why := ran.why_unable()):
            raise PairError(f"The {name} `{command}` cannot run in a worktree: {why.rstrip('.')}. {_SETUP_HINT}")
    if terms.metric and check.passes and check.metric is None:
        raise PairError(f"--metric finds no number in the check's output, which ends: {check.last_line or '(empty)'}")
    litter = await submission.untracked(tree)
    await site.clear()
    return events.Measure(commit, check, guard is None or guard.passes, litter)


def _missing(site: Site, racers: Sequence[Racer], tree: Worktree | None) -> list[str]:
    """A sentence for each racer whose program cannot be found. A relative path starts in `tree`, or in the project."""
    folder, sentences = tree.root if tree else site.root, []
    for racer in racers:
        program = racer.argv(folder, folder, site.terms)[0]
        if not shutil.which(str(folder / program) if "/" in program else program, path=site.env.get("PATH")):
            sentences.append(f"{racer.name}'s program, {program}, is {'missing' if '/' in program else 'not on PATH'}.")
    return sentences


class TakeBaseline(Step):
    lane = "race"

    racers: Sequence[Racer]

    async def run(self, world: World) -> events.Baselined:
        site = self.site
        await site.clear()
        measure = await _measure(site, await worktrees.head(site.root))
        changed = await merging.is_changed(site.top)
        if race_rubric.meets(site.terms, measure.check):
            uncommitted = " Your uncommitted changes are no part of that." if changed else ""
            raise PairError(f"The goal is already met: the check {digest.outcome(measure.check)}.{uncommitted}")
        warnings = _missing(site, self.racers, None)
        if not measure.guarded:
            warnings.append("The guard fails now, and no attempt is kept until it passes.")
        if changed:
            warnings.append("Your uncommitted changes are not in the race, and a winner waits until they are gone.")
        return events.Baselined(site, measure, str(await site.protection(measure.commit)), warnings)


class Brief(Step):
    number: int
    racers: Sequence[Racer]
    briefing: Briefing
    # The user's tree as last measured.
    commit: str
    best: Checked
    partner: ModelConfig | None
    trusted: bool | None

    async def run(self, world: World) -> events.Briefed | events.Overtaken:
        site, best = self.site, self.best
        await site.clear()
        base, ref = await worktrees.head(site.root), await merging.current_ref(site.top)
        measure = None if base == self.commit else await _measure(site, base)
        if measure and race_rubric.meets(site.terms, best := measure.check):
            return events.Overtaken(site, measure)
        trees = [site.lane(self.number, racer.name) for racer in self.racers]
        for tree in trees:
            await site.open(tree, base)
            await submission.note_setup(site, tree, base)
            if missing := _missing(site, self.racers, tree):
                raise PairError(" ".join(missing))
        protected = str(await site.protection(base))
        text = self.briefing.text(protected, best)
        if self.partner:
            summary = await prompts.sum_up(checker_in(world, self.partner, self.trusted), text)
            text = self.briefing.text(protected, best, summary)
        return events.Briefed(site, ref, base, text, len(self.briefing.notes), measure)


class Run(Step):
    number: int
    base: str
    brief: str
    # One that the config no longer has as it was agreed to is left out, and is awaited if it has started.
    racers: Mapping[str, Racer]
    litter: Sequence[str]

    async def run(self, world: World) -> events.Raced:
        protection = await self.site.protection(self.base)
        entered = (self._attempt(name, protection) for name in self.site.terms.racers)
        return events.Raced(self.site, tuple(await asyncio.gather(*entered)))

    async def _attempt(self, name: str, protection: Protection) -> Attempt:
        site, tree = self.site, self.site.lane(self.number, name)
        record = site.record(tree, "racer")
        if str(tree.top) in site.spared:
            await detached.stop(record)
            return Attempt(racer=name, absent="you took it over")
        if name in self.racers and not detached.has_started(record):
            await detached.run(record, await self._order(self.racers[name], tree, protection))
        ended = await detached.wait(record)
        said = await asyncio.to_thread(quotable, "", ended.output, tree.root, tree.root, site.private)
        attempt = Attempt(racer=name, output=tail(said), absent=self._absence(ended, said))
        if attempt.absent:
            return attempt
        # Without this file git would take the worktree for part of whatever repository is above it.
        if not (tree.top / ".git").is_file():
            return attempt.model_copy(update={"absent": "it destroyed its worktree"})
        message = f"{site.terms.title}\n\nBy the racer {name}, in round {self.number}. The check: {site.terms.check}"
        try:
            commit = await submission.commit(site, tree, self.base, self.litter, message)
        except GitError as error:
            return attempt.model_copy(update={"absent": f"its work cannot be committed ({error})"})
        if commit == self.base:
            return attempt.model_copy(update={"absent": "it changed nothing"})
        return await submission.measured(site, attempt.model_copy(update={"commit": commit}), self.base, protection)

    async def _order(self, racer: Racer, tree: Worktree, protection: Protection) -> detached.Order:
        site, seconds = self.site, self.site.terms.minutes * 60
        brief = site.record(tree, "brief").with_suffix(".md")
        brief.write_text(self.brief)
        if racer.config.agent == "aider":
            ignore_file_beside(brief).write_text(await site.ignored_by_aider(tree), errors="surrogateescape")
        order = site.order(
            racer.argv(tree.root, brief, site.terms), tree.root, seconds, brief=brief, PAIR_BRIEF=str(brief)
        )
        if racer.model is None:
            return order
        # Pair's own program must find Pair and not the project, and hands the user's values on to the check.
        entry = Entry(
            model=racer.model,
            check=site.terms.check,
            seconds=seconds,
            private=site.private,
            # A list of every test file could outgrow a variable, so the racer makes its own.
            protection=replace(protection, tests=frozenset()),
            python_variables={name: order.env.get(name) for name in PYTHON_VARIABLES},
        )
        env = {name: value for name, value in order.env.items() if name not in PYTHON_VARIABLES}
        env |= {name: os.environ[name] for name in PYTHON_VARIABLES if name in os.environ}
        return replace(order, env={**env, ENTRY_VARIABLE: entry.model_dump_json()})

    def _absence(self, ended: detached.Ended, said: str) -> str:
        last = Checked(code=ended.code, output=said).last_line
        reasons = {
            "exited": f"it died with exit {ended.code}{f' ({last})' if last else ''}" if ended.code else "",
            "late": f"it ran past its {number(self.site.terms.minutes)} min",
            "unstarted": f"it could not start ({last})",
        }
        return reasons.get(ended.fate, "it was killed")


class HandOver(Step):
    lane = "race"

    number: int
    racer: str

    async def run(self, world: World) -> events.HandedOver:
        tree = self.site.lane(self.number, self.racer)
        await detached.stop(self.site.record(tree, "racer"))
        return events.HandedOver(self.site, self.racer, tree.top)


class Judge(Step):
    number: int
    base: str
    attempts: Sequence[Attempt]
    best: Checked
    partner: ModelConfig | None

    async def run(self, world: World) -> events.Judged:
        # One at a time, since checks that run side by side would share ports and spoil each other's timings.
        return events.Judged(self.site, tuple([await self._checked(world, attempt) for attempt in self.attempts]))

    async def _checked(self, world: World, attempt: Attempt) -> Attempt:
        site, terms, tree = self.site, self.site.terms, self.site.lane(self.number, attempt.racer)
        if attempt.absent or attempt.touched:
            return attempt
        attempt = attempt.model_copy(update={"check": await site.check(site.record(tree, "check"), tree.root)})
        if terms.guard and not race_rubric.fault(terms, attempt, self.best):
            guard = await site.run(site.record(tree, "guard"), terms.guard, tree.root)
            attempt = attempt.model_copy(update={"guard": guard})
        if self.partner and site.constraints and not race_rubric.fault(terms, attempt, self.best):
            added = await submission.added_lines(site, self.base, attempt.commit)
            breach = await prompts.breach(world.models, self.partner, site.constraints, added)
            attempt = attempt.model_copy(update={"breach": breach})
        return attempt


class MergeWinner(Step):
    win: Merge

    async def run(self, world: World) -> events.MergeTried:
        obstacle = await self.win.make()
        return events.MergeTried(self.site, obstacle, by_pair=obstacle is None and self.win.was_tried)


class Prove(Step):
    async def run(self, world: World) -> events.Proved:
        site, root = self.site, self.site.root
        check = await site.check(site.records / "proof", root)
        ran = await asyncio.to_thread(
            read_as_event,
            site.project,
            root,
            root,
            site.terms.check,
            check.code or 0,
            check.output,
            "race",
            site.private,
        )
        return events.Proved(site, check, ran)


class TearDown(Step):
    lane = "race"

    win: Merge | None = None
    # Whether Pair is known to have merged it, and the state of its round.
    merged: bool = False
    outcome: str = ""
    branch: str | None = None

    async def run(self, world: World) -> events.TornDown:
        done = events.TornDown(self.site, self.branch)
        try:
            if self.win:
                done = await self._settle(self.win)
        finally:
            # Cancelled, it leaves the records for the next daemon, which would else not know of the merge.
            if not (task := asyncio.current_task()) or not task.cancelling():
                await self.site.clear()
        return done

    def failed(self, reason: str) -> events.TornDown:
        commit = f" The winner is the commit {self.win.commit[:7]}." if self.win else ""
        return events.TornDown(self.site, self.branch, f"Clearing up failed: {reason}{commit}")

    async def _settle(self, merge: Merge) -> events.TornDown:
        """Only a proved winner stays merged. One that was never put to the proof waits on a branch."""
        await merge.settle()
        by_pair = self.merged or merge.was_tried
        await self.site.stop_processes()
        if self.outcome != "kept" and by_pair and (obstacle := await merge.take_back()):
            short = merge.commit[:7]
            trouble = f"The merge could not be taken back, since {obstacle.reason}. `git revert {short}` undoes it."
            return events.TornDown(self.site, self.branch, trouble)
        if self.outcome in ("kept", "disproved"):
            return events.TornDown(self.site, self.branch if self.branch and not await merge.drop_branch() else None)
        await merge.keep_on_branch()
        return events.TornDown(self.site, merge.branch)
