"""The projects of which Pair remembers anything, wherever their folders are now."""

import os

from sqlmodel import col, select

from pair.engine.feature import Features
from pair.errors import PairError
from pair.models.database import Db
from pair.models.entry import Entry
from pair.models.machine import Row
from pair.models.project import Project
from pair.models.session import Session


def remembered(features: Features, db: Db) -> list[Project]:
    """Oldest first. A linked worktree counts as its main checkout."""
    tables: list[type[Row | Entry]] = [Session, Entry]
    tables += [table for feature in features for table in feature.forget.without_session]
    families = {
        project.family
        for row in tables
        for project in db.exec(select(Project).where(select(row).where(row.project_id == Project.id).exists()))
    }
    return list(db.exec(select(Project).where(col(Project.id).in_(families)).order_by(col(Project.id))))


def project_named(features: Features, db: Db, name: str) -> Project:
    """By its number in `pair memory projects`, or by the full path that its folder had."""
    folder = os.path.normpath(os.path.expanduser(name))  # noqa: PTH111
    found = [project for project in remembered(features, db) if name == str(project.id) or folder == project.root]
    if not found:
        raise PairError("Pair remembers no such project. `pair memory projects` lists those that it does.")
    if found[1:]:
        numbers = ", ".join(str(project.id) for project in found)
        raise PairError(f"That folder has held {len(found)} projects. Name one by its number: {numbers}.")
    return found[0]
