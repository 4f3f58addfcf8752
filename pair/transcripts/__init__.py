"""Coding agents' transcripts, one format a file, read into entries for recall."""
