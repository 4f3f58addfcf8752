"""Real speech and real Whisper models, for the tests and the benchmark of `voice`. Both are kept in `.tools/speech`."""

import json
import os
import shutil
import tempfile
import wave
from functools import cache
from pathlib import Path

import numpy as np
from ctranslate2.specs.whisper_spec import WhisperSpec
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file
from tokenizers import Tokenizer

# Piper runs on ONNX Runtime, which would report to Microsoft.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

from piper import PiperVoice, SynthesisConfig

_KEPT = Path(__file__).parents[2] / ".tools/speech"
VOICES = ("en_US-ljspeech-medium", "en_US-john-medium", "en_GB-cori-high")
RATE = 22_050
# With no randomness, so that a text gives the same sound each time.
_EVENLY = SynthesisConfig(noise_scale=0, noise_w_scale=0)


def _fetched(repository, file):
    return hf_hub_download(repository, file, cache_dir=_KEPT / "hub")


@cache
def _voice(name):
    locale, speaker, quality = name.split("-")
    file = f"en/{locale}/{speaker}/{quality}/{name}.onnx"
    return PiperVoice.load(_fetched("rhasspy/piper-voices", file), _fetched("rhasspy/piper-voices", f"{file}.json"))


def spoken(text, voice=VOICES[0]):
    return np.concatenate([part.audio_int16_array for part in _voice(voice).synthesize(text, _EVENLY)])


def silence(seconds):
    return np.zeros(int(seconds * RATE), np.int16)


def write_wav(file, *sounds):
    with wave.open(str(file), "wb") as stream:
        stream.setparams((1, 2, RATE, 0, "NONE", ""))
        for sound in sounds:
            stream.writeframes(sound.tobytes())
    return file


def whisper(size):
    """The folder of OpenAI's model of that size, in CTranslate2's format. Its own converter would need PyTorch."""
    folder, repository = _KEPT / f"whisper-{size}", f"openai/whisper-{size}"
    if folder.exists():
        return folder
    shape, generation = (
        json.loads(Path(_fetched(repository, name)).read_text()) for name in ("config.json", "generation_config.json")
    )
    spec = WhisperSpec(
        *(shape[f"{half}_{n}"] for half in ("encoder", "decoder") for n in ("layers", "attention_heads"))
    )
    _fill(spec, load_file(_fetched(repository, "model.safetensors")))
    tokenizer = _fetched(repository, "tokenizer.json")
    spec.register_vocabulary(list(map(Tokenizer.from_file(tokenizer).id_to_token, range(shape["vocab_size"]))))
    spec.config.suppress_ids = generation["suppress_tokens"]
    spec.config.suppress_ids_begin = generation["begin_suppress_tokens"]
    spec.config.lang_ids = sorted(generation.get("lang_to_id", {}).values())
    spec.config.alignment_heads = generation["alignment_heads"]
    spec.validate()
    spec.optimize(quantization="float16")
    unfinished = Path(tempfile.mkdtemp(dir=_KEPT))
    spec.save(str(unfinished))
    shutil.copy(tokenizer, unfinished / "tokenizer.json")
    return unfinished.rename(folder)


def _fill(spec, weights):
    def linear(part, *names):
        """Several are stacked into one. The projection of keys has no bias."""
        matrices = [weights[f"{name}.weight"] for name in names]
        part.weight = np.concatenate(matrices)
        zeros = np.zeros(len(matrices[0]), matrices[0].dtype)
        part.bias = np.concatenate([weights.get(f"{name}.bias", zeros) for name in names])

    def norm(part, name):
        part.gamma, part.beta = weights[f"{name}.weight"], weights[f"{name}.bias"]

    def attention(part, name, *stacks):
        for projection, stack in zip(part.linear, (*stacks, ["out"]), strict=True):
            linear(projection, *(f"{name}.{letter}_proj" for letter in stack))
        norm(part.layer_norm, f"{name}_layer_norm")

    for half, name in ((spec.encoder, "model.encoder"), (spec.decoder, "model.decoder")):
        half.position_encodings.encodings = weights[f"{name}.embed_positions.weight"]
        norm(half.layer_norm, f"{name}.layer_norm")
        for number, layer in enumerate(half.layer):
            within = f"{name}.layers.{number}"
            attention(layer.self_attention, f"{within}.self_attn", "qkv")
            if half is spec.decoder:
                attention(layer.attention, f"{within}.encoder_attn", "q", "kv")
            linear(layer.ffn.linear_0, f"{within}.fc1")
            linear(layer.ffn.linear_1, f"{within}.fc2")
            norm(layer.ffn.layer_norm, f"{within}.final_layer_norm")
    linear(spec.encoder.conv1, "model.encoder.conv1")
    linear(spec.encoder.conv2, "model.encoder.conv2")
    spec.decoder.embeddings.weight = spec.decoder.projection.weight = weights["model.decoder.embed_tokens.weight"]
