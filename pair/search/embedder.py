"""The embedding model. Importing this needs the `meaning` extra."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from tokenizers import Tokenizer

from pair.errors import PairError

# ONNX Runtime reports its use to Microsoft, and keeps an id for the machine, unless this is set before it starts.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime

MODEL = "Xenova/all-MiniLM-L6-v2"
_FILES = ("onnx/model_quantized.onnx", "tokenizer.json")
# The longest text that the model was trained on.
_TOKENS = 256
_CHARS = 8 * _TOKENS
# With this many entries, half of their mean is trusted.
_HALF_TRUST = 50
_SAMPLE = 2000


@dataclass(frozen=True)
class Likeness:
    """Cosines with a query, by slot."""

    plain: dict[int, float]
    # With what all the project's entries share taken out of the query, much as rarity weighs a word.
    telling: dict[int, float]


def fetch(*, download: bool) -> list[Path]:
    """The model's files, from Hugging Face's cache. Once they are there, nothing is asked of the network."""
    try:
        return [Path(hf_hub_download(MODEL, name, local_files_only=True)) for name in _FILES]
    except OSError as error:
        if not download:
            raise PairError(f"The embedding model {MODEL} has not been downloaded yet.") from error
    try:
        return [Path(hf_hub_download(MODEL, name, token=False)) for name in _FILES]
    # The hub passes on the errors of its HTTP client, which share no base with its own.
    except Exception as error:
        raise PairError(f"Cannot download the embedding model {MODEL} ({type(error).__name__}).") from error


class Embedder:
    def __init__(self, model: Path, tokenizer: Path) -> None:
        options = onnxruntime.SessionOptions()
        # One core is left to the editor, and the texts are too short to gain much from more.
        options.intra_op_num_threads = 1
        options.log_severity_level = 4
        try:
            self._tokenizer = Tokenizer.from_file(str(tokenizer))
            self._model = onnxruntime.InferenceSession(str(model), options, providers=["CPUExecutionProvider"])
        # Both libraries raise plain Exceptions.
        except Exception as error:
            raise PairError(f"The embedding model is damaged. Delete {tokenizer.parents[2]} to get it anew.") from error
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_TOKENS)

    def embed(self, text: str) -> NDArray[np.float32]:
        """A unit vector. Texts go one at a time: in a batch, a quantized model's result depends on the others."""
        encoding = self._tokenizer.encode(text[:_CHARS])
        ids = np.array([encoding.ids], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        mean: NDArray[np.float32] = self._model.run(None, inputs)[0][0].mean(axis=0)
        return mean / np.linalg.norm(mean)

    def vectors(self, texts: Sequence[str]) -> list[bytes]:
        """As they are stored: a byte a dimension."""
        embedded = map(self.embed, texts)
        return [np.round(vector * 127 / np.abs(vector).max()).astype(np.int8).tobytes() for vector in embedded]

    def compare(self, query: str, batches: Iterable[Sequence[tuple[int, bytes]]]) -> Likeness | None:
        """Compare `query` with stored vectors, holding one batch at a time. The first batches give the mean."""
        asked = self.embed(query)
        slots: list[int] = []
        held: list[NDArray[np.float32]] = []
        cosines, directions = [], None
        for batch in batches:
            slots += [slot for slot, _ in batch]
            held.append(_units(b"".join(vector for _, vector in batch), len(asked)))
            if directions is None and len(slots) >= _SAMPLE:
                directions = _directions(asked, held)
            while directions is not None and held:
                cosines.append(held.pop(0) @ directions)
        if held:
            cosines.append(np.concatenate(held) @ _directions(asked, held))
        if not slots:
            return None
        return Likeness(*(dict(zip(slots, column.tolist(), strict=True)) for column in np.concatenate(cosines).T))


def _units(stored: bytes, dimensions: int) -> NDArray[np.float32]:
    vectors = np.frombuffer(stored, np.int8).reshape(-1, dimensions).astype(np.float32)
    units: NDArray[np.float32] = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    return units


def _directions(asked: NDArray[np.float32], sample: list[NDArray[np.float32]]) -> NDArray[np.float32]:
    """Two columns: the query, and the query without the sample's mean."""
    vectors = np.concatenate(sample)
    mean = vectors.mean(axis=0)
    telling = asked - mean * (asked @ mean) / (mean @ mean) * len(vectors) / (len(vectors) + _HALF_TRUST)
    return np.stack([asked, telling / np.linalg.norm(telling)], axis=1)
