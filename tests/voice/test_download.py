"""The real hub client, against a small hub on loopback that serves the converted model."""

import hashlib
import json
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import pytest

from pair.daemon import client
from tests.support.speech import spoken, write_wav
from tests.support.wire import Wire, words

pytestmark = pytest.mark.timeout(600)

_COMMIT = "c" * 40


@pytest.fixture
def hub(whisper, configure, monkeypatch, tmp_path):
    """The paths that it has been asked for."""
    asked, files = [], {file.name: file.read_bytes() for file in whisper.iterdir()}
    tags = {name: hashlib.sha1(body).hexdigest() for name, body in files.items()}
    tree = [{"type": "file", "path": name, "size": len(files[name]), "oid": tags[name]} for name in files]
    about = {"id": "some/whisper", "sha": _COMMIT, "siblings": [{"rfilename": name} for name in files]}

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            asked.append(self.path)
            name = urlsplit(self.path).path.rpartition("/")[2]
            body = files.get(name) or json.dumps(tree if "/tree/" in self.path else about).encode()
            self.send_response(200)
            for header in {"Content-Length": len(body), "ETag": tags.get(name, ""), "X-Repo-Commit": _COMMIT}.items():
                self.send_header(*header)
            self.end_headers()
            return body

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "cache"))
        configure({"model": "some/whisper", "record": f"cat {write_wav(tmp_path / 'q.wav', spoken('Is it ready?'))}"})
        yield asked
        server.shutdown()


def test_the_daemon_asks_first_shows_progress_and_then_needs_no_network(hub, repo):
    client.start()
    with Wire(repo, "chat") as chat:
        assert "/approve 1 downloads it" in chat.command("listen") and not hub
        chat.command("approve 1")
        while "The model is here" not in words(chat.received):
            chat.until("message")
        assert any(" MB" in (one.get("progress") or "") for one in chat.received if one["type"] == "status")
        hub.clear()
        assert "is it ready?" in chat.command("listen").lower() and not hub


def test_the_command_downloads_only_with_a_yes_and_only_once(hub, tmp_path):
    def transcribe(*options):
        return subprocess.run(
            ["pair", "transcribe", tmp_path / "q.wav", *options], capture_output=True, text=True, input=""
        )

    assert "With --yes it is downloaded" in transcribe().stderr and not hub
    assert transcribe("--yes").stdout.lower() == "is it ready?\n"
    hub.clear()
    assert transcribe("--yes").stdout.lower() == "is it ready?\n" and not hub
