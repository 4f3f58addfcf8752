"""Forgetting a session takes the `--setup` command that was given in it."""

from pair.engine.contract.forget import Copies, Forget, SessionRows
from pair.models.database import Db
from pair.models.message import typed_only_in
from pair.models.setting import settings_of


def _erase(db: Db, going: SessionRows) -> Copies:
    settings = settings_of(db, going.session.project_id)
    if not typed_only_in(db, going.session, [settings.setup]):
        return Copies()
    command, settings.setup = settings.setup, ""
    return Copies([f"`{command}`"])


FORGET = Forget(erase=_erase)
