"""How a real model's debriefs come out: each note beside its facts, and how many lines the model worded.

    scripts/live-model --model 1.7B -- .venv/bin/python benchmarks/debriefs.py [SHEETS]

Whether a note is true is for the reader to judge: the checks cannot vouch for themselves.
"""

import asyncio
import re
import sys
import time
from collections import Counter
from pathlib import Path

from live_model import live_model

from pair.config import ModelConfig
from pair.evidence.checker import Checker
from pair.features.debrief import wording
from pair.features.debrief.model.material import Material
from pair.features.debrief.model.prompts import write_note
from pair.llm.client import ModelClient
from pair.llm.errors import ModelError
from pair.models.facts import Fact, FactSheet
from pair.models.note_body import Note
from pair.place import Place

FORM = re.compile(r"(✓ \S.*\.\n){1,3}(○ open: \S.*\.\n){0,2}Tomorrow, first: \S.*?(?P<place>, in \S+:[0-9]+)?\.")


def read_sheets(file: Path) -> list[FactSheet]:
    blocks = [block.splitlines() for block in file.read_text().strip().split("\n\n") if not block.startswith("#")]
    return [
        FactSheet(project=project, facts=tuple(read_fact(f"f{number}", row) for number, row in enumerate(rows, 1)))
        for project, *rows in blocks
    ]


def read_fact(fact_id: str, row: str) -> Fact:
    kind, subject, detail, place = [cell.strip() for cell in f"{row}|||".split("|")][:4]
    where = Place.parse(place) if place else None
    return Fact.model_validate({"id": fact_id, "kind": kind, "subject": subject, "detail": detail, "place": where})


def is_in_form(note: Note, sheet: FactSheet) -> bool:
    form = FORM.fullmatch(str(note))
    return form is not None and bool(form["place"]) == any(fact.place for fact in sheet.facts)


def own_wordings(sheet: FactSheet) -> set[str]:
    """What Pair could have written for this sheet, so that a copy does not count as the model's wording."""
    own = wording.own_note(sheet)
    steps = map(wording.step_for, wording.open_facts(sheet))
    texts = [*map(wording.describe, sheet.facts), *(line.text for line in (*own.done, *own.open, own.first, *steps))]
    return set(map(letters, texts))


def letters(text: str) -> str:
    return re.sub(r"\W", "", text).lower()


def report(note: Note, sheet: FactSheet) -> Counter[str]:
    own = own_wordings(sheet)
    authors = [
        "Pair" if not line.by_model else "model, as Pair" if letters(line.text) in own else "model"
        for line in (*note.done, *note.open, note.first)
    ]
    for author, text in zip(authors, str(note).splitlines(), strict=True):
        print(f"  [{author:14}] {text}")
    in_form = is_in_form(note, sheet)
    print(f"  in form: {'yes' if in_form else 'NO'}")
    return Counter(authors) + Counter({"in form": int(in_form), "lines": len(authors)})


async def measure(model: ModelConfig, sheets: list[FactSheet]) -> None:
    checker = Checker(ModelClient(), model, on_exam=print)
    totals: Counter[str] = Counter()
    for number, sheet in enumerate(sheets, 1):
        print(f"\n{number}. {sheet.project}")
        for fact in sheet.facts:
            print(
                f"  {fact.id} {fact.standing:7} {fact.kind}: {fact.subject} {fact.detail} {fact.place or ''}".rstrip()
            )
        started = time.monotonic()
        try:
            totals += report(await write_note(checker, sheet, Material()), sheet)
        except ModelError as error:
            print(f"  no note: {error}")
        print(f"  {time.monotonic() - started:.0f} s", flush=True)
    kept = totals["model"] + totals["model, as Pair"]
    print(f"\n{model.model}: {totals['in form']} of {len(sheets)} notes in form.")
    print(f"{kept} of {totals['lines']} lines are the model's; {totals['model']} of them differ from Pair's wording.")


def main() -> None:
    file = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).with_name("debrief_sheets.txt")
    asyncio.run(measure(live_model(), read_sheets(file)))


if __name__ == "__main__":
    main()
