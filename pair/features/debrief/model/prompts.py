"""Asking the Partner to word a session's note. It may choose and word; it cannot add."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, Field, WithJsonSchema, create_model

from pair.config import ModelConfig
from pair.features.debrief import wording
from pair.features.debrief.model.claims import Role, UngroundedError
from pair.features.debrief.model.lines import OFFERED_PER_KIND, checked, citable, places, settle
from pair.features.debrief.model.replies import Draft, drafts, unmarked
from pair.llm.client import ModelClient
from pair.llm.errors import BadReplyError
from pair.llm.prompt import Part, Prompt
from pair.models.facts import FactSheet
from pair.models.note_body import Note

_REPLY_TOKENS = 400
_CITES_PER_LINE = 3
_CODE_CHARS = 120

_SYSTEM = (
    "You write a programmer's end-of-day note as JSON: what is done (3 lines at most), what is open (2 at most), and "
    "the first thing to do tomorrow. Each text is one short clause that only restates the facts it cites, with their "
    "names, quoted words and numbers unchanged. Background is never a result."
)
# A small model follows an example, where it would copy instructions into the note. It cannot cite these facts.
_EXAMPLE_FACTS = """## Facts
Done:
x1: test_login passes again
x2: Committed "Add a logout link"
Open:
x3: test_expiry still fails
First, one of:
x3: fix test_expiry (auth.py:9)

Write the note."""
_EXAMPLE_NOTE = (
    '{"done":[{"facts":["x1"],"text":"test_login is green again"},{"facts":["x2"],"text":"Added a logout link"}],'
    '"open":[{"facts":["x3"],"text":"test_expiry is still failing"}],'
    '"first":{"facts":["x3"],"text":"make test_expiry pass","place":"auth.py:9"}}'
)


async def write_note(client: ModelClient, model: ModelConfig, sheet: FactSheet) -> Note:
    """A true note in form, from any reply. Raises ModelError only when the model gave none."""
    sheet = wording.prepared(sheet)
    try:
        reply = await client.structured(
            model, _prompt(sheet), _schema(sheet), asked=False, retries=1, max_tokens=_REPLY_TOKENS
        )
        replies = [reply.model_dump_json()]
    except BadReplyError as error:
        replies = error.replies
    return settle([drafts(reply) for reply in reversed(replies)], sheet)


def _prompt(sheet: FactSheet) -> Prompt:
    done, still_open, first = (citable(sheet, role) for role in ("done", "open", "first"))
    steps = [(wording.step_for(fact), wording.place_for([fact], sheet)) for fact in first if fact in still_open]
    if first and not wording.facts_to_work_on(sheet):
        steps = [wording.first_step(sheet)]
    sections = {
        "Done:": [f"{fact.id}: {wording.describe(fact)}" for fact in done],
        "Open:": [f"{fact.id}: {wording.describe(fact)}" for fact in still_open],
        "First, one of:": [
            f"{', '.join(step.cites[:_CITES_PER_LINE])}: {step.text}" + (f" ({place})" if place else "")
            for step, place in steps
        ],
    }
    background = [
        *(wording.describe(goal) for goal in sheet.of("goal")),
        *(wording.describe(fact) for fact in sheet.of("changed")[:OFFERED_PER_KIND] if fact not in done),
        *(f"{wording.describe(fact)}: {fact.subject.strip()[:_CODE_CHARS]}" for fact in sheet.of("cursor")),
        *(f"git status: {fact.subject}" for fact in sheet.of("status")),
    ]
    facts = "\n".join(line for title, lines in sections.items() if lines for line in (title, *lines))
    return Prompt(
        _SYSTEM,
        "Write the note.",
        parts=(Part("Background", "\n".join(background), rank=1), Part("Facts", facts, rank=0)),
        history=(("user", _EXAMPLE_FACTS), ("assistant", _EXAMPLE_NOTE)),
    )


def _done_lines(sheet: FactSheet) -> int:
    return min(len(citable(sheet, "done")), wording.DONE_LINES) or 1


def _schema(sheet: FactSheet) -> type[BaseModel]:
    """The reply's model for this sheet. A part with nothing to cite is left out, and Pair words it."""
    fields: dict[str, Any] = {}
    if citable(sheet, "done"):
        fields["done"] = (_list_of(_line_of(sheet, "done"), 1, _done_lines(sheet)), ...)
    if still_open := citable(sheet, "open"):
        lines = _list_of(_line_of(sheet, "open"), 0, min(len(still_open), wording.OPEN_LINES))
        fields["open"] = (Annotated[lines, AfterValidator(lambda told: _red_tests_first(told, sheet))], ...)
    if citable(sheet, "first"):
        fields["first"] = (_line_of(sheet, "first"), ...)
    return create_model("Debrief", **fields)


def _line_of(sheet: FactSheet, role: Role) -> Any:
    facts = citable(sheet, role)
    ids = _one_of([fact.id for fact in facts])
    fields: dict[str, Any] = {
        "facts": (_list_of(ids, 1, min(len(facts), _CITES_PER_LINE)), ...),
        "text": (str, ...),
    }
    if role == "first" and (offered := [place for fact in facts for place in places([fact], sheet)]):
        fields["place"] = (_one_of(list(dict.fromkeys(map(str, offered)))), ...)

    def is_grounded(line: Any) -> Any:
        try:
            line.facts = list(checked(Draft(role, unmarked(line.text)[1], tuple(line.facts)), role, sheet).cites)
        except UngroundedError as error:
            raise ValueError(f"this line {error}. Keep to the words of {', '.join(line.facts)}") from error
        return line

    return Annotated[create_model(f"{role.capitalize()}Line", **fields), AfterValidator(is_grounded)]


def _list_of(item: Any, least: int, most: int) -> Any:
    return Annotated[list[item], Field(min_length=least, max_length=most)]


def _one_of(values: list[str]) -> Any:
    """An enum even of one value, for which pydantic would write the less widely known `const`."""
    return Annotated[Literal[tuple(values)], WithJsonSchema({"type": "string", "enum": values})]


def _red_tests_first(lines: list[Any], sheet: FactSheet) -> list[Any]:
    red = {test.id for test in citable(sheet, "open") if test.kind == "test_red"}
    left_out = red.difference(*(line.facts for line in lines))
    if left_out and (not lines or any(red.isdisjoint(line.facts) for line in lines)):
        raise ValueError(f"failing tests come first: {', '.join(sorted(left_out)[:_CITES_PER_LINE])}")
    return lines
