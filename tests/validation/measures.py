"""The quantities that validation computes from the output of a finished run.

Each measure is a function of the run and of the keys of its check in references.toml. The key `of`
names a column of the history or of a line, `after` is the time from which the history is used, and
`line` names a line of the case.
"""

import bisect
import cmath
import json
import math
from collections.abc import Callable, Sequence
from itertools import count, pairwise, takewhile
from pathlib import Path
from statistics import fmean
from typing import Any

from compare import read_columns

Keys = dict[str, Any]


class Run:
    """The output folder of a finished run."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.history = read_columns(folder / "history.csv")

    def line(self, keys: Keys) -> dict[str, list[float]]:
        """Returns the columns of the line that the check names."""
        return read_columns(self.folder / "lines" / f"{keys['line']}.csv")

    def since(self, keys: Keys, column: str = "") -> list[float]:
        """Returns a column of the history, by default `of`, for the times later than `after`."""
        first = bisect.bisect_right(self.history["time"], keys.get("after", 0))
        return self.history[column or keys["of"]][first:]

    def average(self, keys: Keys, values: Sequence[float]) -> float:
        """Returns the time average of values that belong to the rows later than `after`."""
        steps = self.since(keys, "dt")
        return sum(dt * value for dt, value in zip(steps, values, strict=True)) / sum(steps)


Measure = Callable[[Run, Keys], float]
MEASURES: dict[str, Measure] = {}


def measure(function: Measure) -> Measure:
    """Registers a function as a measure, so that checks can refer to it by its name."""
    MEASURES[function.__name__] = function
    return function


def interpolated(xs: list[float], ys: list[float], x: float) -> float:
    """Interpolates linearly between the points (xs, ys), where xs is ascending."""
    n = min(max(bisect.bisect(xs, x), 1), len(xs) - 1)
    return ys[n - 1] + (ys[n] - ys[n - 1]) * (x - xs[n - 1]) / (xs[n] - xs[n - 1])


def rises(xs: list[float], ys: list[float], level: float) -> list[float]:
    """Returns each x at which y rises through a level, by linear interpolation."""
    pairs = pairwise(zip(xs, ys, strict=True))
    return [a + (b - a) * (level - p) / (q - p) for (a, p), (b, q) in pairs if p < level <= q]


@measure
def last(run: Run, keys: Keys) -> float:
    return run.since(keys)[-1]


@measure
def reciprocal(run: Run, keys: Keys) -> float:
    return 1 / last(run, keys)


@measure
def largest(run: Run, keys: Keys) -> float:
    return max(run.since(keys))


@measure
def peak_rate(run: Run, keys: Keys) -> float:
    """Returns the largest size of the rate at which a column changes, as a position's speed."""
    rows = zip(pairwise(run.since(keys)), run.since(keys, "dt")[1:], strict=True)
    return max(abs(b - a) / dt for (a, b), dt in rows)


@measure
def amplitude(run: Run, keys: Keys) -> float:
    """Returns half the difference between the largest and the smallest value of a column."""
    return (max(run.since(keys)) - min(run.since(keys))) / 2


@measure
def mean(run: Run, keys: Keys) -> float:
    return run.average(keys, run.since(keys))


@measure
def inverse_square_of_mean(run: Run, keys: Keys) -> float:
    return 1 / mean(run, keys) ** 2


@measure
def summarised(run: Run, keys: Keys) -> float:
    """Returns the figure `of` that the summary gives for the key `body`."""
    summary = json.loads((run.folder / "summary.json").read_text(encoding="utf-8"))
    return float(summary["bodies"][keys["body"]][keys["of"]])


@measure
def mean_size(run: Run, keys: Keys) -> float:
    """Returns the absolute value of the time average of a column."""
    return abs(mean(run, keys))


@measure
def frequency(run: Run, keys: Keys) -> float:
    """Returns how often a column rises through its mean in a unit of time, or 0 with no cycle."""
    times = rises(run.since(keys, "time"), run.since(keys), mean(run, keys))
    return (len(times) - 1) / (times[-1] - times[0]) if len(times) > 1 else 0


def power(times: list[float], values: list[float], frequency: float) -> float:
    """Returns the power of a signal at one frequency, seen through a Hann window."""
    level, span = fmean(values), times[-1] - times[0]
    terms = (
        (value - level)
        * (t - before)
        * math.sin(math.pi * (t - times[0]) / span) ** 2
        * cmath.exp(1j * math.tau * frequency * t)
        for (before, t), value in zip(pairwise(times), values[1:], strict=True)
    )
    return abs(sum(terms)) ** 2


@measure
def spectral_peak(run: Run, keys: Keys) -> float:
    """Returns the strongest frequency `within` a range, in the columns that `of` lists.

    The spectrum is Welch's: a sum over stretches that are `window` long and overlap by half.
    """
    times, window = run.history["time"], keys["window"]
    starts = takewhile(lambda t: t + window <= times[-1], count(keys["after"], window / 2))
    rows = [slice(bisect.bisect(times, t), bisect.bisect(times, t + window)) for t in starts]
    signals = [(times[r], run.history[column][r]) for r in rows for column in keys["of"]]
    low, high = keys["within"]
    frequencies: list[float] = [low + (high - low) * n / 200 for n in range(201)]
    return max(frequencies, key=lambda f: sum(power(*signal, f) for signal in signals))


def covariance(run: Run, keys: Keys, lag: int) -> float:
    """Returns the covariance of the probes' quantity `of` with itself, `lag` equal steps later."""
    series = [run.since(keys, name) for name in run.history if name.endswith(f".{keys['of']}")]
    level = fmean(map(fmean, series))
    pairs = (pair for own in series for pair in zip(own, own[lag:], strict=False))
    return fmean((a - level) * (b - level) for a, b in pairs)


@measure
def probes_rms(run: Run, keys: Keys) -> float:
    return math.sqrt(covariance(run, keys, 0))


@measure
def probes_integral_time(run: Run, keys: Keys) -> float:
    """Returns the integral of the probes' autocorrelation, until that has fallen to 5%."""
    variance = covariance(run, keys, 0)
    correlations = (covariance(run, keys, lag) / variance for lag in count(1))
    return run.since(keys, "dt")[0] * (0.5 + sum(takewhile(lambda c: c > 0.05, correlations)))


def first_mode(run: Run, keys: Keys, wave: Callable[[float], float]) -> float:
    """Returns the first Fourier coefficient of a column, for a `wave` that is sin or cos.

    The period lasts from the time `after` to the end of the run. A row of the history holds the
    mean over the step before it, so the wave is evaluated at the middle of that step.
    """
    period = run.history["time"][-1] - keys["after"]
    rows = zip(run.since(keys, "time"), run.since(keys, "dt"), run.since(keys), strict=True)
    return run.average(keys, [2 * f * wave(math.tau * (t - dt / 2) / period) for t, dt, f in rows])


@measure
def cosine_part(run: Run, keys: Keys) -> float:
    return first_mode(run, keys, math.cos)


@measure
def sine_part(run: Run, keys: Keys) -> float:
    return first_mode(run, keys, math.sin)


def steepest(run: Run, keys: Keys) -> tuple[float, float]:
    """Returns the highest rate at which a column falls, and the time at which it does so."""
    rows = pairwise(zip(run.since(keys, "time"), run.since(keys), strict=True))
    return max(((p - q) / (b - a), (a + b) / 2) for (a, p), (b, q) in rows)


@measure
def fastest_fall(run: Run, keys: Keys) -> float:
    return steepest(run, keys)[0]


@measure
def time_of_fastest_fall(run: Run, keys: Keys) -> float:
    return steepest(run, keys)[1]


@measure
def drop(run: Run, keys: Keys) -> float:
    """Returns the value at the start of a line minus the value at its end."""
    values = run.line(keys)[keys["of"]]
    return values[0] - values[-1]


@measure
def wake(run: Run, keys: Keys) -> float:
    """Returns the length of the recirculation zone along a line that runs in the x direction.

    It is measured from the start of the line to the last point at which u turns positive.
    """
    line = run.line(keys)
    return max(rises(line["x"], line["u"], 0), default=line["x"][0]) - line["x"][0]


@measure
def first_reversal(run: Run, keys: Keys) -> float:
    """Returns the first x along a line at which u turns negative."""
    line = run.line(keys)
    return min(rises(line["x"], [-u for u in line["u"]], 0), default=math.nan)


@measure
def table_error(run: Run, keys: Keys) -> float:
    """Returns the largest difference between a line and the [x, y] pairs of the key `table`.

    Here `of` names two columns of the line: that of x and that of y.
    """
    xs, ys = (run.line(keys)[column] for column in keys["of"])
    return max(abs(interpolated(xs, ys, x) - float(y)) for x, y in keys["table"])


@measure
def couette_error(run: Run, keys: Keys) -> float:
    """Returns the largest error in the velocity profile of circular Couette flow.

    The inner wall has a radius of 1/2 and a speed of 1. The outer has a radius of 1 and is at rest.
    """
    line = run.line(keys)
    return max(abs(v - 2 / 3 * (1 / r - r)) for r, v in zip(line["x"], line["v"], strict=True))


@measure
def pipe_error(run: Run, keys: Keys) -> float:
    """Returns the largest error in the velocity profile of Poiseuille or Womersley flow.

    The error is relative to the amplitude on the axis. The pipe's radius and the viscosity are 1,
    and the key `omega` is the angular frequency of the pressure gradient.
    """
    omega = float(keys["omega"])

    def bessel(r: float) -> complex:
        """Returns (I0(r sqrt(i omega)) - 1) / (i omega), by a series that holds for omega = 0."""
        terms = (
            (1j * omega) ** (k - 1) * (r / 2) ** (2 * k) / math.factorial(k) ** 2
            for k in range(1, 40)
        )
        return complex(sum(terms))

    def exact(r: float) -> complex:
        turn = cmath.exp(1j * omega * run.history["time"][-1])
        return turn * (bessel(1) - bessel(r)) / (1 + 1j * omega * bessel(1))

    line = run.line(keys)
    rows = zip(line["y"], line["z"], line["u"], strict=True)
    return max(abs(u - exact(math.hypot(y, z)).real) for y, z, u in rows) / abs(exact(0))
