"""Whether and when to speak: triggers, ranking, timing, the budget and tuning. Plain functions, with no rows."""
