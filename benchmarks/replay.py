"""How long `pair replay` takes over an eight-hour day, and over ten."""

import time

from workday import DAY_EVENTS, scratch_home, script_of

from pair.replay.player import play


def main() -> None:
    for days in (1, 10):
        with scratch_home() as scratch:
            script = script_of(days)
            began = time.perf_counter()
            play(script, scratch)
            print(f"replay of {days * DAY_EVENTS:,} events: {time.perf_counter() - began:.1f} s (target {days * 15})")


if __name__ == "__main__":
    main()
