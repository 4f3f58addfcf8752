"""A scripted model on loopback, which speaks the OpenAI and the Anthropic API.

    with ModelServer("An answer.", {"score": 7}, Scripted(status=500)) as server:
        config = {"model": server.config}
        ...
        assert "TIMEOUT" in server.requests[0].text

A reply is a `str`, a `dict` (sent as JSON text), a `list` of chunks, an `int` (an HTTP status) or a `Scripted`.
A `Calls` calls tools: `Calls(("read", {"path": "a.py"}), text="Looking.")`; arguments given as a `str` go as they are.
With `tools="refused"` the server answers as Ollama does for a model without tool calling, and with
`tools="dropped"` as llama.cpp does.
Replies come from the queue (the arguments, and `add`), then from `respond(body)`. With neither, the status is 500.
A fault tells the SDKs not to try again, unless it has `headers` of its own.
"""

import json
import select
import ssl
import subprocess
import threading
from collections import deque
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from pair.config import ModelConfig
from tests.support.verdicts import doubting, is_judging, verdicts
from tests.support.waiting import wait_for


@dataclass
class Scripted:
    """One reply. For a status other than 200, `text` is the error's message."""

    text: str | dict | list[str] = ""
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)
    truncated: bool = False  # ends as if it ran out of tokens
    junk: bytes | None = None  # the whole HTTP body, in place of the API's shape
    held: bool = False  # waits for `release()`; a stream first sends `held_after` chunks
    held_after: int = 0
    cut_off: bool = False  # the connection closes before the reply's end
    calls: tuple = ()  # (name, arguments) each
    error: dict | None = None  # sent in mid-stream, after the text
    _released: threading.Event = field(default_factory=threading.Event)

    def release(self):
        self._released.set()

    @property
    def chunks(self):
        if isinstance(self.text, dict):
            return [json.dumps(self.text)]
        return [self.text] if isinstance(self.text, str) else self.text


class Calls(Scripted):
    def __init__(self, *calls, **rest):
        written = [(name, given if isinstance(given, str) else json.dumps(given)) for name, given in calls]
        super().__init__(calls=tuple(written), **rest)


def events(*payloads):
    """A reply that streams exactly these events."""
    names = [f"event: {each['type']}\n" if "type" in each else "" for each in payloads]
    body = "".join(f"{name}data: {json.dumps(each)}\n\n" for name, each in zip(names, payloads, strict=True))
    return Scripted(junk=body.encode(), headers={"Content-Type": "text/event-stream"})


def whole(body, **rest):
    """A reply that is exactly this JSON."""
    return Scripted(junk=json.dumps(body).encode(), **rest)


@dataclass
class Request:
    path: str
    headers: dict[str, str]  # names in lower case
    body: dict
    abandoned: bool = False  # the client hung up while the reply was held

    @property
    def text(self):
        """All that the model was given to read."""
        contents = [self.body.get("system", ""), *(message["content"] for message in self.body["messages"])]
        return "\n".join(
            content if isinstance(content, str) else "\n".join(_words(block) for block in content)
            for content in contents
            if content
        )

    @property
    def tools(self):
        """The names of the tools that were offered natively."""
        return [tool.get("function", tool)["name"] for tool in self.body.get("tools", ())]

    @property
    def results(self):
        """The results of the native calls so far, oldest first."""
        found = []
        for message in self.body["messages"]:
            if message["role"] == "tool":
                found.append(message["content"])
            elif isinstance(message["content"], list):
                found += [block["content"] for block in message["content"] if block["type"] == "tool_result"]
        return found


def _words(block):
    return block.get("text") or block.get("content") or ""


class ModelServer:
    def __init__(self, *replies, respond=None, api="openai", model="scripted", tools="native"):
        self.requests = []
        self.respond = respond
        # The checker's requests are answered by `judge`, given each claim, and are kept apart.
        self.judge, self.judged = doubting(), []
        self.api = api
        self.tools = tools
        self.model = model
        self._queue = deque(replies)
        self._closing = threading.Event()
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.script = self
        self.url = f"http://127.0.0.1:{self._http.server_port}"

    def secure(self, folder):
        """Serve HTTPS. Returns the certificate, for SSL_CERT_FILE."""
        key, certificate = folder / "key.pem", folder / "certificate.pem"
        names = ["-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1"]
        make = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-keyout", key, "-out", certificate]
        subprocess.run([*make, *names], check=True, capture_output=True)
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(certificate, key)
        self._http.socket = context.wrap_socket(self._http.socket, server_side=True)
        self.url = self.url.replace("http:", "https:")
        return certificate

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._closing.set()
        self._http.shutdown()
        self._http.server_close()

    @property
    def config(self):
        """The value of `model` in a config file."""
        return {"api": self.api, "baseUrl": self.url + ("/v1" if self.api == "openai" else ""), "model": self.model}

    def model_config(self, **keys):
        """`config` as a ModelConfig, with more config-file keys."""
        return ModelConfig.model_validate(self.config | keys)

    def add(self, *replies):
        self._queue.extend(replies)

    def wait_for_requests(self, count):
        wait_for(lambda: len(self.requests) >= count, lambda: f"{len(self.requests)} of {count} requests came")
        return self.requests

    def _next(self, request):
        if "messages" in request.body and is_judging(request.text):
            self.judged.append(request.text)
            return Scripted(verdicts(request.text, self.judge))
        if request.tools and self.tools != "native":
            self.requests.append(request)
            if self.tools == "dropped":
                return Scripted("I see no tools.")
            return Scripted(f"registry.ollama.ai/library/{self.model}:latest does not support tools", status=400)
        try:
            reply = self._queue.popleft()
        except IndexError:
            reply = None
        self.requests.append(request)
        if reply is None:
            reply = self.respond(request.body) if self.respond else Scripted("no reply is scripted", status=500)
        if isinstance(reply, int):
            return Scripted("scripted fault", status=reply)
        return reply if isinstance(reply, Scripted) else Scripted(reply)


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def handle(self):
        try:
            super().handle()
        except ConnectionError:
            self.close_connection = True

    def version_string(self):
        return "llama.cpp" if self.server.script.tools == "dropped" else "scripted"

    def do_GET(self):
        if self.path == "/props" and self.server.script.tools == "dropped":
            return self._send(200, b'{"chat_template_caps": {"supports_tools": false}}')
        if self.path != "/v1/models":
            return self._send(404, b"{}")
        models = [{"id": self.server.script.model, "object": "model", "type": "model"}]
        return self._send(200, json.dumps({"object": "list", "data": models}).encode())

    def do_POST(self):
        raw = self.rfile.read(int(self.headers["Content-Length"]))
        path = self.path.partition("?")[0]
        wire = {"/v1/chat/completions": _OpenAI, "/v1/messages": _Anthropic}.get(path)
        # The Responses API is scripted with whole bodies, as `junk`.
        if wire is None and path != "/v1/responses":
            return self._send(404, b"404 page not found")
        request = Request(self.path, {name.lower(): value for name, value in self.headers.items()}, json.loads(raw))
        reply = self.server.script._next(request)
        if request.body.get("stream") and reply.status == 200 and reply.junk is None:
            return self._stream(wire, request, reply)
        self._hold(request, reply)
        text = "".join(reply.chunks)
        error = {"type": "error", "error": {"type": "scripted", "message": text}}
        body = json.dumps(wire.whole(text, reply.truncated) if wire and reply.status == 200 else error).encode()
        return self._send(reply.status, body if reply.junk is None else reply.junk, reply.headers, reply.cut_off)

    def _send(self, status, body, headers=None, cut_off=False):
        usual = {"Content-Type": "application/json", "Content-Length": str(len(body))}
        self._start(status, usual | (headers or {"x-should-retry": "false"}))
        self.wfile.write(body[: len(body) // 2] if cut_off else body)

    def _start(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def _stream(self, wire, request, reply):
        self._start(200, {"Content-Type": "text/event-stream"} | reply.headers)
        self.wfile.write(wire.opening().encode())
        for chunk in reply.chunks[: reply.held_after]:
            self.wfile.write(wire.chunk(chunk).encode())
        self._hold(request, reply)
        for chunk in reply.chunks[reply.held_after :]:
            self.wfile.write(wire.chunk(chunk).encode())
        self.wfile.write(wire.calls(reply.calls, f"t{len(self.server.script.requests)}").encode())
        if reply.error:
            self.wfile.write(wire.failure(reply.error).encode())
        elif not reply.cut_off:
            self.wfile.write(wire.ending(reply.truncated, bool(reply.calls)).encode())

    def _hold(self, request, reply):
        while reply.held and not reply._released.wait(0.01):
            # The request has been read, so anything more to read is the client hanging up.
            request.abandoned = bool(select.select([self.connection], [], [], 0)[0])
            if request.abandoned or self.server.script._closing.is_set():
                raise ConnectionAbortedError


def _halves(text):
    return text[: len(text) // 2], text[len(text) // 2 :]


class _OpenAI:
    @staticmethod
    def _envelope(kind, **choice):
        return {"id": "c1", "object": kind, "created": 0, "model": "scripted", "choices": [{"index": 0, **choice}]}

    @classmethod
    def _event(cls, delta, finish=None):
        return f"data: {json.dumps(cls._envelope('chat.completion.chunk', delta=delta, finish_reason=finish))}\n\n"

    @classmethod
    def whole(cls, text, truncated):
        message = {"role": "assistant", "content": text}
        return cls._envelope("chat.completion", message=message, finish_reason="length" if truncated else "stop")

    @classmethod
    def opening(cls):
        return cls._event({"role": "assistant"})

    @classmethod
    def chunk(cls, text):
        return cls._event({"content": text})

    @classmethod
    def calls(cls, calls, prefix):
        parts = []
        for index, (name, arguments) in enumerate(calls):
            function = {"name": name, "arguments": ""}
            parts.append({"index": index, "id": f"{prefix}_{index}", "type": "function", "function": function})
            parts += [{"index": index, "function": {"arguments": half}} for half in _halves(arguments)]
        return "".join(cls._event({"tool_calls": [part]}) for part in parts)

    @staticmethod
    def failure(error):
        return f"data: {json.dumps({'error': error})}\n\n"

    @classmethod
    def ending(cls, truncated, called):
        return cls._event({}, "length" if truncated else "tool_calls" if called else "stop") + "data: [DONE]\n\n"


class _Anthropic:
    @staticmethod
    def _event(kind, **fields):
        return f"event: {kind}\ndata: {json.dumps({'type': kind, **fields})}\n\n"

    @staticmethod
    def whole(text, truncated):
        return {
            "id": "m1",
            "type": "message",
            "role": "assistant",
            "model": "scripted",
            "content": [{"type": "text", "text": text}],
            "stop_reason": "max_tokens" if truncated else "end_turn",
            "usage": {"input_tokens": 1, "output_tokens": 1},
        }

    @classmethod
    def opening(cls):
        message = cls.whole("", False) | {"content": [], "stop_reason": None}
        block = cls._event("content_block_start", index=0, content_block={"type": "text", "text": ""})
        return cls._event("message_start", message=message) + block

    @classmethod
    def chunk(cls, text):
        return cls._event("content_block_delta", index=0, delta={"type": "text_delta", "text": text})

    @classmethod
    def calls(cls, calls, prefix):
        events = [cls._event("content_block_stop", index=0), cls._event("ping")]
        for index, (name, arguments) in enumerate(calls, 1):
            block = {"type": "tool_use", "id": f"{prefix}_{index - 1}", "name": name, "input": {}}
            events.append(cls._event("content_block_start", index=index, content_block=block))
            for part in ("", *_halves(arguments)):
                delta = {"type": "input_json_delta", "partial_json": part}
                events.append(cls._event("content_block_delta", index=index, delta=delta))
            events.append(cls._event("content_block_stop", index=index))
        return "".join(events)

    @classmethod
    def failure(cls, error):
        return cls._event("error", error=error)

    @classmethod
    def ending(cls, truncated, called):
        delta = {"stop_reason": "max_tokens" if truncated else "tool_use" if called else "end_turn"}
        stop = cls._event("message_delta", delta=delta, usage={"output_tokens": 1})
        return stop + cls._event("message_stop")
