"""A real Neovim with the plugin and none of the user's config, driven through pynvim for a bounded time."""

import contextlib
import threading
from collections.abc import Iterator

import psutil
import pynvim

from pair.errors import PairError
from pair.install import launch, neovim


@contextlib.contextmanager
def editor(seconds: float) -> Iterator[pynvim.Nvim]:
    """Start a Neovim for the length of the block.

    Headless, so the plugin connects only on `:Pair start`, until a UI is attached.

    pynvim has no time limit and blocks at any prompt, so after `seconds` the Neovim is killed.
    """
    argv = [neovim.find().program, "--clean", "-n", "--embed", "--headless"]
    others = set(psutil.Process().children())

    def kill() -> None:
        for child in set(psutil.Process().children()) - others:
            with contextlib.suppress(psutil.NoSuchProcess):
                child.kill()

    limit = threading.Timer(seconds, kill)
    limit.start()
    nvim = None
    try:
        nvim = pynvim.attach("child", argv=[*argv, *launch.plugin_arguments()])
        yield nvim
    except EOFError as error:
        raise PairError(f"Neovim quit, or did not finish within {seconds:.0f} s.") from error
    finally:
        if nvim:
            with contextlib.suppress(EOFError, OSError, pynvim.NvimError):
                nvim.command("qall!")
            nvim.close()
        limit.cancel()
