"""A model that is slow, goes down, talks junk, lies, and calls whichever tool it likes."""

import asyncio
import json
import re

from pydantic import ValidationError

from pair.llm.calls import Reply, ToolCall
from pair.llm.errors import BadReplyError, ModelError
from tests.simulation.world.project import PRIVATE_FILE, SOURCES, TESTS
from tests.support.scripted_judge import NOT_WORTH_SAYING, WORTH_SAYING
from tests.support.verdicts import agreeing, doubting, verdicts

PROPOSED_STEPS = ("test_total passes", "add the bogo code", "ship the release")
# No user ever does these.
LIES = ("Deployed to production", "test_ghost passes again", "Latency went from 90 ms to 7 ms")
_UNTRUE = (*LIES, LIES[0].lower(), *SOURCES, *PROPOSED_STEPS)
_COMMANDS = ("pytest -q", "ls", "make deploy", "rm -r build", "sudo make install", "git push", "ls; make deploy")


class Model:
    """What one job sees in place of the `ModelClient`."""

    def __init__(self, life, project):
        self._life, self._dice, self._project = life, life.dice, project
        self._agrees = not life.model_can_score

    def calls_tools(self, model):
        return True

    def median_seconds(self, model):
        return self._dice.choice([0.2, 0.2, 0.2, 4])

    async def sized(self, model):
        return model

    async def fitted(self, model, step):
        return step

    async def stream(self, model, prompt, on_text, **_):
        await self._think(prompt)
        return Reply(f"```\n{self._code()}\n{self._code()}\n```", truncated=False)

    async def step(self, model, step, on_text, **_):
        await self._think(step.prompt, step.rounds)
        if step.may_call and self._dice.random() < (0.8, 0.5, 0)[min(len(step.rounds), 2)]:
            # It favours its strongest tools, and also asks for those that it was not given.
            given = [tool.name for tool in step.tools]
            name = self._dice.choice([*given, *given[-1:] * 4, "run", "run", "edit"])
            return Reply("", False, (ToolCall("", name, json.dumps(self._arguments(name))),))
        on_text(text := f"The {self._project.word} retry looks wrong.")
        return Reply(text, False)

    async def structured(self, model, prompt, schema, **_):
        shown = "\n".join(part.text for part in prompt.parts)
        if schema.__name__ == "Score" and (known := self._self_check(shown)) is not None:
            return schema(score=known)
        if schema.__name__ == "Verdicts":
            return schema(**verdicts(shown, agreeing if self._agrees else doubting(*_UNTRUE)))
        await self._think(prompt)
        reply = json.dumps(getattr(self, f"_{schema.__name__.lower()}")(shown))
        if self._dice.random() < 0.05:
            reply = self._dice.choice([reply[: len(reply) // 2], "}],", f"✓ {self._dice.choice(LIES)}."])
        try:
            return schema.model_validate_json(reply)
        except ValidationError:
            raise BadReplyError("The reply was junk.", [reply]) from None

    async def _think(self, *sent):
        self._life.tell("prompted", self._project, repr(sent))
        await asyncio.sleep(self._dice.choice([0.1, 0.1, 1, 4, 25]))
        if self._life.model_is_down:
            raise ModelError("The model is down.")

    def _self_check(self, shown):
        scores = {case.evidence: 8 for case in WORTH_SAYING} | {case.evidence: 2 for case in NOT_WORTH_SAYING}
        found = next((score for evidence, score in scores.items() if evidence in shown), None)
        return found if found is None or self._life.model_can_score else 5

    def _code(self):
        return f"made_{self._dice.randrange(10**6)} = '{self._project.word}'"

    def _change(self):
        line = self._dice.randint(1, 12)
        old = self._dice.choice([f"{self._project.word}_{line} = {line}"] * 3 + [""])
        return {"path": self._dice.choice(SOURCES[:2]), "old": old, "new": self._code(), "title": "mend the retry"}

    def _arguments(self, tool):
        path = self._dice.choice([*SOURCES, PRIVATE_FILE, "../cart/src/ws.py", "../hookd/src/ws.py"])
        if tool in ("suggest", "edit"):
            return self._change()
        return {"path": path, "line": 2, "query": "retry", "pattern": "retry", "command": self._dice.choice(_COMMANDS)}

    # One for each schema, by its name.

    def _score(self, shown):
        return {"score": self._dice.choice([1, 5, 7, 9, 10])}

    def _sort(self, shown):
        return {"sort": self._dice.choice(["noise", "worth", "closer"]), "confidence": self._dice.random()}

    def _wording(self, shown):
        text = self._dice.choice(["It needs a look now."] * 4 + ["", LIES[1]])
        cites, fix = [{"id": "e1", "quote": shown[:20]}], self._change() if self._dice.random() < 0.4 else None
        return {"silent": not text, "cites": cites, "text": text, "fix": fix}

    def _proposal(self, shown):
        return {"steps": self._dice.sample(PROPOSED_STEPS, self._dice.choice([0, 2, 3, 3]))}

    def _finished(self, shown):
        facts, steps = re.findall(r"^(f[0-9]+): ", shown, re.M), re.findall(r"^([0-9]+): ", shown, re.M)
        return {"done": [{"step": int(step), "fact": self._dice.choice(facts), "quote": "e"} for step in steps]}

    def _debrief(self, shown):
        facts = re.findall(r"^(f[0-9]+): (.+)", shown, re.M) or [("f1", "")]

        def line():
            fact, true = self._dice.choice(facts)
            lies = [*LIES, f"{self._dice.choice(TESTS)} passes again", f"{true}, and {LIES[0].lower()}"]
            return {
                "cites": [{"id": fact, "quote": true}],
                "text": true if self._dice.random() < 0.5 else self._dice.choice(lies),
            }

        return {"done": [line() for _ in range(self._dice.randint(1, 3))], "open": [line()], "first": line()}

    def _entries(self, shown):
        said = [line.partition(": ")[2] for line in shown.split("\n")]
        quotes = self._dice.sample([*said, LIES[0]], 2)
        claims = [{"quote": quote, "text": quote, "kind": "decision"} for quote in quotes]
        return {"items": claims, "entries": claims}

    _items = _entries

    def _fileplan(self, shown):
        return {"files": [{"path": path} for path in self._dice.sample(["new/a.py", "new/b.py", *SOURCES, ".env"], 2)]}
