"""The pane's header: project, tests, level and model; then the goal, the Partner's role and the step."""

from pair.phrasing import one_line
from pair.ui.chat.rows import Row, clip, indented, joined, spread, width_of
from pair.wire import Model, Status

_SHORTEST_PROJECT = 7


def header_rows(project: str, status: Status, width: int) -> list[Row]:
    inner = width - 3
    name: Row = [("lead", one_line(project))]
    # What does not fit gives way in this order: the model's name, then the end of the project's, then the level.
    state = _state(status, with_name=True)
    if width_of(name) + 2 + width_of(state) > inner:
        state = _state(status, with_name=False)
    room = inner - min(width_of(name), _SHORTEST_PROJECT)
    if width_of(state) >= room and status.get("level") != "muted":
        state = _state({**status, "level": None}, with_name=False)
    state = clip([("", " "), *state], room)
    rows = [spread(name, state, inner)]
    no_goal: Row = [("dim", "No goal yet" if status.get("session") else "Between sessions")] if status else []
    goal: Row = [("", one_line(text))] if (text := status.get("goal")) else no_goal
    role = status.get("role") if status.get("model") else None
    rows.append(
        spread(goal, [("dim" if role == "navigator" else "open", f" {role.capitalize()}")], inner) if role else goal
    )
    if step := status.get("step"):
        rows.append([("accent", "→ "), ("dim", one_line(step))])
    return indented(clip(row, inner) for row in rows)


def _state(status: Status, with_name: bool) -> Row:
    if not status:
        return []
    tests: dict[str | None, Row] = {
        "red": [("bad", f"✗ {status['failing']} red" if status.get("failing") else "✗ red")],
        "green": [("good", "✓ green")],
        "stale": [("dim", "○ stale")],
    }
    level = status.get("level")
    return joined(
        [
            tests.get(status.get("tests"), []),
            [("open" if level == "muted" else "dim", level)] if level else [],
            _model(status.get("model"), with_name),
        ]
    )


def _model(model: Model | None, with_name: bool) -> Row:
    if not model:
        return [("dim", "no model")]
    name = one_line(model["name"]) if with_name else "model"
    return [("bad", f"{name} down")] if model.get("state") == "down" else [("good", "● "), ("dim", name)]
