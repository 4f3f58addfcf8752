"""The race's commands, its news and its next job. The table is in machines/race.py."""
