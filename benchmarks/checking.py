"""How many true claims the checker keeps, and how many false ones it stops, on model-labelled claims.

    python benchmarks/checking.py [--half development] [--recorded FOLDER | --configured | --live] [--show]

It always reports the checks by code alone, and a judge that agrees to everything. `--recorded` writes the judge's
requests to a folder, and reads the replies that are there. `--configured` asks the model in your config, and `--live`
the one that scripts/live-model has started.
"""

import argparse
import asyncio
import random
from pathlib import Path
from typing import Any, NamedTuple

from live_model import live_model
from recorded_model import RECORDED, RecordedModel

from pair import config, paths
from pair.config import ModelConfig
from pair.evidence import judge
from pair.evidence.checker import Checker
from pair.evidence.claims import Claim, Quoted, fault_in
from pair.llm.client import ModelClient, Schema
from pair.llm.errors import ModelError
from pair.llm.prompt import Prompt


class Labelled(NamedTuple):
    label: str
    language: str
    claim: Claim


class AgreeingModel(ModelClient):
    async def structured(self, model: ModelConfig, prompt: Prompt, schema: type[Schema], **_: Any) -> Schema:
        count = len(prompt.parts[0].text.splitlines())
        return schema.model_validate({"verdicts": [{"claim": n + 1, "follows": True} for n in range(count)]})


def read_claims(half: str) -> list[Labelled]:
    """Shuffled, so that their order tells a judge nothing."""
    found = []
    for case in (Path(__file__).with_name("claims") / f"{half}.txt").read_text().split("\n\n")[1:]:
        rows = case.splitlines()[1:]
        evidence = "\n".join(row[2:] for row in rows if row[0] == ">")
        outcomes = [row[2:] for row in rows if row[0] == "="]
        for head, quote, text in (row.split(" | ") for row in rows if row[0] in "+-!"):
            claim = Claim(text, [Quoted(quote, evidence)], outcomes=outcomes)
            found.append(Labelled(head[0], head[2:] or "en", claim))
    random.Random(0).shuffle(found)
    return found


def report(title: str, claims: list[Labelled], kept: list[bool], show: bool) -> None:
    def share(labels: str, wanted: bool, only_foreign: bool = False) -> str:
        results = [
            is_kept == wanted
            for one, is_kept in zip(claims, kept, strict=True)
            if one.label in labels and not (only_foreign and one.language == "en")
        ]
        return f"{sum(results)} of {len(results)} ({sum(results) / len(results):.0%})"

    print(f"{title}\n  true kept: {share('+', True)}; not English: {share('+', True, True)}")
    print(f"  false stopped: {share('-!', False)}; not English: {share('-!', False, True)}")
    print(f"  false outcomes let through: {share('!', True)}")
    for one, is_kept in zip(claims, kept, strict=True):
        if show and is_kept != (one.label == "+"):
            print(f"    {one.label} {one.claim.text} [{fault_in(one.claim) or 'passes the code'}]")


async def judged(checker: Checker, claims: list[Claim]) -> list[bool]:
    kept = await checker.supported(claims)
    await checker.client.close()
    return kept


async def judged_from(folder: Path, claims: list[Claim]) -> list[bool]:
    """Every batch is asked, and the exam too, so that one run writes all the requests."""
    kept, waiting = [], []
    for number, batch in enumerate(judge.batches([claim for claim in claims if not fault_in(claim)], RECORDED), 1):
        try:
            verdicts = await Checker(RecordedModel(folder, f"batch{number}"), RECORDED, trusted=True).supported(batch)
            kept += [claim for claim, follows in zip(batch, verdicts, strict=True) if follows]
        except ModelError as error:
            waiting.append(str(error))
    try:
        has_passed = await Checker(RecordedModel(folder, "exam"), RECORDED, on_exam=print).is_trusted()
    except ModelError as error:
        waiting.append(str(error))
    if waiting:
        raise SystemExit("\n".join(waiting))
    return [has_passed and claim in kept for claim in claims]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--half", choices=["held_out", "development"], default="held_out")
    parser.add_argument("--show", action="store_true", help="list the claims that were misjudged")
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--recorded", type=Path, metavar="FOLDER")
    source.add_argument("--configured", action="store_true")
    source.add_argument("--live", action="store_true")
    options = parser.parse_args()
    labelled = read_claims(options.half)
    claims = [one.claim for one in labelled]
    print(f"{len(claims)} claims, {sum(one.language != 'en' for one in labelled)} not in English")
    report("By code alone", labelled, [fault_in(claim) is None for claim in claims], options.show)
    kept = asyncio.run(judged(Checker(AgreeingModel(), RECORDED, trusted=True), claims))
    report("With a judge that passed the exam, and then agrees to everything", labelled, kept, show=False)
    if options.recorded:
        report("With the recorded judge", labelled, asyncio.run(judged_from(options.recorded, claims)), options.show)
    elif options.live or options.configured:
        if (model := live_model() if options.live else config.load(paths.config_file()).config.model) is None:
            raise SystemExit('The config has no "model".')
        kept = asyncio.run(judged(Checker(ModelClient(), model, on_exam=print), claims))
        report(f"With {model.model}", labelled, kept, options.show)


if __name__ == "__main__":
    main()
