"""APScheduler's timers, and the runner of slow work."""
