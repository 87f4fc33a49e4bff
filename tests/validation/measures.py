"""The figures that validation takes from a finished run. Each gets the run and its check's keys."""

import bisect
import cmath
import math
from collections.abc import Callable, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

from compare import read_columns

Keys = dict[str, Any]


class Run:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.history = read_columns(folder / "history.csv")

    def line(self, keys: Keys) -> dict[str, list[float]]:
        return read_columns(self.folder / "lines" / f"{keys['line']}.csv")

    def since(self, keys: Keys, column: str = "") -> list[float]:
        """A column of the history, from the time `after` on."""
        first = bisect.bisect_right(self.history["time"], keys.get("after", 0))
        return self.history[column or keys["of"]][first:]

    def average(self, keys: Keys, values: Sequence[float]) -> float:
        steps = self.since(keys, "dt")
        return sum(dt * value for dt, value in zip(steps, values, strict=True)) / sum(steps)


Measure = Callable[[Run, Keys], float]
MEASURES: dict[str, Measure] = {}


def measure(function: Measure) -> Measure:
    MEASURES[function.__name__] = function
    return function


def interpolated(xs: list[float], ys: list[float], x: float) -> float:
    n = min(max(bisect.bisect(xs, x), 1), len(xs) - 1)
    return ys[n - 1] + (ys[n] - ys[n - 1]) * (x - xs[n - 1]) / (xs[n] - xs[n - 1])


def rises(xs: list[float], ys: list[float], level: float) -> list[float]:
    """Where y rises through a level."""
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
def amplitude(run: Run, keys: Keys) -> float:
    return (max(run.since(keys)) - min(run.since(keys))) / 2


@measure
def mean(run: Run, keys: Keys) -> float:
    return run.average(keys, run.since(keys))


@measure
def mean_size(run: Run, keys: Keys) -> float:
    return abs(mean(run, keys))


@measure
def frequency(run: Run, keys: Keys) -> float:
    times = rises(run.since(keys, "time"), run.since(keys), mean(run, keys))
    return (len(times) - 1) / (times[-1] - times[0]) if len(times) > 1 else 0


def first_mode(run: Run, keys: Keys, wave: Callable[[float], float]) -> float:
    """For a period from `after` to the end. A row holds the mean over the step before it."""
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
    values = run.line(keys)[keys["of"]]
    return values[0] - values[-1]


@measure
def wake(run: Run, keys: Keys) -> float:
    """From the start of a line along x to where the flow last turns downstream."""
    line = run.line(keys)
    return max(rises(line["x"], line["u"], 0), default=line["x"][0]) - line["x"][0]


@measure
def table_error(run: Run, keys: Keys) -> float:
    xs, ys = (run.line(keys)[column] for column in keys["of"])
    return max(abs(interpolated(xs, ys, x) - float(y)) for x, y in keys["table"])


@measure
def couette_error(run: Run, keys: Keys) -> float:
    """Between a wall of radius 1/2 and speed 1, and one of radius 1 at rest."""
    line = run.line(keys)
    return max(abs(v - 2 / 3 * (1 / r - r)) for r, v in zip(line["x"], line["v"], strict=True))


@measure
def pipe_error(run: Run, keys: Keys) -> float:
    """As a share of the amplitude on the axis, for a radius and a viscosity of 1."""
    omega = float(keys["omega"])

    def bessel(r: float) -> complex:
        """(I0(r sqrt(i omega)) - 1) / (i omega), which holds for a steady flow too."""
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
