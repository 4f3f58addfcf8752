"""Decisions, constraints, conventions and open questions: kept by hand, distilled or proposed."""
