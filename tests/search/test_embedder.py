import os
import subprocess
import sys

_WATCH = """
import os, sys
def watch(event, arguments):
    if event == "import" and arguments[0] == "onnxruntime":
        print(os.environ.get("ORT_DISABLE_TELEMETRY"), flush=True)
        os._exit(0)
sys.addaudithook(watch)
import pair.search.embedder
"""


def test_onnx_runtimes_telemetry_is_off_before_it_starts():
    environment = os.environ | {"ORT_DISABLE_TELEMETRY": "0"}
    assert subprocess.run([sys.executable, "-c", _WATCH], env=environment, capture_output=True).stdout == b"1\n"
