"""The schema's history, and databases that Pair must leave alone."""

import importlib
import pkgutil
import sqlite3
import stat
from contextlib import closing

import pytest
from sqlmodel import SQLModel, create_engine

from pair import models, paths
from pair.errors import PairError
from pair.models import database, migrations
from pair.models.entry import project_slots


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
