"""Means, uncertainties and spectra of a history's columns, whose steps are uneven."""

from dataclasses import dataclass

import numpy as np

from . import _facts
from ._problems import OutputError
from ._run import Run
from ._types import Array

FEWEST_ROWS = 10
# The error of a mean is found from the means over so many equal spans of time.
SPANS = 256
# This is Student's t at 95%, for each number of waves that may be used.
STUDENT = {3: 3.182, 4: 2.776, 5: 2.571, 6: 2.447, 7: 2.365, 8: 2.306}
# Waves count as slower than the signal's memory while they hold at most this share of its variance.
SLOW_SHARE = 0.4
# A quantity whose rms is under this share of its size counts as steady.
STEADY = 1e-4
# A swing that takes fewer of the solver's steps than this is numerical noise.
FEWEST_STEPS = 8
# A cycle is regular if its length differs from the median by no more than this share.
SCATTER = 0.25


@dataclass(frozen=True)
class Signal:
    """A quantity in time. Each value holds from one of the times in `edges` to the next."""

    edges: Array
    values: Array
    # This is more than 1 if the history leaves out some steps.
    steps_per_value: float = 1

    @property
    def duration(self) -> float:
        return float(self.edges[-1] - self.edges[0])

    @property
    def mean(self) -> float:
        return float(np.average(self.values, weights=np.diff(self.edges)))

    @property
    def rms(self) -> float:
        """The root mean square of the deviation from the mean."""
        return float(np.sqrt(Signal(self.edges, (self.values - self.mean) ** 2).mean))

    @property
    def uncertainty(self) -> float:
        """Half the width of the mean's 95% interval, by the solver's own definition.

        The amplitudes of the slowest cosines in the signal scatter just as its mean does.
        """
        swing = self.binned(SPANS) - self.mean
        phases = np.pi * np.outer(np.arange(1, max(STUDENT) + 1), np.arange(SPANS) + 0.5) / SPANS
        power = np.cumsum(2 * (np.cos(phases) @ swing / SPANS) ** 2)
        slow = [count for count in STUDENT if power[count - 1] <= SLOW_SHARE * swing.var()]
        waves = max(slow, default=min(STUDENT))
        return float(STUDENT[waves] * np.sqrt(power[waves - 1] / waves))

    def since(self, start: float) -> "Signal":
        first = int(np.searchsorted(self.edges, start, "right"))
        edges = np.append(start, self.edges[first:])
        return Signal(edges, self.values[first - 1 :], self.steps_per_value)

    def binned(self, count: int) -> Array:
        """Returns the means over equal spans of time."""
        mean = self.mean
        integral = np.append(0, np.cumsum((self.values - mean) * np.diff(self.edges)))
        ends = np.linspace(self.edges[0], self.edges[-1], count + 1)
        return np.asarray(mean + np.diff(np.interp(ends, self.edges, integral)) / np.diff(ends))

    def spectrum(self) -> tuple[Array, Array]:
        """Returns frequencies, from one cycle in the whole duration up, and their amplitudes."""
        count, padding = min(len(self.values), 1 << 16), 8
        window = np.hanning(count)
        waves = np.fft.rfft(window * (self.binned(count) - self.mean), padding * count)
        frequencies = np.fft.rfftfreq(padding * count, self.duration / count)
        return frequencies[padding:], 2 * np.abs(waves[padding:]) / window.sum()

    def frequency(self, size: float) -> float | None:
        """Returns the frequency of its oscillation, or None if it has none or is only noise.

        This is the solver's own definition. `size` is what the swings are compared with.
        """
        rms, swing = self.rms, self.values - self.mean
        if not rms > STEADY * size:
            return None
        # A cycle starts at a rise through the mean, after a dip of half the rms below it.
        (marks,) = np.nonzero((swing >= 0) | (swing < -rms / 2))
        after = marks[1:][(swing[marks[:-1]] < 0) & (swing[marks[1:]] >= 0)]
        if len(after) < 2:
            return None
        middles = (self.edges[1:] + self.edges[:-1]) / 2
        share = swing[after] / (swing[after] - swing[after - 1])
        periods = np.sort(np.diff(middles[after] - share * (middles[after] - middles[after - 1])))
        median = periods[(len(periods) - 1) // 2]
        regular = periods[np.abs(periods - median) <= SCATTER * median]
        step = self.duration / (len(self.values) * self.steps_per_value)
        if median < FEWEST_STEPS * step or regular.sum() < periods.sum() / 2:
            return None
        return float(1 / periods.mean())

    def is_steady(self, size: float) -> bool:
        """Returns whether both halves agree in mean and rms, as in a settled oscillation."""
        half = len(self.values) // 2
        early = Signal(self.edges[: half + 1], self.values[:half])
        late = Signal(self.edges[half:], self.values[half:])
        change = max(abs(late.mean - early.mean), abs(late.rms - early.rms))
        return change <= max(self.rms / 2, 0.005 * size)


def averaging_start(run: Run, since: float | None) -> float:
    """Returns the time that was asked for, or else the end of the start-up, or else half way."""
    time = run.history["time"]
    fewest = FEWEST_ROWS
    if since is None and run.summary.get("until") and _facts.status(run) != "unfinished":
        found = _facts.number(run.summary, "means_since")
        if found is not None and _facts.has_become_steady(run):
            # Implicit steps may reach a steady state in a handful of rows.
            since, fewest = min(found, *time[-3:]), 2
        elif found is not None and len(time[time > found]) >= fewest:
            since = found
    start = (time[0] + time[-1]) / 2 if since is None else max(since, time[0])
    if not np.all(np.diff(time) > 0):
        raise OutputError(
            f"{run.folder / 'history.csv'}: the times do not increase, so there are no means. "
            "Put its rows in order, or rerun the case."
        )
    if np.count_nonzero(time > start) < fewest:
        raise OutputError(
            f"{run.folder / 'history.csv'} has under {fewest} rows after t = {start:g}, which "
            f"is too few for means and spectra. It ends at t = {time[-1]:g}. Run longer, or give "
            "an earlier --since."
        )
    return float(start)


def signal(run: Run, values: Array, since: float | None) -> Signal:
    """Returns a column of the history, from the start of the averaging time on."""
    start = averaging_start(run, since)
    steps = float(np.median(np.diff(run.history["step"]))) if "step" in run.history else 1
    return Signal(run.history["time"], values[1:], max(steps, 1)).since(start)
