"""The real model that scripts/live-model has started, for the benchmarks that need one."""

import os
import sys

from pair.config import ModelConfig


def live_model(timeout_seconds: float = 1800) -> ModelConfig:
    """With none, it exits and says how to start one."""
    url, name = os.environ.get("PAIR_LIVE_URL"), os.environ.get("PAIR_LIVE_MODEL")
    if not url or not name:
        sys.exit(f"This needs a model: scripts/live-model --model 1.7B -- .venv/bin/python {sys.argv[0]}")
    return ModelConfig(base_url=url, model=name, timeout_seconds=timeout_seconds)
