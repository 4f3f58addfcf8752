"""Finding the files that were moved with no commit yet, whether by `git mv` or by another program."""

from collections.abc import Collection, Iterator

from pair.features.changes.comparing import Pair

# The share of their lines that two files must have in common. Git asks the same.
_LEAST_ALIKE = 0.5


def moves_among(pairs: Collection[Pair]) -> Iterator[Pair]:
    """One pair for each file that came and is like one that went. The likest are matched first."""
    gone = {pair: _lines(pair.old.text) for pair in pairs if not pair.new.exists and not pair.old_path}
    come = {pair: _lines(pair.new.text) for pair in pairs if not pair.old.exists and not pair.old_path}
    likeness = {
        (source, target): len(old & new) / max(len(old), len(new))
        for source, old in gone.items()
        for target, new in come.items()
        if old and new
    }
    matched: set[str] = set()
    for source, target in sorted(likeness, key=likeness.__getitem__, reverse=True):
        if likeness[source, target] > _LEAST_ALIKE and matched.isdisjoint((source.path, target.path)):
            matched |= {source.path, target.path}
            yield Pair(target.path, source.old, target.new, source.path)


def _lines(text: str | None) -> set[str]:
    return {line.strip() for line in (text or "").splitlines()} - {""}
