"""The daemon reaches a model over HTTPS, with the certificates that the environment names."""

import json
import subprocess

from tests.support.model_server import ModelServer


def test_a_model_is_reached_over_https(home, repo, tmp_path, monkeypatch):
    server = ModelServer(respond=lambda body: "It came over TLS.")
    monkeypatch.setenv("SSL_CERT_FILE", str(server.secure(tmp_path)))
    (home / "config.json").write_text(json.dumps({"model": server.config, "plan": False, "board": None}))

    with server:
        chat = subprocess.run(["pair", "chat", "--plain"], cwd=repo, input="how?\n", capture_output=True, text=True)

    assert server.config["baseUrl"].startswith("https://")
    assert "It came over TLS." in chat.stdout
