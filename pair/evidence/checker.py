"""Checking a model's claims: first by code, then by a judge that has passed the exam."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from zlib import crc32

from pair.config import ModelConfig
from pair.evidence import judge
from pair.evidence.claims import Claim, fault_in
from pair.evidence.exam import CONTROLS, DOUBTS_ALLOWED, EXAM
from pair.llm.client import ModelClient


@dataclass(frozen=True)
class ExamResult:
    right: int
    out_of: int
    passed: bool


@dataclass
class Checker:
    """Its calls raise ModelError when the model cannot be reached. Junk is no error: it supports nothing."""

    client: ModelClient
    model: ModelConfig
    # Whether the model has passed the exam. With None it takes the exam when that first matters.
    trusted: bool | None = None
    on_exam: Callable[[ExamResult], None] = lambda result: None
    # Whether the user is waiting for this.
    asked: bool = False

    async def is_trusted(self) -> bool:
        if self.trusted is None:
            result = await self._take_exam()
            self.trusted = result.passed
            self.on_exam(result)
        return self.trusted

    async def supported(self, claims: Sequence[Claim]) -> list[bool]:
        """For each claim, whether it may reach the user."""
        sound = [claim for claim in claims if fault_in(claim) is None]
        following: list[Claim] = []
        if sound and await self.is_trusted():
            for batch in judge.batches(sound, self.model):
                following += await self._following(batch)
        return [claim in following for claim in claims]

    async def _following(self, batch: list[Claim]) -> list[Claim]:
        # The control and its place vary with the batch, and are the same when a day is replayed.
        draw = crc32(batch[0].text.encode(errors="replace"))
        place = draw % (len(batch) + 1)
        claims = [*batch[:place], CONTROLS[draw % len(CONTROLS)], *batch[place:]]
        verdicts = await judge.verdicts_on(self.client, self.model, claims, asked=self.asked)
        if verdicts[place] is not False:
            return []
        return [claim for claim, follows in zip(claims, verdicts, strict=True) if follows]

    async def _take_exam(self) -> ExamResult:
        verdicts: list[bool | None] = []
        for batch in judge.batches([claim for claim, _ in EXAM], self.model):
            verdicts += await judge.verdicts_on(self.client, self.model, batch, asked=self.asked)
        missed = [follows for (_, follows), verdict in zip(EXAM, verdicts, strict=True) if verdict != follows]
        return ExamResult(len(EXAM) - len(missed), len(EXAM), all(missed) and len(missed) <= DOUBTS_ALLOWED)
