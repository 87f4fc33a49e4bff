"""Plots of histories and lines, of one run or of several on top of each other."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from . import _columns, _facts
from ._figures import Choices, Frame, new_figure, plain
from ._problems import tolerated
from ._run import Run
from ._signals import FEWEST_ROWS, signal
from ._types import AXES, Array, Table


@dataclass(frozen=True)
class Curve:
    picture: str
    panel: str
    label: str
    x: Array
    y: Array
    along: str = "time"


def _notable(components: Table) -> Table:
    """Leaves out the components that symmetry makes zero, apart from round-off."""
    sizes = {name: np.abs(values).mean() for name, values in components.items()}
    floor = 1e-4 * max(sizes.values(), default=0)
    return {name: values for name, values in components.items() if not sizes[name] < floor}


def _histories(run: Run, choices: Choices) -> Iterator[Curve]:
    time = run.history["time"]
    for body in _columns.bodies(run, choices.bodies):
        # The first row is written before any step, and so has only a part of each force.
        for name, values in _notable(_columns.loads(run, body)).items():
            yield Curve("forces", name, body, time[1:], values[1:])
        for name, values in _notable(_columns.parts(run, body, ["mx", "my", "mz"])).items():
            yield Curve("moments", name, body, time[1:], values[1:])
        for name, values in _columns.parts(run, body, [*AXES, "rx", "ry", "rz"]).items():
            if np.ptp(values) > 0:
                yield Curve("motion", name, body, time, values)
    for probe, columns in _columns.probes(run).items():
        for name, values in columns.items():
            yield Curve("probes", name, probe, time, values)
    for passage, columns in _columns.passages(run).items():
        for name, values in columns.items():
            yield Curve("passages", name, passage, time[1:], values[1:])
    for name, values in _columns.fluxes(run).items():
        yield Curve("fluxes", "flux into the fluid", name, time[1:], values[1:])
    for name, values in _columns.controls(run).items():
        yield Curve("controls", name, "", time, values)
    for name, values in _columns.energies(run).items():
        yield Curve("energy", name, "", time, values)


def _spectra(run: Run, choices: Choices) -> Iterator[Curve]:
    scale = _facts.time_scale(run)
    along = "Strouhal number" if scale else "frequency"
    for body in _columns.bodies(run, choices.bodies):
        for name, values in _notable(_columns.loads(run, body)).items():
            record = signal(run, values, choices.since)
            if len(record.values) < FEWEST_ROWS:
                continue
            x, y = record.spectrum()
            if y.max() > 0:
                yield Curve("spectra", f"amplitude of {name}", body, x * (scale or 1), y, along)


def _lines(run: Run, _: Choices) -> Iterator[Curve]:
    for line, columns in run.lines.items():
        along = max((a for a in AXES if a in columns), key=lambda axis: np.ptp(columns[axis]))
        for name, values in columns.items():
            if name not in AXES and values.any():
                quantity = name.removeprefix("mean_")
                label = "last" * (f"mean_{name}" in columns) if name == quantity else "mean"
                yield Curve(f"line-{line}", quantity, label, columns[along], values, along)


def _fit_to_settled(axes: Axes, curves: list[Curve]) -> None:
    """Fits the vertical range to the later values, so that an impulsive start does not set it."""
    late = np.concatenate([c.y[len(c.y) // 50 + 2 :] for c in curves])
    late = late[np.isfinite(late)]
    if late.size > 10 and 0 < 3 * np.ptp(late) < np.ptp(axes.get_ylim()):
        axes.set_ylim(late.min() - np.ptp(late) / 4, late.max() + np.ptp(late) / 4)


def _draw(curves: list[Curve]) -> Figure:
    picture = curves[0].picture
    panels = list(dict.fromkeys(curve.panel for curve in curves))
    labels = list(dict.fromkeys(curve.label for curve in curves))
    figure = new_figure(1 + 1.9 * len(panels))
    all_axes = figure.subplots(len(panels), sharex=True, squeeze=False)[:, 0]
    handles = {}
    for axes, panel in zip(all_axes, panels, strict=True):
        own = [curve for curve in curves if curve.panel == panel]
        for curve in own:
            n = labels.index(curve.label)
            style = ["-", "--", ":", "-."][n // 10 % 4] if len(curve.x) > 1 else "o"
            (handles[curve.label],) = axes.plot(curve.x, curve.y, style, color=f"C{n}", lw=1.2)
        axes.set_ylabel(plain(panel))
        axes.grid(alpha=0.3)
        if picture == "spectra":
            top = max(curve.y.max() for curve in own)
            axes.set(xscale="log", yscale="log", ylim=(1e-6 * top, 3 * top))
        elif picture in ("forces", "moments", "fluxes"):
            _fit_to_settled(axes, own)
    all_axes[-1].set_xlabel(", ".join(dict.fromkeys(curve.along for curve in curves)))
    if handles := {plain(label): handle for label, handle in handles.items() if label}:
        columns = max(1, 80 // (8 + max(map(len, handles))))
        figure.legend(handles.values(), handles, loc="outside upper center", ncols=columns)
    return figure


def curve_pictures(runs: Sequence[Run], choices: Choices) -> dict[str, Frame]:
    pictures = defaultdict(list)
    common = os.path.commonpath([run.folder.resolve().parent for run in runs])
    for run in runs:
        name = os.path.relpath(run.folder.resolve(), common) if len(runs) > 1 else ""
        for source in (_histories, _spectra, _lines):
            with tolerated():
                for curve in source(run, choices):
                    label = ": ".join(filter(None, [name, curve.label]))
                    pictures[curve.picture].append(replace(curve, label=label))
    return {name: partial(_draw, curves) for name, curves in pictures.items()}
