"""The Memory view: knowledge, promises, routines and tuning, each with where it came from."""

from datetime import datetime

from pair.config import Config
from pair.engine.contract.views import Item
from pair.engine.feature import Features
from pair.features.cards.fates import UNKNOWN, WORTH, is_unwelcome
from pair.features.cards.ranking import fates_of, welcome
from pair.features.knowledge import entries as knowledge
from pair.features.promises.wording import promise_items
from pair.features.remarks.verdicts import changes_in, tuning_of
from pair.features.routines.learning import routine_items
from pair.features.views.view import View
from pair.models.database import Db
from pair.models.setting import settings_of

_RESET = "tuning", "tuning reset"


def memory_view(db: Db, config: Config, features: Features, project: int, now: datetime) -> View:
    sections = {
        "Knowledge": knowledge.items(db, project, now),
        "Promises": promise_items(db, project, now),
        "Routines": routine_items(db, project),
        "Tuning": _tuning(db, config, features, project, now),
    }
    return View("memory", sections)


def _tuning(db: Db, config: Config, features: Features, project: int, now: datetime) -> list[Item]:
    tuning = tuning_of(db, config, project, now)
    changes = changes_in(tuning, features.triggers) if tuning.everywhere else []
    items = [Item(figure, basis, _RESET) for figure, basis in changes]
    for kind, fates in sorted(fates_of(db, project, now).items()):
        liking = welcome(db, config, project, kind, now)
        effect = "earlier" if liking > UNKNOWN else "later" if liking < UNKNOWN else "in their usual order"
        effect += ", and are said only at a clear break" * is_unwelcome(liking)
        counts = " · ".join(f"{fate.replace('_', ' ')} {fates[fate]}" for fate in WORTH if fates[fate])
        items.append(Item(f"{kind.capitalize()} cards come {effect}", f"{counts}, in the last 30 days", _RESET))
    for trigger in settings_of(db, project).muted:
        items.append(Item(f"Muted: {trigger} remarks", "You said /mute", (f"unmute {trigger}".removesuffix(" all"),)))
    return items
