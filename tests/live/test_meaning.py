"""Search by meaning, with the real embedding model."""

import pytest

# Imported before each test gets its scratch HOME, so that the model stays in the user's own cache.
import pair.search.embedder  # noqa: F401
from pair import paths
from pair.models import database
from pair.search import store
from pair.search.meaning import embed_pending
from tests.support.recalled import Recalled

pytestmark = pytest.mark.live


def test_meaning_finds_what_words_miss_and_no_more():
    file = paths.database_file()
    db = database.writer(file)
    project, other = Recalled(db), Recalled(db, "/other")
    for text in ("Users sign in with a password and get a JWT", "The invoice PDF has the wrong font", "Lunch at noon"):
        project.chat(text)
    other.chat("Authentication goes through the login page")
    convention = project.know("convention", "Indent with tabs")
    db.commit()
    assert [embed_pending(file, project.family, most) for most in (3, None, None)] == [3, 1, 0]
    assert embed_pending(file, other.family) == 1

    assert project.find("login authentication") == []
    assert project.find("login authentication", meaning=True) == ["Users sign in with a password and get a JWT"]
    assert project.find("volcanoes of Iceland \ud800", meaning=True) == []

    store.rewrite(db, convention, project.draft("convention", "Indent with spaces"))
    db.commit()
    assert embed_pending(file, project.family) == 1
    database.close(db)
