"""An investigation from start to end."""

import asyncio
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from pair.config import ModelConfig
from pair.engine.effects import Job, World
from pair.errors import PairError
from pair.features.investigations.culprit import Boundary, Search
from pair.features.investigations.fixing import try_a_fix
from pair.features.investigations.probe import RUN_SECONDS, Probe
from pair.features.investigations.symptom import Symptom, Verdict, complaint_of, exception_in, lacks_something
from pair.features.investigations.trials import Trials
from pair.features.investigations.wording import SET_UP_HINT, Finding, blame
from pair.features.tasks.events import AboutTask
from pair.features.tasks.jobs import TaskJob
from pair.git import worktrees
from pair.privacy.patterns import patterns_in
from pair.readers.reading import Failure, Reading
from pair.readers.scope import Invocation
from pair.workspace.scratch_copy import clear_away

# Runs of the code as it is: when every one fails, and otherwise.
_STEADY_RUNS, _MOST_RUNS = 6, 10
_RERUN_SECONDS = 180
_COMPLAINT_CHARS = 120


class Investigated(AboutTask):
    finding: Finding


class ClearAway(Job):
    root: Path
    folder: Path

    async def run(self, world: World) -> None:
        await clear_away(self.root, self.folder)


class Investigate(TaskJob):
    root: Path
    folder: Path
    invocation: Invocation
    # The shell whose syntax it has.
    typed_in: str
    # The test as the user saw it fail, if the command named one.
    test: Failure | None
    setup: str
    private_in_config: tuple[str, ...]
    model: ModelConfig | None
    constraints: str

    @cached_property
    def private(self) -> tuple[str, ...]:
        return patterns_in(self.root, self.private_in_config)

    async def run(self, world: World) -> Investigated:
        finding = Finding(place=self.test.place if self.test else None)
        try:
            self.progress(world, "preparing a scratch worktree")
            await clear_away(self.root, self.folder)
            head = await worktrees.head(self.root)
            probe = await self._prepare(world, finding, head)
            if failed := await self._reproduce(finding, probe):
                found = await self._trace(finding, probe, Search(probe, head), failed)
                if self.model and finding.succeeded and found:
                    await try_a_fix(world.models, self.model, finding, probe, found, failed, self.constraints)
            finding.card.append(f"Runs in all: {probe.runs}.")
        except PairError as error:
            finding.detail = "\n".join(finding.card)
            finding.conclude(str(error), f"○ {error}", succeeded=False)
        finally:
            await asyncio.shield(clear_away(self.root, self.folder))
        return Investigated(self.project, self.task, finding)

    async def _prepare(self, world: World, finding: Finding, head: str) -> Probe:
        # It has the name of the user's own folder, which some tools go by.
        scratch = self.folder / "tree" / worktrees.repository_at(self.root).top.name
        now = await worktrees.snapshot(self.root, self.private)
        trials = Trials(await worktrees.add(self.root, scratch, now), self.folder, self.invocation, now)
        try:
            borrowed = await trials.prepare(self.setup, self.private)
        except worktrees.SetupError as error:
            raise PairError(f'{error} /investigate --setup "CMD" replaces it.') from error
        except OSError as error:
            raise PairError(f"Cannot borrow {error.filename}: {error.strerror}. {SET_UP_HINT}") from error
        extras = ["your uncommitted changes"] if now != head else []
        if self.setup:
            extras.append(f"the set-up `{self.setup}`")
        extras += [f"the packages in {name}" for name in borrowed]
        along = f", with {' and '.join(extras)}" if extras else ""
        finding.card.append(f"Ran `{self.invocation.command}` in a scratch worktree{along}.")

        def on_progress(doing: str) -> None:
            self.progress(world, doing, "\n".join(finding.card))

        return Probe(trials, self.typed_in, self.private, Symptom(self.test), on_progress)

    async def _reproduce(self, finding: Finding, probe: Probe) -> Reading | None:
        """Run the code as it is, several times. Returns a failing run, or None if it passed even once."""
        verdicts: list[Verdict] = []
        failed = None
        while len(verdicts) < (_MOST_RUNS if "passes" in verdicts else _STEADY_RUNS):
            if verdicts[1:] and probe.elapsed_seconds > _RERUN_SECONDS:
                break
            probe.on_progress(f"reproducing, run {len(verdicts) + 1}")
            reading = await probe.read()
            if reading is None:
                raise PairError(f"It did not end within {RUN_SECONDS // 60} min in a scratch worktree.")
            verdicts.append(probe.symptom.judge(reading))
            if verdicts == ["other"]:
                raise PairError(_cannot_run(reading))
            if failed is None and verdicts[-1] == "fails":
                failed, probe.symptom = reading, probe.symptom.as_in(reading)
        passes, runs = verdicts.count("passes"), len(verdicts)
        if failed is None:
            finding.conclude(
                f"It does not reproduce: it passed {passes} of {runs} runs in a scratch worktree.",
                f"✓ It passed {passes} of {runs} runs.",
                f"○ Unsaved, ignored and private files are not there, nor your shell's variables. {SET_UP_HINT}",
            )
            return None
        finding.place = finding.place or next(iter(failed.places), None)
        test = probe.symptom.test
        said = (test.message if test else complaint_of(failed))[:_COMPLAINT_CHARS]
        what = f"{test.name if test else 'It'} failed {runs - passes} of {runs} runs{': ' if said else '.'}{said}"
        if passes:
            finding.conclude(
                f"It is flaky: it failed {runs - passes} of {runs} runs of the same code.",
                f"✓ {what}",
                "○ No commit is blamed, since a flaky test cannot be bisected.",
            )
            return None
        if "other" in verdicts:
            # It words its failure differently each time, so its words cannot tell one failure from another.
            probe.symptom = replace(probe.symptom, manners=None)
        finding.card.append(f"✓ {what}")
        await probe.settle()
        return failed

    async def _trace(self, finding: Finding, probe: Probe, search: Search, failed: Reading) -> Boundary | None:
        """Search for the change that broke it, and write that into `finding`. None if it proves flaky after all."""
        found, older = await search.as_committed(), None
        blames_test = found.is_exact and probe.symptom.test and set(found.files) <= set(probe.exam)
        if probe.exam and (found.verdict != "passes" or blames_test):
            older = await search.with_todays_test()
        if older and older.verdict == "passes" and not blames_test:
            finding.card.append("✓ The test as it is now was copied onto the older code.")
            found, older = older, None
        if found.verdict != "passes":
            self._conclude_unfound(finding, probe, found, older, failed)
        elif await search.wavers(found):
            finding.conclude(
                "It is flaky: while bisecting, runs of the same code disagreed.",
                "○ Runs of one version disagreed with each other, so nothing is blamed.",
            )
            return None
        else:
            await blame(finding, probe, found)
            if older and older.is_exact:
                finding.result += f" That changed the test, which as it is now passes until {older.commit}."
                finding.card.append(f"✓ Today's test passes at {older.commit_before} and fails at {older.commit}.")
        return found

    def _conclude_unfound(
        self, finding: Finding, probe: Probe, found: Boundary, older: Boundary | None, failed: Reading
    ) -> None:
        test, oldest = probe.symptom.test, found.commit or "your uncommitted changes"
        said = test.message if test else complaint_of(failed)
        seen = self.test.message if self.test else ""
        differs = bool(seen) and exception_in(seen) != exception_in(said)
        if differs or (not seen and lacks_something(said)):
            finding.conclude(_cannot_run(failed), "○ It passed at no commit that was tried.", succeeded=False)
        elif older and found.verdict == "absent" and not found.between:
            finding.conclude(
                f"It has failed ever since it came, in {oldest}: no older code passes it.",
                f"✓ The test is not there at {found.commit_before}, and fails at {oldest}.",
                f"○ Copied onto older commits, up to {older.depth} back, it passed at none that was tried.",
            )
        else:
            finding.conclude(
                f"No passing commit was found. It fails this way as far back as {oldest}.",
                f"○ It passed at no commit that was tried, up to {found.depth} back"
                + (", where the search ran out of time." if probe.is_spent else "."),
                f"  The cause may lie outside the repository, or in something that is built only once. {SET_UP_HINT}",
            )


def _cannot_run(reading: Reading) -> str:
    said = complaint_of(reading)[:_COMPLAINT_CHARS] or "it ran no test"
    return f"It does not run in a scratch worktree, or fails there for another reason ({said}). {SET_UP_HINT}"
