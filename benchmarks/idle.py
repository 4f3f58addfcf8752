"""What the daemon costs while a client is attached and nothing happens: fresh, after a day's work, and with a model."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import psutil
from workday import DAY_EVENTS, editor_in, histories, messages

from pair import paths
from pair.daemon import client

IDLE_SECONDS = 60


class _Model(BaseHTTPRequestHandler):
    """Gives every request the same reply. It is there so that the daemon loads and uses its model client."""

    calls = 0

    def do_POST(self) -> None:
        _Model.calls += 1
        is_stream = json.loads(self.rfile.read(int(self.headers["Content-Length"]))).get("stream")
        said = {"delta" if is_stream else "message": {"role": "assistant", "content": "{}"}}
        body = json.dumps({"choices": [{"index": 0, "finish_reason": "stop", **said}]})
        if self.path.endswith("/messages"):
            is_stream, body = False, json.dumps({"content": [{"type": "text", "text": "{}"}]})
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream" if is_stream else "application/json")
        self.end_headers()
        self.wfile.write((f"data: {body}\n\ndata: [DONE]\n\n" if is_stream else body).encode())

    def log_message(self, format: str, *args: object) -> None:
        pass


def _cpu_seconds(daemon: psutil.Process) -> float:
    return sum(daemon.cpu_times()[:2])


def idle(daemon: psutil.Process, what: str) -> None:
    # Moments that were still waiting get their time to be said.
    time.sleep(10)
    cpu, calls = _cpu_seconds(daemon), _Model.calls
    time.sleep(IDLE_SECONDS)
    share, memory = 100 * (_cpu_seconds(daemon) - cpu) / IDLE_SECONDS, daemon.memory_full_info()
    held = f"{memory.rss / 1e6:.1f} MB resident, {memory.uss / 1e6:.1f} of them shared with no other process"
    print(f"  {what}: {share:.2f}% of a core, {held}, {_Model.calls - calls} model calls")


def work(editor: client.Connection, root: Path) -> None:
    for message in messages(root, DAY_EVENTS):
        editor.request(message)


def with_model(root: Path, api: str) -> None:
    with ThreadingHTTPServer(("127.0.0.1", 0), _Model) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        model = {"api": api, "baseUrl": f"http://127.0.0.1:{server.server_port}/v1", "model": "fixed"}
        without = paths.config_file().read_text()
        paths.config_file().write_text(json.dumps({**json.loads(without), "model": model}))
        calls = _Model.calls
        with editor_in(root) as (editor, daemon):
            work(editor, root)
            for command in ("ask Why does it fail?", "new"):
                editor.request({"type": "command", "text": command})
            idle(daemon, f"after a day's work and {_Model.calls - calls} calls to a model ({api})")
        paths.config_file().write_text(without)
        server.shutdown()


def main() -> None:
    for history, root in histories():
        print(f"idle with {history} (targets: 0.1%, and 100 MB or 180 with a model client)")
        with editor_in(root) as (editor, daemon):
            idle(daemon, "fresh")
            work(editor, root)
            idle(daemon, "after a day's work")
        for api in ("openai", "anthropic"):
            with_model(root, api)


if __name__ == "__main__":
    main()
