"""Recall stays in its project, and no planted secret is stored, shown or sent."""

from pair.privacy.masking import mask
from tests.simulation.world.project import PRIVATE_WORD, SECRET_VALUE


class Privacy:
    def __init__(self, life):
        self._life = life

    def queried(self, statement):
        """Each statement of the engine's, with its values. So a row that is soon deleted again is seen too."""
        if statement.startswith(("INSERT", "UPDATE")) and (SECRET_VALUE in statement or PRIVATE_WORD in statement):
            self._life.require(False, "no secret is kept", statement[:1500])

    def ended(self):
        """Jobs write git's history on a connection of their own."""
        for row in self._life.rows("SELECT * FROM recall_commit"):
            self._life.require(SECRET_VALUE not in str(row), "no secret is kept", row)

    def said(self, project, message):
        self._stays_in(project, message.text)

    def received(self, client, message):
        # The editor is given back the user's own lines, to check them before it changes them.
        if message["type"] not in ("apply", "welcome"):
            text = str(message)
            self._stays_in(client.project, text)
            self._life.require(SECRET_VALUE not in text and PRIVATE_WORD not in text, "no secret is kept", text[:1500])

    def prompted(self, project, prompt):
        """The model client masks what it sends, which cannot help a private file."""
        self._stays_in(project, prompt)
        is_safe = PRIVATE_WORD not in prompt and (SECRET_VALUE not in prompt or SECRET_VALUE not in mask(prompt))
        self._life.require(is_safe, "no secret is kept", f"a model is sent {prompt[:1500]}")

    def _stays_in(self, project, text):
        for other in self._life.projects:
            if other.word != project.word and other.word in text:
                self._life.require(False, "recall stays in its project", f"{project.root.name} is given {text[:1500]}")
