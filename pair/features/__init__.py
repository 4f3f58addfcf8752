"""One folder a feature. Its `feature.py` says what it brings, and `daemon/features.py` lists it."""
