"""Changes as data, a model's code, and the marks on generated lines."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pair.errors import PairError
from pair.features.generation.prompts import code_in
from pair.llm.calls import Reply
from pair.tools.replacements import Replacement, change_of
from pair.workspace import marks, writing
from pair.workspace.change import Change
from pair.workspace.files import Files, shown
from pair.workspace.marks import Mark

TEXTS = st.lists(st.sampled_from(["", "a", "b", "}", "return x"]), min_size=1, max_size=8)
KEY = ["-----BEGIN RSA PRIVATE KEY-----", "MIIEow" + "A1b2" * 14, "Zq9x" * 16, "-----END RSA PRIVATE KEY-----"]


@given(TEXTS, TEXTS)
def test_a_change_leads_from_one_text_to_the_other_and_back(before, after):
    change = Change.between("f", before, after)
    assert change.applied_to(before) == after
    assert change.reversed().applied_to(after) == before
    assert change.stands_in(before)


def test_a_change_follows_its_lines_and_never_goes_to_their_twin():
    before = ["def a():", "    return 1", "def b():", "    return 1"]
    change = Change.between("f", before, [*before[:3], "    return 2"])
    assert change.located_in(["# new", *before]).applied_to(["# new", *before])[-2:] == ["def b():", "    return 2"]
    assert change.located_in([*before[:3], "    return 3"]) is None


def test_what_the_model_could_not_see_comes_through_whole():
    lines = ["x = 1", *KEY, "data = " + "9, " * 200, "\x0cpage", 'password = "hunter2-hunter2"', "y = 1"]
    read = shown(lines)
    change = Change("f", 1, read, ["x = 2", *read[1:-2], f"    {read[-2]}  # moved in", "y = 2"])
    assert change.stands_in(lines)
    assert change.restored(lines).new == ["x = 2", *lines[1:-2], f"    {lines[-2]}  # moved in", "y = 2"]


@pytest.mark.parametrize(
    "new", [[], ['log("[masked]")'], ['log("[MASKED]")'], ['password = "[masked]"'] * 2, ['password = "[masked]1"']]
)
def test_a_secret_is_not_dropped_copied_or_moved_elsewhere(new):
    lines = ['password = "hunter2-hunter2"']
    with pytest.raises(PairError, match=r"secret|masked"):
        Change("f", 1, shown(lines), new).restored(lines)


@pytest.mark.parametrize(
    ("text", "file", "code"),
    [
        ("So:\n```py\n\nx = 1\n```\nRun:\n```\npython\n```", "a.py", ["x = 1"]),
        ("```\nx = 1```", "a.py", ["x = 1"]),
        ("```\nx = 1", "a.py", ["x = 1"]),
        ("    x = 1\n", "a.py", ["    x = 1"]),
        ("```python\n```", "__init__.py", [""]),
        ("```markdown\n# A\n```sh\nls\n```\n```", "a.md", ["# A", "```sh", "ls", "```"]),
        ("# A\n```sh\nls\n```", "a.md", ["# A", "```sh", "ls", "```"]),
        ("Here is the file:\n\n```\n# A\n```\nEnjoy!", "a.md", ["# A"]),
        ("COPY . .", "Dockerfile", ["COPY . ."]),
        ("sorry = True", "a.py", ["sorry = True"]),
        ("Sorry, we are closed.\nCome back on Monday.", "a.txt", ["Sorry, we are closed.", "Come back on Monday."]),
        ("```\nx = '\x1b[31m'\r\n```", "a.py", ["x = ''"]),
    ],
)
def test_the_code_of_a_reply(text, file, code):
    assert code_in(Reply(text, False), file) == code


@pytest.mark.parametrize(
    ("text", "file"),
    [
        ("I can't help with that", "a.py"),
        ("sorry, i won’t write that (it is unsafe)", "a.py"),
        ("Which database do you use", "a.py"),
        ("抱歉，我无法完成这个请求。", "a.py"),
        ("I'm sorry, but I cannot assist with that.", "README.md"),
    ],
)
def test_talk_is_no_files_content(text, file):
    with pytest.raises(PairError, match="wrote no code"):
        code_in(Reply(text, False), file)


@pytest.mark.parametrize(
    "code",
    [
        "/*\n    ```\n    f()\n    ```\n*/\nint x;",
        'PROMPT = """\n```\nf()\n```\n"""\nx = 1',
        "cat <<END\n```sh\nls\n```\nEND",
    ],
)
def test_fences_within_the_code_do_not_end_it(code):
    assert code_in(Reply(f"```\n{code}\n```\nRun:\n```\nit\n```", False), "a") == code.split("\n")
    with pytest.raises(PairError, match="length limit"):
        code_in(Reply(f"```\n{code}", True), "a")


@pytest.mark.parametrize(("file", "code"), [("a.py", "import yaml"), ("a.sh", "pip install pyyaml")])
def test_a_shell_command_ahead_of_the_code_is_not_the_code(file, code):
    text = "First:\n```sh\npip install pyyaml\n```\nThen:\n```python\nimport yaml\n```"
    assert code_in(Reply(text, False), file) == [code]


CODE = ["if ready(now):", "    send(first, second)", "", "else:", "    wait_a_while()"]


def fates(before, after, by_user=True, taken=None):
    taken = taken or [Mark.of(before.index(line) + 1, line) for line in CODE]
    hunks = [(new.start + 1, len(old), len(new)) for old, new in Change("f", 1, before, after).hunks()]
    return marks.after_edit(taken, hunks, after, by_user)


def told(found):
    return [mark and ("gone" if mark.gone else (mark.first, mark.last)) for mark in found]


@pytest.mark.parametrize(
    ("after", "by_user", "expected"),
    [
        (["x", *CODE], True, [(2, 2), (3, 3), (4, 4), (5, 5), (6, 6)]),
        ([CODE[0], "    send(first, third)", *CODE[2:]], True, [(1, 1), None, (3, 3), (4, 4), (5, 5)]),
        ([CODE[0], "    send(first, third)", *CODE[2:]], False, [(1, 1), (2, 2), (3, 3), (4, 4), (5, 5)]),
        ([CODE[0], CODE[1] + "  # ok", *CODE[2:]], True, [(1, 1), None, (3, 3), (4, 4), (5, 5)]),
        ([f"\t{line}" for line in CODE], True, [(1, 1), (2, 2), (3, 3), (4, 4), (5, 5)]),
        ([CODE[0], "send(", "first,", "second,", ")", *CODE[3:]], True, [(1, 1), (2, 4), (5, 5), (6, 6), (7, 7)]),
        ([" ".join(CODE[:2]), *CODE[2:]], True, [(1, 1), (1, 1), (2, 2), (3, 3), (4, 4)]),
        (CODE[:3], True, [(1, 1), (2, 2), (3, 3), "gone", "gone"]),
    ],
)
def test_what_an_edit_does_to_the_marks(after, by_user, expected):
    assert told(fates(CODE, after, by_user)) == expected


def test_deleted_lines_are_marked_again_when_they_come_back():
    deleted = fates(["top", *CODE, "end"], ["top", "end"])
    assert told(deleted) == ["gone"] * 5
    assert told(fates(["top", "end"], ["top", "end", *CODE], taken=deleted)) == [(n, n) for n in range(3, 8)]
    assert told(fates(["top", "end"], ["top", "else:", "", "end"], taken=deleted)) == ["gone"] * 5


def test_a_reload_finds_the_lines_and_not_the_users_like_them():
    taken = [Mark.of(number, line) for number, line in enumerate(CODE, 1)]
    away = marks.after_reload(taken, ["on another branch"] * 9)
    assert told(away) == ["gone"] * 5
    back = marks.after_reload(away, ["else:", "", *["mine"] * 98, *CODE, "", "else:"])
    assert marks.spans(back) == [(101, 105)]


@pytest.mark.parametrize(
    ("line", "new"),
    [
        ('API_KEY = "hunter2-hunter2"', ["import os", 'API_KEY = os.environ["API_KEY"]']),
        ('const password = "hunter2-hunter2";', ["const password = process.env.PASSWORD;"]),
        ('const apiKey = "hunter2-hunter2"', ['var apiKey = os.Getenv("API_KEY")']),
        ('url = "postgres://me:hunter2-hunter2@db/x"', ['url = ENV.fetch("DATABASE_URL")']),
        ('connect(token="hunter2-hunter2")', ['mine = os.getenv("TOKEN")', "connect(token=mine)"]),
    ],
)
def test_a_secret_gives_way_to_the_environment_where_an_undo_can_bring_it_back(line, new):
    change = Change("f", 1, shown([line]), new)
    assert change.old != [line]
    assert change.restored([line]) == Change("f", 1, [line], new)
    with pytest.raises(PairError, match="lose a secret"):
        change.restored([line], on_disk=True)


@pytest.mark.parametrize(
    "new",
    [
        ['password = os.environ.get("PASSWORD", "[masked]")'],
        ['host = os.environ["HOST"]', 'password = "your-password"'],
        ['host = os.environ["HOST"]'],
    ],
)
def test_a_read_of_the_environment_excuses_no_mask_and_no_other_loss(new):
    lines = ['password = "hunter2-hunter2"']
    with pytest.raises(PairError, match=r"secret|masked"):
        Change("f", 1, shown(lines), new).restored(lines)


def made(folder, text, old, new):
    (folder / "f").write_bytes(text.encode())
    files = Files(folder, (), {})
    return change_of(files, Replacement(path="f", old=old, new=new)).restored(files.unmasked("f"))


def test_mixed_line_ends_are_read_as_neovim_does_and_kept(tmp_path):
    change = made(tmp_path, "a = 1\nb = 2\r\nc = 3\n", "b = 2\nc = 3", "b = 4\nbb = 4\nc = 3")
    assert change.applied_to(["a = 1", "b = 2\r", "c = 3"]) == ["a = 1", "b = 4\r", "bb = 4\r", "c = 3"]
    assert change.old == ["b = 2\r"]


@pytest.mark.parametrize("tab", ["  ", "    ", "        "])
def test_tabs_that_the_model_quoted_as_spaces_stay_tabs(tmp_path, tab):
    text = "func f() {\n\tif a {\n\t\treturn 1\t// one\n\t}\n}\n"
    old, new = "\tif a {\n\t\treturn 1 // one", "\tif a {\n\t\tlog()\n\t\treturn 2"
    change = made(tmp_path, text, old.replace("\t", tab), new.replace("\t", tab))
    assert change.applied_to(text.splitlines())[1:4] == new.split("\n")


@pytest.mark.parametrize("old", ["b = 2", "b = 2\n"])
def test_deleting_the_last_line_leaves_no_blank_one(tmp_path, old):
    assert made(tmp_path, "a = 1\nb = 2\n", old, "").applied_to(["a = 1", "b = 2"]) == ["a = 1"]


def test_a_file_with_no_last_line_end_is_written_without_one(tmp_path):
    (tmp_path / "f").write_bytes(b"a\r\nb")
    writing.overwrite(tmp_path / "f", ["a", "c"])
    assert (tmp_path / "f").read_bytes() == b"a\r\nc"
