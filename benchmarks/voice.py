"""Speech: the word error rate on 30 spoken questions, the time from the end of speech to text, and an hour's memory.

scripts/test --voice --version                 # installs the synthetic voices
python -m benchmarks.voice [SIZE...]           # of openai/whisper-SIZE; small.en by default
python -m benchmarks.voice --hour [SIZE]
"""

import asyncio
import re
import shlex
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import psutil

from pair.config import VoiceConfig
from pair.speech import hints, transcriber
from pair.speech.messages import News, Progress, Said
from tests.support import speech
from tests.support.microphone import Microphone

_TIMED = 10


@dataclass(frozen=True)
class Question:
    text: str
    names: tuple[str, ...]
    sound: Path


def _in_words(text: str) -> str:
    """As a person says it: `retryBudget` is `retry Budget`."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", text)


def _questions(folder: Path) -> Iterator[Question]:
    number = 0
    for block in Path(__file__).with_name("voice_questions.txt").read_text().split("\n\n")[1:]:
        code, *asked = block.strip().split("\n? ")
        lines = code.split("\n")
        for text in asked:
            number += 1
            sound = speech.spoken(_in_words(text).lower(), speech.VOICES[number % len(speech.VOICES)])
            file = speech.write_wav(folder / f"{number}.wav", speech.silence(0.3), sound)
            yield Question(text, hints.near(lines, len(lines) // 2), file)


def _tokens(text: str) -> list[str]:
    """Case counts in an identifier, and nowhere else."""
    return [word if _in_words(word) != word else word.lower() for word in re.findall(r"[\w']+", text)]


def _error_rate(said: list[str], heard: list[str]) -> float:
    errors = 0
    for right, got in zip(map(_tokens, said), map(_tokens, heard), strict=True):
        row = list(range(len(got) + 1))
        for index, word in enumerate(right, 1):
            above, row = row, [index]
            for column, other in enumerate(got, 1):
                row.append(min(above[column] + 1, row[-1] + 1, above[column - 1] + (word != other)))
        errors += row[-1]
    return errors / sum(len(_tokens(text)) for text in said)


async def _hear(model: Path, record: str, names: tuple[str, ...]) -> str:
    news: list[News] = []
    await transcriber.listen(VoiceConfig(model=str(model), record=record), asyncio.Event(), news.append, names)
    return hints.respelled(" ".join(one.text for one in news if isinstance(one, Said)), names)


async def _measure(size: str, questions: list[Question]) -> None:
    model, said = speech.whisper(size), [question.text for question in questions]
    waits = []
    for question in questions[:_TIMED]:
        microphone = Microphone(question.sound)
        await _hear(model, microphone.command, question.names)
        waits.append(time.monotonic() - microphone.sound_ended_at())
    print(f"{size}: end of speech to text {waits[0]:.1f} s at first, then a median of", end=" ")
    print(f"{statistics.median(waits[1:]):.1f} s and at most {max(waits[1:]):.1f} s; {_memory()} MB")
    for with_hints in (False, True):
        heard = [
            await _hear(model, f"cat {shlex.quote(str(one.sound))}", one.names if with_hints else ())
            for one in questions
        ]
        spelled = [
            word in _tokens(got)
            for one, got in zip(questions, heard, strict=True)
            for word in _tokens(one.text)
            if word in one.names or _in_words(word) != word
        ]
        as_words = _error_rate(list(map(_in_words, said)), list(map(_in_words, heard)))
        print(
            f"  {'with' if with_hints else 'without'} hints: word error rate {_error_rate(said, heard):.1%},", end=" "
        )
        print(f"{as_words:.1%} with identifiers as words; {sum(spelled)} of {len(spelled)} identifiers right")
        for right, got in zip(said, heard, strict=True):
            if with_hints and _tokens(right) != _tokens(got):
                print(f"    {right}  →  {got}")
    for child in psutil.Process().children():
        if "pair.speech.worker" in child.cmdline():
            child.kill()
    await asyncio.sleep(1)


def _memory() -> int:
    """The transcriber's largest resident size so far, on Linux."""
    (worker,) = (child for child in psutil.Process().children() if "pair.speech.worker" in child.cmdline())
    return int(Path(f"/proc/{worker.pid}/status").read_text().partition("VmHWM:")[2].split()[0]) // 1024


async def _hour(size: str, questions: list[Question], folder: Path) -> None:
    sounds = [speech.spoken(_in_words(one.text)) for one in questions]
    talk = [part for sound in sounds for part in (sound, speech.silence(0.8))]
    repeats = int(3600 * speech.RATE / sum(map(len, talk))) + 1
    file, began, marks, words = speech.write_wav(folder / "hour.wav", *talk * repeats), time.monotonic(), [5, 30], 0

    def tell(news: News) -> None:
        nonlocal words
        words += len(news.text.split()) if isinstance(news, Said) else 0
        if isinstance(news, Progress) and marks and news.done > 60 * marks[0]:
            print(f"{size}: at most {_memory()} MB by minute {marks.pop(0)}")

    await transcriber.transcribe(VoiceConfig(model=str(speech.whisper(size))), file, tell)
    spoken = repeats * sum(len(_in_words(one.text).split()) for one in questions)
    print(f"{size}: {_memory()} MB by the end; {words} words of {spoken}; {(time.monotonic() - began) / 60:.1f} min")


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        questions = list(_questions(Path(name)))
        for size in [argument for argument in sys.argv[1:] if argument != "--hour"] or ["small.en"]:
            asyncio.run(_hour(size, questions, Path(name)) if "--hour" in sys.argv else _measure(size, questions))


if __name__ == "__main__":
    main()
