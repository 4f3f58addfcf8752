"""Simulate some days, and print their failures and the share of the tables' transitions that they reached."""

import argparse
import gc
import json
import sys
import time
from collections import Counter
from pathlib import Path

from tests.simulation.coverage import NAMES
from tests.simulation.life import DAYS, Life
from tests.simulation.user.days import INTERESTS

_COUNTS = "days", "calendar_days", "deeds", "steps"


def main(arguments=None):
    parser = argparse.ArgumentParser("python -m tests.simulation", description=__doc__)
    parser.add_argument("--seed", type=int, default=0, help="the first life's; each further life takes the next")
    parser.add_argument("--days", type=int, default=DAYS, help=f"working days in all, {DAYS} to a life")
    parser.add_argument("--interest", action="append", choices=INTERESTS, help="in place of those that the dice pick")
    parser.add_argument("--busy", action="store_true", help="make every day a long one")
    parser.add_argument("--last", type=int, default=40, metavar="N", help="how many steps a failure shows")
    parser.add_argument("--save", type=Path, metavar="FILE", help="keep the totals here, after each life")
    parser.add_argument("--merge", type=Path, nargs="+", metavar="FILE", help="add up saved totals, and run nothing")
    options = parser.parse_args(arguments)
    totals = Counter()
    for file in options.merge or ():
        totals.update(json.loads(file.read_text()))
    for index, done in enumerate(range(0, 0 if options.merge else options.days, DAYS)):
        began = time.process_time()
        life = Life(
            options.seed + index, min(DAYS, options.days - done), options.interest, options.busy, options.last
        ).run()
        totals.update(life.coverage.taken, **{name: getattr(life, name) for name in _COUNTS})
        totals.update(lives=1, failures=int(bool(life.failure)), seconds=time.process_time() - began)
        if life.failure:
            print(life.failure.report, end="\n\n", flush=True)
        if options.save:
            options.save.write_text(json.dumps(totals))
    print(summary(totals))
    return int(totals["failures"] > 0)


def summary(totals):
    missed = [name for name in NAMES.values() if not totals[name]]
    reached = len(NAMES) - len(missed)
    return "\n".join(
        [
            *(f"not reached: {name}" for name in missed),
            f"{totals['days']:,} working days, of {totals['calendar_days']:,} with holidays, "
            f"in {totals['lives']:,} lives: {totals['deeds']:,} deeds, "
            f"{totals['steps']:,} steps, {totals['seconds']:,.0f} s of processor time. "
            f"Lives that failed: {totals['failures']}.",
            f"Transitions reached: {reached} of {len(NAMES)} ({reached / len(NAMES):.1%}).",
        ]
    )


if __name__ == "__main__":
    # Spare the collector all that has been imported.
    gc.freeze()
    gc.set_threshold(50_000)
    sys.exit(main())
