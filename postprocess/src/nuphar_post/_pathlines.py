"""Chooses the tracers that a picture shows, and follows them back in time."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ._figures import Choices, spread
from ._points import Tracers
from ._problems import tolerated
from ._run import Run
from ._types import Array

MOST_DOTS = 20_000
TRAIL_STEPS = 4


@dataclass(frozen=True)
class Slab:
    """The space within `reach` of the plane that crosses an axis at `at`."""

    axis: int
    at: float
    reach: float


@dataclass(frozen=True)
class Swarm:
    """What one frame shows of one [[tracer]] table."""

    # This is the table's place among those of the run, which sets its colour.
    number: int
    time: float
    # These are indexed [tracer, time, axis]. Each starts at its dot and goes back in time, and is
    # NaN from where the trail ends.
    paths: Array
    # This is about the most dots that any frame shows, of all the tables together.
    crowd: int


def _lots(ids: Array) -> Array:
    """Gives each id a fixed number from 0 to 1. Every nth id would make stripes of a lattice."""
    bits = ids.astype(np.uint64)
    for _ in range(2):
        bits *= np.uint64(0x9E3779B97F4A7C15)
        bits ^= bits >> np.uint64(32)
    return np.asarray(bits / 2.0**64)


def _inside(tracers: Tracers, slab: Slab | None) -> Array:
    if slab is None:
        return np.ones(len(tracers), bool)
    return np.asarray(np.abs(tracers._mapped("position")[:, slab.axis] - slab.at) <= slab.reach)


def _chosen(tracers: Tracers, slab: Slab | None, share: float, most: int) -> Array:
    """Returns the rows of a share of the tracers in a slab, but never more than `most` rows."""
    (rows,) = np.nonzero(_inside(tracers, slab))
    lots = _lots(tracers._mapped("id")[rows])
    rows, lots = rows[lots <= share], lots[lots <= share]
    return np.sort(rows[lots.argsort()[:most]])


def _domain_size(run: Run) -> Array:
    """Returns the domain's length along each axis, which is 0 where no grid of the run tells it."""
    files = [last._file for own in (run.snapshots, *run.slices.values()) for last in own[-1:]]
    return np.asarray(np.max([np.zeros(3), *(np.multiply(f.cells, f.spacing) for f in files)], 0))


def _paths(series: Sequence[Tracers], rows: Array, size: Array) -> Array:
    """Follows some rows of the last file of a series back through the files before it."""
    paths = np.full((len(rows), len(series), 3), np.nan)
    later = series[-1]
    ids, velocity = later._mapped("id")[rows], later._mapped("velocity")[rows]
    paths[:, 0] = later._mapped("position")[rows]
    for n, earlier in enumerate(reversed(series[:-1]), 1):
        if not (len(earlier) and len(ids)):
            break
        known = earlier._mapped("id")
        rows = np.searchsorted(known, ids).clip(max=len(known) - 1)
        place, before = earlier._mapped("position")[rows], earlier._mapped("velocity")[rows]
        step = paths[:, n - 1] - place
        expected = (velocity + before) / 2 * (later.time - earlier.time)
        # A tracer that wrapped seems to jump, or else ends up far from where its velocity leads.
        limit = np.where(size > 0, size, np.ptp(np.vstack([place, paths[:, 0]]), axis=0)) / 2
        whole = (np.maximum(np.abs(step), np.abs(step - expected)) <= limit).all(1)
        found = whole & (known[rows] == ids)
        paths[found, n] = place[found]
        later, velocity = earlier, before
    return paths


def swarms(
    run: Run, times: Sequence[float], choices: Choices, slab: Slab | None = None
) -> Callable[[float], list[Swarm]]:
    """Returns a function that gives the latest tracers at each of the times of some frames.

    Whether a tracer is chosen depends on its id, so that the same ones show in all the frames.
    """
    tables = [series for series in run.tracers.values() if series] if choices.tracers else []
    if not tables:
        return lambda time: []
    most, size = MOST_DOTS // len(tables), _domain_size(run)
    steps = TRAIL_STEPS if len(times) > 1 else 0

    def until(series: list[Tracers], time: float) -> list[Tracers]:
        end = bisect_right(series, time + 1e-9 * abs(time), key=lambda tracers: tracers.time)
        return series[max(end - 1 - steps, 0) : end]

    def peak(series: list[Tracers]) -> int:
        shown, counts = [last for time in times for last in until(series, time)[-1:]], [0]
        for tracers in {*sorted(shown, key=len)[-1:], *(shown[n] for n in spread(len(shown), 6))}:
            with tolerated():
                counts.append(int(_inside(tracers, slab).sum()))
        return max(counts)

    peaks = [peak(series) for series in tables]
    crowd = sum(min(count, most) for count in peaks)

    def at(time: float) -> list[Swarm]:
        found = []
        for number, series in enumerate(tables):
            if recent := until(series, time):
                with tolerated():
                    # A frame that was not sampled may have more tracers in the slab than the peak.
                    rows = _chosen(recent[-1], slab, most / max(peaks[number], 1), 2 * most)
                    found.append(Swarm(number, recent[-1].time, _paths(recent, rows, size), crowd))
        return found

    return at
