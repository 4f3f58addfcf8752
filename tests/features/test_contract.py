"""A feature that no hub has heard of is served by all of them."""

from pair.daemon.features import FEATURES
from pair.engine.contract.forget import Forget
from pair.engine.contract.views import Item, Section
from pair.engine.feature import Feature
from pair.models.facts import Fact

KETTLE = Feature(
    facts=lambda db, covered: [Fact(kind="number", subject="the kettle went from 20 to 100 degrees")],
    view_items={"working": lambda view: [Section("Running", 250, [Item("The kettle is on")])]},
    forget=Forget(warning=lambda going: ["The tea goes with it"]),
    how_to_answer=lambda turn, project: "Say /tea yes.",
)


def test_the_hubs_ask_a_new_feature(story, monkeypatch):
    monkeypatch.setitem(FEATURES.by_name, "kettle", KETTLE)
    day = story().open("nvim").open("chat").edit("src/ws.py", 42, "delay = base").save("src/ws.py")
    played = day.say("/working").say("yes").say("/forget session").say("/end").play()

    assert played.said("Running\n· The kettle is on")
    assert played.said("Say /tea yes.")
    assert played.said("its note. The tea goes with it. It cannot be undone.")
    assert played.said("kettle went from 20 to 100 degrees")
