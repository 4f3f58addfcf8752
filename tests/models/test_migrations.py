"""The schema's history, and databases that Pair must leave alone."""

import importlib
import json
import pkgutil
import sqlite3
import stat
from contextlib import closing
from datetime import UTC, datetime

import pytest
from sqlmodel import SQLModel, create_engine, select

from pair import models, paths
from pair.daemon.features import FEATURES
from pair.errors import PairError
from pair.models import database, migrations
from pair.models.entry import project_slots
from pair.models.move import Move
from pair.models.promise import Promise
from pair.models.race import RaceRound, Teardown
from pair.models.remark import Fix, Moment
from pair.workspace.change import Change


@pytest.fixture
def file():
    return paths.database_file()


def shape(connection, table):
    def pragma(columns, name, of=table):
        return connection.execute(f"SELECT {columns} FROM pragma_{name}(?)", (of,)).fetchall()

    return {
        "columns": {
            name: (kind, bool(must or key), key)
            for name, kind, must, key in pragma('name, type, "notnull", pk', "table_info")
        },
        "keys": set(pragma('"from", "table", on_delete', "foreign_key_list")),
        "indexes": {
            (unique, *pragma("name", "index_info", name)) for name, unique in pragma('name, "unique"', "index_list")
        },
    }


def test_the_migrations_build_the_schema_that_the_rows_declare(file):
    for module in pkgutil.iter_modules(models.__path__):
        importlib.import_module(f"pair.models.{module.name}")
    with closing(database.connect(file)) as migrated, closing(sqlite3.connect(":memory:")) as declared:
        SQLModel.metadata.create_all(create_engine("sqlite://", creator=lambda: declared))
        for name, table in SQLModel.metadata.tables.items():
            built, wanted = shape(migrated, name), shape(declared, name)
            # Such a table has indexes and types that SQLModel cannot spell.
            if table.info.get("own_migration"):
                built, wanted = built["columns"].keys(), wanted["columns"].keys()
            assert built == wanted, name


def test_earlier_rewritings_of_knowledge_are_found_in_the_chat(file):
    with closing(sqlite3.connect(file, isolation_level=None)) as connection:
        migrations.migrate(connection, file, migrations.SCRIPTS[:2])
        connection.executescript(f"""
            INSERT INTO project VALUES (1, '/shop', '.', '', '', NULL);
            INSERT INTO entry (slot, project_id, id, kind, session, at, length, terms, text, cites)
            VALUES ({project_slots(1)[0] + 12}, 1, 'a', 'convention', 's', '', 0, '', 'tabs', '[]');
            INSERT INTO message (project_id, at, speaker, kind, surface, text, extras)
            VALUES (1, '', 'pair', 'reply', 'chat', 'Convention 12 is rewritten: tabs\nIt was: four spaces', '{{}}');
        """)
        migrations.migrate(connection, file)

        assert connection.execute("SELECT slot % 4096, text FROM wording").fetchall() == [(12, "four spaces")]


def insert(connection, table, **values):
    """A row with `values`, and a filler in each other column that needs one."""
    fillers = {"DATETIME": "2026-10-20 09:00:00.000000", "JSON": "[]", "VARCHAR": ""}
    columns = connection.execute('SELECT name, type FROM pragma_table_info(?) WHERE "notnull" AND NOT pk', (table,))
    row = {name: fillers.get(kind, 1) for name, kind in columns} | values
    names, marks = ", ".join(f'"{name}"' for name in row), ", ".join("?" * len(row))
    connection.execute(f"INSERT INTO {table} ({names}) VALUES ({marks})", list(row.values()))


def test_what_hid_in_fields_moves_to_rows_and_columns_of_its_own(file):
    fix = {"file": "a.py", "first": 2, "old": ["x"], "new": ["y"]}
    cause = json.dumps({"checks": [7], "fix": fix, "fix_title": "Use y"})
    request = json.dumps({"trigger": "defer", "phrase": "at 3", "at": "2026-10-20T11:30:00.250000+02:00"})
    with closing(sqlite3.connect(file, isolation_level=None)) as connection:
        migrations.migrate(connection, file, migrations.SCRIPTS[:2])
        insert(connection, "moment", trigger="stall", cause=cause)
        insert(connection, "move", kind="error", cause=json.dumps({"checks": [7]}))
        insert(connection, "move", kind="task", cause='{"task": 3, "state": "blocked"}')
        insert(connection, "promise", request=request)
        insert(connection, "promise", request=request, asked_at="2026-10-20 09:31:00.000000")
        insert(connection, "promise", request="null", source="you, with /promise")
        insert(connection, "race", leaving="")
        insert(connection, "race", leaving="stop")
        for outcome in ("", "passed over", "kept"):
            insert(connection, "raceround", outcome=outcome)
        migrations.migrate(connection, file)

    with database.reading(file) as db:
        moment, (error, task) = db.get(Moment, 1), db.exec(select(Move).order_by(Move.id))
        assert moment.fix == Fix(Change(**fix), "Use y")
        assert FEATURES.cause_of(moment).checks == FEATURES.cause_of(error).checks == [7]
        assert FEATURES.cause_of(task).blocked_task() == 3
        reading, asked, settled = (db.get(Promise, number).open_request for number in (1, 2, 3))
        assert (reading.state, reading.answer, reading.phrase) == ("reading", "defer", "at 3")
        assert reading.at == datetime(2026, 10, 20, 9, 30, 0, 250000, UTC)
        assert (asked.state, asked.at, settled) == ("asked", datetime(2026, 10, 20, 9, 31, tzinfo=UTC), None)
        assert [db.get(Promise, number).is_stated for number in (2, 3)] == [False, True]
        teardowns = [(one.race_id, one.state, one.next_trigger) for one in db.exec(select(Teardown))]
        assert teardowns == [(2, "running", "stop")]
        assert db.exec(select(RaceRound.state).order_by(RaceRound.id)).all() == ["running", "passed_over", "kept"]


def test_what_only_pairs_own_words_said_moves_to_columns(file):
    slot = project_slots(1)[0]
    with closing(sqlite3.connect(file, isolation_level=None)) as connection:
        migrations.migrate(connection, file, migrations.SCRIPTS[:2])
        insert(connection, "project", id=1)
        for number, quote in enumerate(["Use tabs. (Sync, line 3)", "Use Go. (Sync, line 30)"], 1):
            insert(connection, "entry", slot=slot + number, id=str(number), kind="decision", quote=quote)
        insert(connection, "proposal", kind="decision", state="accepted", source="Sync, line 3")
        insert(connection, "proposal", kind="decision", state="declined", source="Sync, line 30")
        insert(connection, "race", reason="Two rounds in a row kept nothing. /race note TEXT tells the racers more.")
        migrations.migrate(connection, file)

        assert connection.execute("SELECT slot FROM proposal ORDER BY id").fetchall() == [(slot + 1,), (None,)]
        assert connection.execute("SELECT reason FROM race").fetchone() == ("Two rounds in a row kept nothing.",)


def migrate(file, *texts):
    scripts = [file.with_name(f"{number}.sql") for number in range(len(texts))]
    for script, text in zip(scripts, texts, strict=True):
        script.write_text(text)
    with closing(sqlite3.connect(file, isolation_level=None)) as connection:
        migrations.migrate(connection, file, scripts)


def contents(file):
    with closing(sqlite3.connect(file)) as connection:
        return connection.execute("PRAGMA user_version").fetchone()[0], connection.execute("SELECT * FROM a").fetchall()


FIRST = "CREATE TABLE a (x);\nINSERT INTO a VALUES ('kept');\n"


def test_a_private_copy_is_made_first(file):
    migrate(file, FIRST)
    assert migrations.backups(file) == []
    migrate(file, FIRST, "UPDATE a SET x = 'new';\n")

    [backup] = migrations.backups(file)
    assert (contents(backup), contents(file)) == ((1, [("kept",)]), (2, [("new",)]))
    assert stat.S_IMODE(backup.stat().st_mode) == 0o600


def test_a_migration_is_all_or_nothing(file):
    migrate(file, FIRST)
    with pytest.raises(sqlite3.OperationalError):
        migrate(file, FIRST, "ALTER TABLE a ADD y;\n", "DELETE FROM a;\nDROP TABLE missing;\n")

    assert contents(file) == (1, [("kept",)])


def test_a_last_statement_without_its_semicolon_is_not_dropped(file):
    migrate(file, FIRST + "UPDATE a SET x = 'last'\n-- The end.\n")

    assert contents(file) == (1, [("last",)])


def test_a_file_that_is_no_database_is_named_and_never_written(file):
    file.write_text("Not a database.\n" * 500)

    with pytest.raises(PairError, match=f"{file} is damaged.*Move it away"):
        database.connect(file)
    assert file.read_text() == "Not a database.\n" * 500


@pytest.mark.parametrize(
    ("statement", "reason"),
    [("PRAGMA user_version = 9999", "newer Pair.*Upgrade"), ("CREATE TABLE theirs (x)", "not a database of Pair's")],
)
def test_a_newer_or_foreign_database_is_named_and_never_written(file, statement, reason):
    with closing(sqlite3.connect(file, isolation_level=None)) as connection:
        connection.execute(statement)
    before = file.read_bytes()

    with pytest.raises(PairError, match=f"{file}.*{reason}"):
        database.connect(file)
    assert file.read_bytes() == before
