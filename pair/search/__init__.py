"""The index behind recall: storing entries, searching them, and the export format.

Three words recur. A *family* is a project with its worktrees. A *slot* is an entry's primary key. A *shelf* is the
range of slots that holds one session's lines. `pair.models.entry` has the layout.
"""
