"""Reads source text by its syntax: what changed between two versions, and what was left unfinished.

Text goes in and records come out. Nothing here reads a file or masks a secret, so the names, values and words in the
records are as they were written, and never cut short. Lines count from 1.
"""

from pair.syntax.changes import Action, Change, FileVersions, compare
from pair.syntax.outline import Kind, Name
from pair.syntax.reading import definition_at, definition_spans
from pair.syntax.tests import DefinedTest, tests_in
from pair.syntax.unfinished import LooseEnd, LooseEndKind, locate_loose_ends, loose_ends

__all__ = [
    "Action",
    "Change",
    "DefinedTest",
    "FileVersions",
    "Kind",
    "LooseEnd",
    "LooseEndKind",
    "Name",
    "compare",
    "definition_at",
    "definition_spans",
    "locate_loose_ends",
    "loose_ends",
    "tests_in",
]
