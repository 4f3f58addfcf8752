"""The gate that decides when Pair speaks unasked, and the verdicts from which it learns."""
