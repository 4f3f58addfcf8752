"""Bytecode that was cut short.

Where the disk fills up, Python 3.11 and early 3.12 keep half of a `.pyc` file, and every later import of that module
fails with `EOFError` (https://github.com/python/cpython/issues/126606). An install that compiles on first use, as uv's
does, would stay broken after room was made.
"""

import contextlib
import os
from importlib.machinery import SourceFileLoader
from importlib.util import cache_from_source
from types import CodeType

_from_cache = SourceFileLoader.get_code


def _get_code(loader: SourceFileLoader, name: str) -> CodeType | None:
    try:
        return _from_cache(loader, name)
    except EOFError:
        with contextlib.suppress(OSError):
            os.unlink(cache_from_source(loader.path))  # noqa: PTH108  # pathlib would slow every start
        return loader.source_to_code(loader.get_data(loader.path), loader.path)


def pass_over_what_is_cut_short() -> None:
    """From now on, such a module is compiled from its source, and the half file is removed."""
    SourceFileLoader.get_code = _get_code  # type: ignore[method-assign, assignment]
