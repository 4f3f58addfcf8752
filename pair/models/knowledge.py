"""What surrounds the entries of recall: searches, chats that wait to be distilled, proposals and forgettings."""

from pair.models.database import Db
from pair.models.project import Project


def family_of(db: Db, project: int) -> int:
    return db.get_one(Project, project).family
