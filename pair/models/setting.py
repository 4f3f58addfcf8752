"""What the user has switched in a project from the chat, as opposed to the config file."""

from datetime import datetime
from typing import cast

from sqlmodel import JSON, Field, SQLModel

from pair.config import Config, Level
from pair.models.database import Db
from pair.models.query_cache import cached_query
from pair.models.run import Run


class Settings(SQLModel, table=True):
    project_id: int = Field(primary_key=True, foreign_key="project.id", ondelete="CASCADE")
    sources_off: list[str] = Field(default_factory=list, sa_type=JSON)
    # `/level`, which holds until the config's own level changes from what it was then.
    level: str | None = None
    level_in_config: str | None = None
    # Triggers, or `all`.
    muted: list[str] = Field(default_factory=list, sa_type=JSON)
    # `navigator` or `scout`. The Driver's role lasts for one answer, and is never kept here.
    role: str = "navigator"
    tuning_reset_at: datetime | None = None
    # The last `--setup`, which prepares each scratch worktree.
    setup: str = ""
    # `/test on-save`: the run whose command is used. And whether Pair need not offer that any more.
    on_save_run_id: int | None = Field(default=None, foreign_key="run.id", ondelete="SET NULL")
    on_save_offered: bool = False

    def talk_level(self, config: Config) -> Level:
        return cast(Level, self.level) if self.level and self.level_in_config == config.level else config.level

    def on_save_run(self, db: Db) -> Run | None:
        return db.get(Run, self.on_save_run_id) if self.on_save_run_id else None

    def mutes(self, trigger: str) -> bool:
        return bool({trigger, "all"} & set(self.muted))


@cached_query(Settings.project_id)
def settings_of(db: Db, project: int) -> Settings:
    """Add the row to `db` after changing it."""
    return db.get(Settings, project) or Settings(project_id=project)
