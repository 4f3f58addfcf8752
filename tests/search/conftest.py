import pytest

from pair import paths
from pair.models import database
from tests.support.recalled import Recalled


@pytest.fixture
def db():
    opened = database.writer(paths.database_file())
    yield opened
    database.close(opened)


@pytest.fixture
def project(db):
    return Recalled(db)
