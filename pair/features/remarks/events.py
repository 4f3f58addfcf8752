"""The events by which features talk to the gate."""

from pair.engine.contract.triggers import Cause, Trigger
from pair.events import InProject, InSession
from pair.place import Place


class Offered(InSession):
    """Something wants to speak. This is the only way to; see `Moment` for the fields."""

    trigger: Trigger
    cause: Cause
    key: str
    words: str
    evidence: str
    place: Place | None = None
    detail: str = ""
    failure: str = ""
    expires: bool = True
    action: str = ""
    # What its card says, if not the first line of its words.
    card_text: str = ""
    quiet: bool = False


class GateCheck(InProject):
    """Something has changed that may let a moment be said, or take its cause away."""


class Unmuted(InProject):
    """What was dropped for being muted, and must not be lost, can be offered again."""


class AboutMoment(InProject):
    moment: int


class Admitted(AboutMoment):
    """A new moment has an action, and so makes a card whether or not it is ever said."""

    card_text: str


class Withdrawn(AboutMoment):
    reason: str


class MomentSaid(AboutMoment):
    pass


class RemarkShown(AboutMoment):
    """The moment has become this remark, and the clients have it."""

    remark: int


class FirstStepWanted(InProject):
    """`/jump` asks for the last note's first step, or has no remark to go to."""
