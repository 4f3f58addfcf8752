"""The page that `?` shows."""

from pair.ui.chat.rows import Row, hung, indented, wrap

_KEY_COLUMNS = 12
_SECTIONS = {
    "Writing": (
        ("Enter", "send"),
        ("Alt-Enter", "new line"),
        ("Tab", "complete a /command or @path"),
        ("↑ ↓", "history"),
        ("Ctrl-R", "ask aloud"),
        ("Esc", "stop the answer"),
        ("Ctrl-C", "clear the draft"),
        ("Ctrl-D", "leave"),
    ),
    "Reading": (
        ("PgUp PgDn", "scroll, as the wheel does"),
        ("Tab", "pick, with no draft"),
    ),
    "On a picked message": (
        ("↑ ↓  k j", "older, newer"),
        ("+ -", "useful, noise"),
        ("y Y", "copy it, copy its code"),
        ("Enter 1-9", "jump to a place in it"),
        ("a", "run a view's line"),
        ("Esc", "back to the draft"),
    ),
    "Now, Working, Memory": (
        ("← →", "change tab, with no draft"),
        ("↑ ↓", "pick an item"),
        ("Enter Tab", "run its action, choose one"),
        ("o", "jump to its place"),
    ),
}


def key_rows(width: int) -> list[Row]:
    rows: list[Row] = []
    for title, keys in _SECTIONS.items():
        rows += [[], [("strong", title)]]
        for key, does in keys:
            rows += hung([("accent", key.ljust(_KEY_COLUMNS))], wrap([("", does)], width - _KEY_COLUMNS - 3))
    return indented(rows)
