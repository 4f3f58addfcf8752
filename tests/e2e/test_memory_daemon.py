"""`pair mcp` through the SDK's own client, and `pair memory forget`, beside a real daemon."""

import asyncio
import json
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

from click.testing import CliRunner
from mcp import Client, StdioServerParameters

from pair import paths
from pair.daemon import client
from pair.search.wording import NO_MATCH
from pair.ui import mcp
from pair.ui.cli.memory import memory as cli
from tests.support.memory import Distiller, holding
from tests.support.model_server import ModelServer, Scripted
from tests.support.repos import git, make_repo
from tests.support.waiting import wait_for
from tests.support.wire import Wire, words


def rows(query):
    with closing(sqlite3.connect(paths.database_file())) as connection:
        return connection.execute(query).fetchall()


def test_an_agent_reads_and_proposes_and_only_the_user_keeps(repo):
    served = StdioServerParameters(command=sys.executable, args=["-m", "pair", "mcp"], cwd=repo, env=dict(os.environ))

    async def visit():
        async with Client(served) as agent:

            async def call(name, **arguments):
                result = await agent.call_tool(name, arguments)
                return "refused: " * result.is_error + result.content[0].text

            names = [tool.name for tool in (await agent.list_tools()).tools]
            assert names == ["recall", "last_note", "goal_and_plan", "open_questions", "constraints", "propose"]
            assert await call("last_note") == "There is no note yet."
            assert (await call("propose", kind="decision", text="Use jitter.")).startswith("Proposed.")
            assert (await call("propose", kind="rejection", text="Kafka")).endswith("needs its reason.")
            assert (await call("propose", kind="order", text="Run it")).startswith("refused")
            assert (await call("recall", query="jitter")).startswith("Nothing")
            assert rows("select id from session") == []

            with Wire(repo, "chat") as chat:
                assert "Proposal 1, a decision from an agent: Use jitter." in words(chat.received)
                assert chat.command("proposal yes").startswith("Say /proposal yes N")
                assert chat.command("proposal yes 1") == "Decision 1 is kept: Use jitter."
                for command in ("goal mend the reconnect", "question do tokens expire?", "constraint ws.py stays sync"):
                    chat.command(command)
                chat.command("plan find it; mend it")
                chat.request("line", text="why is it red?")
                before = rows("select state, active_at, worked_at from session")
                assert "Decision 1" in await call("recall", query='jitter "')
                plan = await call("goal_and_plan")
                assert plan.startswith("Goal: mend the reconnect\nPlan") and "2 mend it" in plan
                assert await call("open_questions") == "Open question 2, from today: do tokens expire?"
                assert await call("constraints", files=["ws.py"]) == "- Constraint 3: ws.py stays sync"
                assert (await call("constraints", files=["billing.py"])).startswith("No constraint")
                await call("propose", kind="convention", text="Tabs everywhere.")
                assert rows("select state, active_at, worked_at from session") == before
                assert rows("select count(*) from moment where trigger = 'proposal'") == [(1,)]
                assert "Proposal 2 is declined." in chat.command("proposal no 2")
                chat.command("end")
                assert "Tomorrow, first:" in await call("last_note")
            assert rows("select state from proposal") == [("accepted",), ("declined",)]
            assert rows("select id from entry where kind = 'convention'") == []

    asyncio.run(visit())


def test_an_agent_in_a_new_worktree_has_the_repositorys_memory(repo, tmp_path, monkeypatch):
    client.start()
    with Wire(repo, "chat") as chat:
        for command in ("decide use jitter", "question do tokens expire?", "constraint ws.py stays sync"):
            chat.command(command)
    git(repo, "worktree", "add", "-b", "agent", tmp_path / "agent")
    monkeypatch.chdir(tmp_path / "agent")

    assert "Decision 1" in mcp.recall("jitter")
    assert "do tokens expire?" in mcp.open_questions()
    assert mcp.constraints() == mcp.constraints(files=("ws.py",)) == "- Constraint 3: ws.py stays sync"


def test_forgetting_a_project_asks_first_stops_its_answer_and_spares_other_projects(repo, home, tmp_path):
    def forget(*arguments):
        command = [sys.executable, "-m", "pair", "memory", "forget", *arguments]
        return subprocess.run(command, cwd=repo, stdin=subprocess.DEVNULL, capture_output=True, text=True)

    with ModelServer(Scripted(["Zanzibar is ", "up."], held=True, held_after=1)) as server:
        (home / "config.json").write_text(json.dumps({"model": server.config, "plan": False}))
        client.start()
        with Wire(repo, "chat") as chat, Wire(make_repo(tmp_path / "other", {"a.py": ""}), "chat") as other:
            other.command("decide keep the quokka")
            chat.command("decide zanzibar for the queue")
            chat.send("line", text="is zanzibar up?")
            chat.until("delta")
            refused = forget("project")
            assert refused.returncode == 1
            assert refused.stderr.endswith("Add --yes to go ahead.\n")
            assert holding(home, "zanzibar")

            assert forget("project", "--yes").stdout == "This project is forgotten.\n"
            assert holding(home, "zanzibar") == []
            assert "keep the quokka" in other.command("recall quokka")
            assert chat.command("recall quokka").endswith(NO_MATCH)


def test_a_project_whose_folder_is_gone_is_listed_and_forgotten_from_anywhere(repo, home, tmp_path, monkeypatch):
    def memory(*arguments):
        return CliRunner().invoke(cli, arguments).output

    client.start()
    gone = make_repo(tmp_path / "my shop", {"a.py": ""})
    for folder, word in ((gone, "zanzibar"), (repo, "ozymandias")):
        with Wire(folder, "chat") as chat:
            chat.command(f"decide {word} for the queue")
        shutil.rmtree(folder)
    with Wire(make_repo(repo, {"other.py": ""}), "chat") as chat:
        chat.command("decide keep the quokka")
        monkeypatch.chdir(Path.home())
        assert memory("projects") == f"1  {gone}  (gone)\n2  {repo}  (gone)\n3  {repo}\n"
        assert memory("forget", "project", str(gone), "--yes") == f"The project in {gone} is forgotten.\n"
        assert not holding(home, "zanzibar") and holding(home, "quokka")
        assert "still remembered: /forget project 2" in chat.command("forget project --yes")
    memory("forget", "project", "2", "--yes")

    assert holding(home, "ozymandias") == []
    assert memory("projects") == "Pair remembers no project.\n"


def test_a_late_answer_is_indexed_and_distilling_outlives_the_daemon_without_delaying_the_debrief(repo, home):
    said = "We go with SQLite for the queue."
    answer = Scripted("That will do.", held=True)
    with Distiller(Scripted(held=True), [(said, "decision", said)], answer=answer) as partner:
        (home / "config.json").write_text(json.dumps(partner.settings()))
        client.start()
        with Wire(repo, "chat") as chat:
            chat.send("line", text=said)
            partner.wait_for_requests(1)
            chat.send("command", text="end", id=99)
            chat.until("ack", id=99)
            answer.release()
            assert "Tomorrow, first:" in words(chat.until("done", id=99))
            wait_for(lambda: partner.chats, lambda: "no chat was read")
        client.stop()
        assert rows("select state from distillation") == [("reading",)]
        client.start()
        wait_for(lambda: rows("select id from distillation where state = 'done'"), lambda: "it was not taken up again")

    assert rows("select text from entry where kind = 'decision' or speaker = 'pair'") == [(said,), ("That will do.",)]


def test_distilling_gives_way_to_the_next_debrief(repo, home):
    with Distiller(Scripted(held=True)) as partner:
        (home / "config.json").write_text(json.dumps(partner.settings()))
        client.start()
        with Wire(repo, "chat") as chat:
            chat.request("line", text="We go with SQLite for the queue.")
            chat.command("new billing")
            wait_for(lambda: partner.chats, lambda: "no chat was read")
            chat.request("line", text="why is it red?")
            chat.command("end")

    assert rows("select state, attempts from distillation where id = 1") == [("waiting", 0)]
