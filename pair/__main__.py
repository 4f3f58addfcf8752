"""`python -m pair`."""

from pair.ui.cli import main

main()
