"""Projects, and knowing one again after it has moved."""

from pathlib import Path

from sqlmodel import Field, SQLModel, col, select

from pair.git.project import Location, inode_of
from pair.models.database import Db
from pair.repository import repository_of


class Project(SQLModel, table=True):
    __table_args__ = ({"sqlite_autoincrement": True},)

    id: int = Field(default=None, primary_key=True)
    root: str = Field(index=True)
    within_repository: str = "."
    inode: str = ""
    first_commit: str = ""
    origin: str = ""
    # For a linked worktree, the main checkout's project.
    main_id: int | None = Field(default=None, foreign_key="project.id", ondelete="SET NULL")

    @property
    def name(self) -> str:
        return Path(self.root).name

    @property
    def family(self) -> int:
        """What a repository's worktrees have in common."""
        return self.main_id or self.id


def find_project(db: Db, location: Location) -> Project | None:
    """The project that was last at this location, or that has moved here."""
    here = [project for project in projects_at(db, location.root) if not _is_another(project, location)]
    if here or not location.inode:
        return here[0] if here else None
    query = select(Project).where(Project.within_repository == location.within_repository)
    kin = db.exec(query.order_by(col(Project.id).desc()))
    moved = [project for project in kin if _may_have_moved(project, location)]
    return max(moved, key=lambda project: project.inode == location.inode, default=None)


def settle_project(db: Db, location: Location) -> Project:
    """Find or make the project, and record where it is now."""
    project = find_project(db, location) or Project(root=str(location.root))
    project.root, project.within_repository, project.inode = (
        str(location.root),
        location.within_repository,
        location.inode,
    )
    project.first_commit = location.first_commit or project.first_commit
    project.origin = location.origin or project.origin
    if main := location.main:
        project.main_id = settle_project(db, main).id
    db.add(project)
    db.flush()
    return project


def projects_at(db: Db, root: Path) -> list[Project]:
    """Newest first: a folder may have held several repositories in turn."""
    return list(db.exec(select(Project).where(Project.root == str(root)).order_by(col(Project.id).desc())))


def _is_another(project: Project, location: Location) -> bool:
    """A fresh clone keeps the first commit or the origin, and rewritten history the inode. A stranger keeps none."""
    if project.inode == location.inode or _has_same_history(project, location):
        return False
    if project.origin and location.origin:
        return project.origin != location.origin
    return bool(project.first_commit) and not (location.repository and location.repository.is_shallow)


def _has_same_history(project: Project, location: Location) -> bool:
    if project.first_commit and location.first_commit:
        return project.first_commit == location.first_commit
    return bool(project.origin) and project.origin == location.origin


def _may_have_moved(project: Project, location: Location) -> bool:
    if (project.main_id is None) != (location.main is None):
        return False
    same_history = _has_same_history(project, location) and project.main_id is None
    if project.inode != location.inode and not same_history:
        return False
    left = repository_of(Path(project.root)) if Path(project.root).is_dir() else None
    return left is None or (project.inode == location.inode and inode_of(left.git_folder) != project.inode)
