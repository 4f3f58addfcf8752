"""The window: the user's, then the server's, then an assumed one."""

import asyncio

import httpx2
import pytest

from pair.config import ModelConfig
from pair.llm import http_client
from pair.llm.client import ModelClient

LOCAL, HOSTED = "http://127.0.0.1:1/v1", "https://models.invalid/v1"
OLLAMA = {"models": [{"name": "other", "context_length": 999}, {"name": "m:latest", "context_length": 32768}]}


@pytest.mark.parametrize(
    ("keys", "pages", "window"),
    [
        ({"baseUrl": LOCAL}, {}, 4096),
        ({"baseUrl": LOCAL}, {"/props": {"default_generation_settings": {"n_ctx": 2048}}}, 2048),
        ({"baseUrl": LOCAL}, {"/props": {"default_generation_settings": {"n_ctx": 0}}, "/api/ps": [1]}, 4096),
        ({"baseUrl": LOCAL}, {"/api/ps": OLLAMA}, 32768),
        ({"baseUrl": LOCAL, "contextWindow": 4096}, {"/api/ps": OLLAMA}, 4096),
        ({"baseUrl": LOCAL}, {"/api/v0/models": {"data": [{"id": "m", "loaded_context_length": 8192}]}}, 8192),
        ({"baseUrl": HOSTED}, {}, 128_000),
        ({"baseUrl": HOSTED}, {"/v1/models": {"data": [{"id": "m", "max_model_len": 16384}]}}, 16384),
        ({"baseUrl": HOSTED}, {"/v1/models": {"data": [{"id": "m", "context_length": 2_000_000}]}}, 200_000),
    ],
)
def test_the_window(monkeypatch, keys, pages, window):
    def serve(request):
        return httpx2.Response(200, json=pages[request.url.path]) if request.url.path in pages else httpx2.Response(404)

    monkeypatch.setattr(http_client, "build", lambda *_: httpx2.AsyncClient(transport=httpx2.MockTransport(serve)))
    model = ModelConfig.model_validate({"model": "m"} | keys)

    assert asyncio.run(ModelClient().sized(model)).context_window == window


def test_a_provider_is_assumed_to_have_a_large_one():
    assert ModelConfig(api="anthropic", model="m").context_window == 128_000
