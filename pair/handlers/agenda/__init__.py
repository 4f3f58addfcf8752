"""Promises, calendars and meetings."""
