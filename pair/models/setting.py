"""What the user has switched in a project from the chat, as opposed to the config file."""

from sqlmodel import JSON, Field, SQLModel

from pair.models.database import Db


class Settings(SQLModel, table=True):
    project_id: int = Field(primary_key=True, foreign_key="project.id", ondelete="CASCADE")
    sources_off: list[str] = Field(default_factory=list, sa_type=JSON)


def settings_of(db: Db, project: int) -> Settings:
    """Add the row to `db` after changing it."""
    return db.get(Settings, project) or Settings(project_id=project)
