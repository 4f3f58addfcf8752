"""A life with a script in place of the user's dice, in which no job goes wrong by itself."""

from pair.daemon.features import FEATURES
from tests.simulation.life import Life
from tests.simulation.user.days import MODEL, leave, set_up
from tests.simulation.user.hands import User
from tests.simulation.world.project import Project


def lived(script, has_model=False):
    """Its failure, if it has one."""

    async def play(life):
        life.trouble, user = 0, User(life)
        life.projects[1:] = [Project(life.folder / "other", "walrus", "main")]
        model = MODEL if has_model else None
        await set_up(user, model=model, decisionModel=None, level="normal", idleMinutes=45, testOnSave={})
        await user.open("chat")
        await script(user)
        if not life.failure:
            await leave(user)

    return Life(0).run(play).failure


def hearing(monkeypatch, kind, handler):
    """Add a handler to Pair's own."""
    usual = FEATURES.routes.hearing
    monkeypatch.setattr(FEATURES.routes, "hearing", lambda event: [*usual(event), *[handler] * (type(event) is kind)])
