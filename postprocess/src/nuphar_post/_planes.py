"""Pictures of a field on a plane, with the bodies."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial

import numpy as np
from matplotlib.figure import Figure

from . import _columns
from ._fields import scalar, wall_distance
from ._figures import SOLID, Choices, Frame, add_colour_bar, colour_scale, figure_for, spread
from ._problems import OutputError
from ._run import Run
from ._snapshot import Snapshot
from ._types import Array

MOST_CELLS = 1 << 22


def is_tall(snapshot: Snapshot) -> bool:
    """Whether z is the longest axis, as for a body that falls."""
    x, y, z = map(len, snapshot.coordinates.values())
    return z > max(x, y)


def _usual_plane(run: Run, snapshot: Snapshot) -> tuple[str, float]:
    """Through the first body, or else through the middle."""
    axis = "y" if is_tall(snapshot) else "z"
    low, high = snapshot._bounds(axis)
    with suppress(OutputError):
        for body in _columns.all_bodies(run)[:1]:
            place = np.interp(
                snapshot.time, run.history["time"], _columns.column(run, f"{body}.{axis}")
            )
            if low < place < high:
                return axis, float(place)
    return axis, (low + high) / 2


def plane_frames(
    run: Run, snapshots: Sequence[Snapshot], field: str, choices: Choices
) -> list[Frame]:
    """A frame for each snapshot, all with one colour scale."""
    if len(snapshots[-1].coordinates) < 2:
        raise OutputError(f"{snapshots[-1]._file.path} is a row of cells, which makes no picture.")
    if len(snapshots[-1].coordinates) == 3:
        plane = choices.plane or _usual_plane(run, snapshots[-1])
        snapshots = [snapshot.plane(*plane) for snapshot in snapshots]
    snapshots = [snapshot._thinned(MOST_CELLS) for snapshot in snapshots]

    def sample(snapshot: Snapshot) -> Array:
        values, distance = scalar(snapshot, field)[1], wall_distance(run, snapshot)
        fluid = values.ravel() if distance is None else values[distance > 0]
        return np.random.default_rng(0).choice(fluid, 50_000) if fluid.size > 50_000 else fluid

    scale = colour_scale([sample(snapshots[n]) for n in spread(len(snapshots), 12)], choices.limits)

    def draw(snapshot: Snapshot) -> Figure:
        label, values = scalar(snapshot, field)
        (across, x), (up, y) = snapshot.coordinates.items()
        figure, axes = figure_for(len(y) / len(x))
        low, high = scale.get_clim()
        extent = (*snapshot._bounds(across), *snapshot._bounds(up))
        axes.imshow(
            values.T,
            scale.get_cmap(),
            vmin=low,
            vmax=high,
            origin="lower",
            extent=extent,
            interpolation="bilinear" if len(x) < 1000 else "antialiased",
            interpolation_stage="data",
        )
        distance = wall_distance(run, snapshot)
        if distance is not None and distance.min() < 0 < distance.max():
            # The outer half of the outermost cells is drawn too.
            walls = (
                np.r_[extent[0], x, extent[1]],
                np.r_[extent[2], y, extent[3]],
                np.pad(distance.T, 1, "edge"),
            )
            axes.contourf(*walls, [-np.inf, 0], colors=[SOLID])
            axes.contour(*walls, [0], colors="black", linewidths=0.6)
        title = f"t = {snapshot.time:.5g}"
        (normal,) = {"x", "y", "z"} - {across, up}
        if place := snapshot._centres(normal)[0]:
            title += f", on {normal} = {place:.4g}"
        axes.set(xlabel=across, ylabel=up, xlim=extent[:2], ylim=extent[2:])
        axes.set_title(title, loc="left")
        add_colour_bar(axes, scale, label)
        return figure

    return [partial(draw, snapshot) for snapshot in snapshots]
