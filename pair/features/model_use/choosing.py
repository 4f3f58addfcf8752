"""`/model`: showing the configured models, and switching the Partner among them."""

from sqlmodel import delete, select

from pair import events
from pair.config import DEFAULT_MODEL, ModelConfig
from pair.engine.routes import Routes
from pair.engine.speech import announce, command_prefix, reply
from pair.engine.turn import Turn
from pair.errors import PairError
from pair.features.partner.answers import MODEL_SET_UP
from pair.models.model_use import ModelChoice
from pair.models.standing import standing_in_words, standing_of

routes = Routes()


@routes.on(events.Started)
def restore_choice(turn: Turn, event: events.Started) -> None:
    turn.live.chosen_model = turn.db.exec(select(ModelChoice.name)).first() or DEFAULT_MODEL


@routes.command("model", "[NAME]")
def model(turn: Turn, project: int, typed: str) -> None:
    """Show the configured models, or make one of them the Partner in all projects."""
    written = turn.live.config
    partners = ({DEFAULT_MODEL: written.model} if written.model else {}) | written.models
    if not partners:
        raise PairError(f"No model is set up. {MODEL_SET_UP}")
    if not typed:
        reply(turn, project, _listing(turn, partners), "card")
        return
    name = _meant(typed, partners)
    turn.db.exec(delete(ModelChoice))
    turn.db.add(ModelChoice(name=name))
    turn.live.chosen_model = name
    announce(turn, project, f"The Partner is now {_described(turn, partners[name])}")
    turn.emit(events.ConfigChanged())
    turn.emit(events.ModelHeard(down=False))


def _meant(typed: str, partners: dict[str, ModelConfig]) -> str:
    """The name in the config that `typed` stands for. The model's own name does too, where only one has it."""
    if typed in partners:
        return typed
    found = [name for name, model in partners.items() if typed.casefold() in (name.casefold(), model.model.casefold())]
    if len(found) != 1:
        raise PairError(
            f'Name one of these models: {", ".join(found or partners)}. Add more under "models" in the config.'
        )
    return found[0]


def _listing(turn: Turn, partners: dict[str, ModelConfig]) -> str:
    current = turn.live.chosen_model if turn.live.chosen_model in partners else DEFAULT_MODEL
    lines = [f"{'→' if name == current else ' '} {name}: {_described(turn, one)}" for name, one in partners.items()]
    for role, other in (("Watcher", turn.config.watcher), ("decision model", turn.config.decision_model)):
        if other:
            lines.append(f"The {role} is {other.identity}.")
    if partners.keys() == {current}:
        return "\n".join([*lines, 'To switch among several, name them under "models" in the config.'])
    return "\n".join([*lines, f"{command_prefix(turn)}model NAME switches."])


def _described(turn: Turn, model: ModelConfig) -> str:
    told = turn.live.windows.get(model.identity)
    window = f"{model.with_window(told).context_window:,} tokens{'' if told or model.has_set_window else ', assumed'}"
    return f"{model.identity} ({window}). It {standing_in_words(standing_of(turn.db, model.identity))}."
