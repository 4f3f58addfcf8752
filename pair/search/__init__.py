"""The index behind recall: storing entries, searching them, and the export format."""
