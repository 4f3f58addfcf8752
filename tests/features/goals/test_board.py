import asyncio

import pytest

from pair.features.goals import board as board_module
from pair.features.goals.board import BoardTask, find_task
from tests.support.fake_board import FakeBoard

TASKS = {"WEB-7": "Another space's", "HKD-1": "One", "HKD-2": "Two", "HKD-8": "Eight", "HKD-7": "Retries"}
RETRIES = BoardTask("HKD-7", "Retries")
BOTH = pytest.mark.parametrize("version", ["2.0", "2.1"])


@pytest.fixture
def checkout(tmp_path):
    (tmp_path / "my  hookd").mkdir()
    return tmp_path / "my  hookd"


def make(checkout, tasks=TASKS, name="hooks", **keys):
    spaces = [
        {"name": "home", "prefix": "HOME", "folder": str(checkout), "home": True},
        {"name": "web", "prefix": "WEB", "folder": "/elsewhere"},
        {"name": name, "prefix": "HKD", "folder": str(checkout)},
    ]
    return FakeBoard(checkout.parent, spaces, tasks, **keys)


def find(board, checkout, branch="work/7-retries", name="hookd"):
    return asyncio.run(find_task(board.program, checkout, name, branch))


@BOTH
def test_the_space_is_found_by_folder_and_else_by_name(checkout, version):
    board = make(checkout, version=version)
    assert find(board, checkout, name="web") == RETRIES
    assert find(board, checkout.parent, name="hooks") == RETRIES
    assert find(board, checkout.parent, name="home") is None


@pytest.mark.parametrize("branch", ["hkd-7-retries", "ann/HKD-7", "7-retries", "issue-7", "2-retries-hkd-7"])
def test_branches_that_name_the_task(checkout, branch):
    assert find(make(checkout), checkout, branch) == RETRIES


@pytest.mark.parametrize("branch", ["main", "web-7-retries", "fix/utf-8", "release/7", "7.1", "work/70-retries"])
def test_branches_that_name_no_task_of_this_space(checkout, branch):
    assert find(make(checkout), checkout, branch) is None


def test_a_long_task_is_read_in_pieces(checkout):
    board = make(checkout, description="x" * 50_000)
    assert find(board, checkout) == RETRIES
    assert board.calls[-1] == ["task", "show", "HKD-7", "--json", "--from", "49152", "--revision", "r1"]


@BOTH
def test_the_list_is_paged_when_show_refuses_and_the_space_stays_text(checkout, version):
    board = make(checkout, name="-x $(touch ran)", version=version, faults={"task show": "refuse"})
    assert find(board, checkout) == RETRIES
    assert not (checkout / "ran").exists()


def test_endless_pages_are_given_up(checkout, monkeypatch):
    monkeypatch.setattr(board_module, "MAX_PAGES", 2)
    tasks = {"HKD-1": "", "HKD-2": "", "HKD-3": "", "HKD-4": "", "HKD-7": "Retries"}
    board = make(checkout, tasks, description="x" * 30_000, faults={"task show": "endless", "task list": "endless"})
    assert find(board, checkout) is None
    assert len(board.calls) == 5


@pytest.mark.parametrize("fault", ["refuse", "junk", "hang"])
def test_a_faulty_board_gives_no_task(checkout, fault, monkeypatch):
    if fault == "hang":
        monkeypatch.setattr(board_module, "CALL_SECONDS", 0.3)
    assert find(make(checkout, faults={"task show": fault, "task list": fault}), checkout) is None


def test_a_missing_program_or_one_in_the_repository_is_not_run(checkout, monkeypatch):
    board = make(checkout)
    monkeypatch.chdir(checkout)
    for program in (str(checkout / "absent"), "../board/shepherdr"):
        assert asyncio.run(find_task(program, checkout, "hookd", "work/7-retries")) is None
    assert board.calls == []


def test_a_title_is_one_plain_masked_line(checkout):
    board = make(checkout, {"HKD-7": "\x1b[31mRotate\nAPI_TOKEN=abc123"})
    assert find(board, checkout).title == "Rotate API_TOKEN=[masked]"
