"""How well a real model distils knowledge: precision and recall on model-labelled chats, before and after the checks.

scripts/live-model --model 1.7B -- .venv/bin/python benchmarks/distilling.py [CHATS]
"""

import asyncio
import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from live_model import live_model

from pair.config import ModelConfig
from pair.evidence.checker import Checker
from pair.features.knowledge.prompts import Finding, Proposed, Said, proposed, supported
from pair.llm.client import ModelClient

Label = tuple[str, str]


def read_chats(file: Path) -> list[tuple[list[Said], list[Label]]]:
    chats = []
    for block in file.read_text().strip().split("\n\n"):
        if not block.startswith("#"):
            rows = block.splitlines()
            chat = [Said(str(number), *row.split(": ", 1)) for number, row in enumerate(rows) if row[0] != "="]
            chats.append((chat, [(row.split()[1], row.split()[2]) for row in rows if row[0] == "="]))
    return chats


def right(entries: Sequence[Proposed | Finding], labels: list[Label], *, by_kind: bool) -> int:
    """How many entries have a label of their own."""
    left = list(labels)
    for entry in entries:
        fitting = (
            label for label in left if label[1] in entry.text.lower() and (label[0] == entry.kind or not by_kind)
        )
        if label := next(fitting, None):
            left.remove(label)
    return len(labels) - len(left)


def quotes_a_turn(finding: Finding, chat: list[Said]) -> bool:
    cited = [chat[int(cite)] for cite in finding.cites]
    return finding.quote in cited[0].text and cited[-1].speaker == "you"


async def measure(model: ModelConfig, chats: list[tuple[list[Said], list[Label]]]) -> None:
    client = ModelClient()
    checker = Checker(client, model, on_exam=print)
    totals: Counter[str] = Counter()
    for number, (chat, labels) in enumerate(chats, 1):
        claimed = await proposed(checker, chat)
        stored = await supported(checker, claimed, chat)
        print(f"\n{number}. labelled: {labels}")
        print(*(f"  claimed {claim.model_dump_json()}" for claim in claimed), sep="\n")
        print(*(f"  stored  {finding.kind}: {finding.text}" for finding in stored), sep="\n", flush=True)
        for stage, entries in (("claimed", claimed), ("stored", stored)):
            totals[stage] += len(entries)
            totals[f"{stage}, any kind"] += right(entries, labels, by_kind=False)
            totals[f"{stage}, right kind"] += right(entries, labels, by_kind=True)
        totals.update(labels=len(labels), empty=not labels, spoilt=bool(stored and not labels))
        totals["quoted"] += sum(quotes_a_turn(finding, chat) for finding in stored)
    await client.close()
    print(f"\n{model.model}: {len(chats)} chats, {totals['labels']} labelled entries.")
    for stage in ("claimed", "stored"):
        for strictness in ("any kind", "right kind"):
            hits = totals[f"{stage}, {strictness}"]
            print(f"{stage}, {strictness}: precision {hits}/{totals[stage]}, recall {hits}/{totals['labels']}")
    print(f"{totals['spoilt']} of the {totals['empty']} chats with nothing worth keeping got an entry.")
    print(f"{totals['quoted']} of {totals['stored']} stored entries quote a real turn.")


def main() -> None:
    file = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).with_name("distilling_chats.txt")
    asyncio.run(measure(live_model(), read_chats(file)))


if __name__ == "__main__":
    main()
