"""The pane's styles. They use the terminal's own background and colours, so they suit light and dark alike."""

import os

# name: (with colours, without)
_STYLES = {
    "strong": ("default,bold", "bold"),
    "accent": ("dark cyan", ""),
    "lead": ("dark cyan,bold", "bold"),
    "remark": ("dark magenta", ""),
    "good": ("dark green", ""),
    "open": ("brown", ""),
    "bad": ("dark red", "bold"),
    "code": ("dark cyan", "bold"),
    "place": ("default,underline", "underline"),
    "keyword": ("dark magenta", "bold"),
    "name": ("dark cyan", ""),
    "string": ("dark green", ""),
    "number": ("brown", ""),
}


def palette() -> list[tuple[str, str, str, str]]:
    # Neovim's :terminal draws faint text as normal text. Elsewhere faint is safer: some themes hide colour 8.
    dim = "dark gray" if os.environ.get("NVIM") else "default,faint"
    styles = {**_STYLES, "dim": (dim, "faint")}
    return [(name, colour, "default", mono or "default") for name, (colour, mono) in styles.items()]
