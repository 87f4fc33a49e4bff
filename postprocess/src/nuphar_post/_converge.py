"""Richardson extrapolation from three grids."""

import json
import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from itertools import pairwise

import numpy as np

from . import _facts
from ._measures import Measure, measures
from ._problems import OutputError, warn
from ._resolution import resolution
from ._run import Run

HIGHEST_ORDER = 10


@dataclass(frozen=True)
class Study:
    quantity: str
    # The values run from the coarsest grid to the finest.
    values: list[float | None]
    order: float | None = None
    extrapolated: float | None = None
    remark: str = ""


def study(quantity: str, widths: Sequence[float], values: Sequence[float], noise: float) -> Study:
    """Fits value = limit + c width^order, where the widths decrease in any ratios."""

    def refused(remark: str) -> Study:
        return Study(quantity, [v if math.isfinite(v) else None for v in values], remark=remark)

    def ratio(order: float) -> float:
        coarse, middle = (math.pow(width / widths[2], order) for width in widths[:2])
        return (coarse - middle) / (middle - 1)

    first, second = values[0] - values[1], values[1] - values[2]
    if not math.isfinite(first + second):
        return refused("not finite")
    if max(abs(first), abs(second)) <= noise:
        return refused("equal within the uncertainty")
    if first * second < 0:
        return refused("not monotonic")
    low, high = 0.01, float(HIGHEST_ORDER)
    if abs(first) <= ratio(low) * abs(second):
        return refused("not converging")
    if abs(first) >= ratio(high) * abs(second):
        return refused("the two finer grids agree")
    while high - low > 1e-12:
        order = (low + high) / 2
        low, high = (order, high) if ratio(order) < first / second else (low, order)
    limit = values[2] - second / (math.pow(widths[1] / widths[2], low) - 1)
    remark = "rough: the last change is within the uncertainty" if abs(second) <= noise else ""
    return Study(quantity, list(values), low, limit, remark)


def _are_alike(first: object, second: object) -> bool:
    """Returns whether two pairs of corners differ as by the rounding to wide cells."""
    try:
        a, b = np.array(first, float), np.array(second, float)
        return bool(np.all(abs(a - b) <= 0.2 * (b[1] - b[0])))
    except (ValueError, TypeError):
        return False


def _check(runs: Sequence[Run], found: Sequence[dict[str, Measure]]) -> None:
    """Warns if the runs differ in more than their grids."""
    finest = runs[-1]
    for run, own in zip(runs, found, strict=True):
        if (status := _facts.status(run)) != "finished":
            warn(f"{run.folder}: the status of this run is '{status}'.")
        if not all(measure.is_steady for measure in own.values()):
            warn(f"{run.folder}: this run is not steady, so its means depend on its length.")
        ends = [r.history["time"][-1] for r in (run, finest)]
        if not (run.summary.get("converged") or math.isclose(ends[0], ends[1], rel_tol=1e-6)):
            warn(f"{run.folder} and {finest.folder} end at different times.")
        corners = [
            [_facts.lookup(r._case, "domain", k) for k in ("min", "max")] for r in (run, finest)
        ]
        if not (run._case and finest._case) or corners[0] == corners[1]:
            continue
        if run._case.get("refine") and _are_alike(*corners):
            warn(f"the domains of {run.folder} and {finest.folder} differ a little.")
        else:
            raise OutputError(
                f"{run.folder} and {finest.folder} have different domains. Give three runs of one "
                "case that differ only in their cells."
            )


def studies(
    runs: Sequence[Run],
    widths: Sequence[float],
    since: float | None,
    bodies: Sequence[str],
    columns: Sequence[str],
) -> list[Study]:
    """Studies each quantity. The runs must be in order from the coarsest to the finest."""
    found = [measures(run, since, bodies, columns) for run in runs]
    _check(runs, found)
    rows = []
    for name in found[0]:
        if any(name not in own for own in found):
            warn(f"{name} is left out, since not all of the runs have it.")
            continue
        three = [own[name] for own in found]
        floor = 1e-6 * three[-1].size
        # A drift is the same on every grid, so it is no noise in their differences.
        noise = max(floor, *(m.signal.uncertainty * m.is_steady for m in three))
        rows.append(study(name, widths, [m.signal.mean for m in three], noise))
        if len(strouhal := [number for m in three if (number := m.strouhal)]) == 3:
            rows.append(study(f"{name} rms", widths, [m.signal.rms for m in three], floor))
            rows.append(study(f"{name} Strouhal", widths, strouhal, 1e-3 * strouhal[-1]))
    if not rows:
        raise OutputError("the runs have no quantity in common. Give three runs of one case.")
    return rows


def converge(
    runs: Sequence[Run],
    since: float | None,
    bodies: Sequence[str],
    columns: Sequence[str],
    as_json: bool,
) -> None:
    grids = resolution(runs)
    order = sorted(range(len(runs)), key=lambda n: -grids.widths[n])
    for coarse, fine in pairwise(order):
        if math.isclose(grids.values[coarse], grids.values[fine], rel_tol=1e-12):
            raise OutputError(
                f"{runs[coarse].folder} and {runs[fine].folder} have the same {grids.name}. "
                "Give runs on three grids."
            )
    rows = studies(
        [runs[n] for n in order], [grids.widths[n] for n in order], since, bodies, columns
    )
    if as_json:
        print(json.dumps([asdict(row) for row in rows], indent=2))
        return
    form = "," if grids.name == "cells" else ".6g"
    table = [
        [grids.name, *(format(grids.values[n], form) for n in order), "order", "extrapolated", ""]
    ]
    for row in rows:
        numbers = zip([*row.values, row.order, row.extrapolated], "66636", strict=True)
        words = ["-" if value is None else f"{value:.{digits}g}" for value, digits in numbers]
        table.append([row.quantity, *words, row.remark])
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    for line in table:
        print("  ".join(map(str.ljust, line, widths)).rstrip())
