import os

import pytest


@pytest.fixture
def live_model():
    """The `model` of a config, for the real model that scripts/live-model serves."""
    url, name = os.environ.get("PAIR_LIVE_URL"), os.environ.get("PAIR_LIVE_MODEL")
    if not url or not name:
        pytest.fail("No live model is running. Use `scripts/test --live`, which starts one.", pytrace=False)
    return {"api": "openai", "baseUrl": url, "model": name, "timeoutSeconds": 600}
