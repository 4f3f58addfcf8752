"""The cards under Next moves in the Now view, and what the user does with them."""
