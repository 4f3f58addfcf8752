"""The chat client: the Urwid pane and its plain twin."""
