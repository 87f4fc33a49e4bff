"""Means, uncertainties and spectra of a history's columns, whose steps are uneven."""

from dataclasses import dataclass

import numpy as np

from ._problems import OutputError
from ._run import Run
from ._types import Array

BATCHES = 5
# Student's t at 95%, for one degree of freedom fewer than there are batches.
STUDENT = 2.776
FEWEST_ROWS = 2 * BATCHES


@dataclass(frozen=True)
class Signal:
    """Values that each hold for the step that ends at their time."""

    edges: Array
    values: Array

    @property
    def duration(self) -> float:
        return float(self.edges[-1] - self.edges[0])

    @property
    def mean(self) -> float:
        return float(np.average(self.values, weights=np.diff(self.edges)))

    @property
    def rms(self) -> float:
        """About the mean."""
        return float(np.sqrt(Signal(self.edges, (self.values - self.mean) ** 2).mean))

    @property
    def uncertainty(self) -> float:
        """Half the width of the mean's 95% interval, from the scatter of batch means."""
        return float(STUDENT * self.binned(BATCHES).std(ddof=1) / np.sqrt(BATCHES))

    def since(self, start: float) -> "Signal":
        first = int(np.searchsorted(self.edges, start, "right"))
        return Signal(np.append(start, self.edges[first:]), self.values[first - 1 :])

    def binned(self, count: int) -> Array:
        """The means over equal spans of time."""
        mean = self.mean
        integral = np.append(0, np.cumsum((self.values - mean) * np.diff(self.edges)))
        ends = np.linspace(self.edges[0], self.edges[-1], count + 1)
        return np.asarray(mean + np.diff(np.interp(ends, self.edges, integral)) / np.diff(ends))

    def spectrum(self) -> tuple[Array, Array]:
        """Frequencies from one cycle in the duration up, and the amplitudes of their sines."""
        count, padding = min(len(self.values), 1 << 16), 8
        window = np.hanning(count)
        waves = np.fft.rfft(window * (self.binned(count) - self.mean), padding * count)
        frequencies = np.fft.rfftfreq(padding * count, self.duration / count)
        return frequencies[padding:], 2 * np.abs(waves[padding:]) / window.sum()

    def frequency(self, size: float) -> float | None:
        """That of the highest peak, if it has two cycles and shows in a quantity of that size."""
        frequencies, amplitudes = self.spectrum()
        n = int(amplitudes.argmax())
        cycles = frequencies[n] * self.duration
        if not (cycles >= 2 and amplitudes[n] > 1e-4 * size and n + 1 < len(amplitudes)):
            return None
        before, peak, after = amplitudes[n - 1 : n + 2]
        shift = (after - before) / (2 * (2 * peak - before - after))
        return float(frequencies[n] + shift * (frequencies[1] - frequencies[0]))

    def is_steady(self, size: float) -> bool:
        """Whether both halves have one mean and one rms, as they have in a settled oscillation."""
        half = len(self.values) // 2
        early = Signal(self.edges[: half + 1], self.values[:half])
        late = Signal(self.edges[half:], self.values[half:])
        change = max(abs(late.mean - early.mean), abs(late.rms - early.rms))
        return change <= max(self.rms / 2, 0.005 * size)


def averaging_start(run: Run, since: float | None) -> float:
    """The time that was asked for, or else the middle of the run."""
    time = run.history["time"]
    start = (time[0] + time[-1]) / 2 if since is None else max(since, time[0])
    if not np.all(np.diff(time) > 0):
        raise OutputError(
            f"{run.folder / 'history.csv'}: the times do not increase, so there are no means. "
            "Put its rows in order, or rerun the case."
        )
    if np.count_nonzero(time > start) < FEWEST_ROWS:
        raise OutputError(
            f"{run.folder / 'history.csv'} has under {FEWEST_ROWS} rows after t = {start:g}, which "
            f"is too few for means and spectra. It ends at t = {time[-1]:g}. Run longer, or give "
            "an earlier --since."
        )
    return float(start)


def signal(run: Run, values: Array, since: float | None) -> Signal:
    return Signal(run.history["time"], values[1:]).since(averaging_start(run, since))
