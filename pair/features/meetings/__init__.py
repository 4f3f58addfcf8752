"""Calendars, the brief before a meeting, its record and its notes."""
