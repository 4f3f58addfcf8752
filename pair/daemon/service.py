"""The one place where everything is put together, for the daemon and for a replay alike."""

from collections.abc import Callable
from pathlib import Path

from pair import paths
from pair.daemon.command_tracker import CommandTracker
from pair.daemon.features import FEATURES
from pair.daemon.gateway import Gateway
from pair.daemon.poller import Poller
from pair.engine.effects import Arm, Cancel, Effect, Resume, Send, Start, Stored
from pair.engine.live import Live
from pair.engine.loop import Engine
from pair.events import Event, Started
from pair.jobs.runner import Runner
from pair.jobs.timers import Timers
from pair.models import database
from pair.shells.spool import Spool


class Service:
    """All of the daemon but its socket. It must be made, used and closed inside one running event loop."""

    def __init__(
        self,
        data: Path,
        config_file: Path,
        spool: Spool | None = None,
        on_stored: Callable[[object], None] | None = None,
    ) -> None:
        file = data / paths.DATABASE
        self._db = database.writer(file)
        self._on_stored = on_stored
        self.live = Live(FEATURES, data)
        self.engine = Engine(self._db, self.live, self._release)
        self.runner = Runner(self._handle_result)
        self._timers = Timers(self.engine.deadlines, self.engine.catch_up)
        tracker = CommandTracker(self.engine, self.live)
        self.poller = Poller(self.engine, self.live, tracker, config_file, data / paths.LAST_GOOD_CONFIG, spool)
        self.gateway = Gateway(self.engine, self.live, self.runner, tracker, self.poller, file)

    def start(self, heartbeat: bool = True) -> None:
        self.poller.read_config()
        self._timers.start(heartbeat)
        self.engine.handle(Started())

    async def close(self) -> None:
        """Stop without a word to the rows, so that stopping and dying are the same to the next daemon."""
        self._timers.stop()
        await self.runner.close()
        database.empty_log(self._db)
        database.close(self._db)

    def _handle_result(self, event: Event, client: int | None) -> None:
        self.engine.handle(event, self.live.clients.get(client) if client else None)

    def _release(self, effect: Effect) -> None:
        match effect:
            case Send():
                self.gateway.send(effect.client, effect.message)
            case Start():
                self.runner.start(effect)
            case Cancel():
                self.runner.cancel(effect.key)
            case Resume():
                self.runner.resume(effect.key, effect.reply)
            case Arm():
                self._timers.arm((effect.machine, effect.row_id))
            case Stored() if self._on_stored:
                self._on_stored(effect.row)
