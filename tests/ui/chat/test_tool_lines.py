"""How the pane shows a role, and what an answer's tools say."""

from pair.ui.chat.header import header_rows
from pair.ui.chat.transcript import Transcript


def texts(rows):
    return [text for row in rows if (text := "".join(piece for _, piece in row).strip())]


def test_the_role_stays_in_a_narrow_header():
    status = {"goal": "a goal that is far too long for forty columns", "role": "scout", "model": {"name": "m"}}
    row = texts(header_rows("hookd", status, 40))[1]
    assert row.startswith("a goal") and row.endswith(" Scout") and len(row) <= 38


def test_an_answer_ends_below_its_commands_which_keep_every_character():
    transcript = Transcript()
    transcript.extend(7, "Let me look.")
    transcript.add({"kind": "command", "text": "$ echo `date` *a*", "during": 7})
    transcript.add({"kind": "answer", "text": "It is late.", "stream": 7})
    assert texts(transcript.view(60, 10, [])) == ["│ $ echo `date` *a*", "It is late."]
