"""Pictures of a field on a plane, with the bodies and the tracers."""

from collections.abc import Sequence
from functools import partial
from itertools import product

import numpy as np
from matplotlib.figure import Figure

from ._dots import draw_tracers, time_remark
from ._fields import PRESSURES, scalar, wall_distance
from ._figures import SOLID, Choices, Frame, add_colour_bar, colour_scale, figure_for, spread
from ._pathlines import Slab, swarms
from ._problems import OutputError
from ._run import Run
from ._snapshot import Snapshot
from ._types import AXES, Array
from ._view import stated_up, usual_plane

MOST_CELLS = 1 << 22


def _without_solid(values: Array, solid: Array) -> Array:
    """Blanks the values in solid cells, so that none of them bleeds into the fluid's colours.

    The two layers of solid cells nearest to a wall get the mean of their neighbours instead, which
    lets the colours be interpolated right up to the wall.
    """
    values = np.where(solid, np.nan, values)
    for _ in range(2):
        rows, columns = np.nonzero(solid & np.isnan(values))
        padded = np.pad(values, 1, constant_values=np.nan)
        total, count = np.zeros(len(rows)), np.zeros(len(rows))
        for i, j in product(range(3), repeat=2):
            neighbours = padded[rows + i, columns + j]
            total += np.where(np.isnan(neighbours), 0, neighbours)
            count += ~np.isnan(neighbours)
        values[rows, columns] = np.where(count > 0, total / np.maximum(count, 1), np.nan)
    return values


def _solid_cells(field: str, values: Array, distance: Array | None) -> Array:
    """Returns where a field has no meaning."""
    if distance is None:
        return np.zeros(values.shape, bool)
    # The solver also writes a pressure of zero in cells that a wall closes off from the fluid.
    closed = (values == 0) & (field in PRESSURES) & values.any()
    return np.asarray((distance <= 0) | closed)


def _near(plane: Snapshot) -> Slab:
    """Returns the space whose tracers are shown on a plane. In 2D it holds all of them."""
    (normal,) = set(AXES) - set(plane.coordinates)
    shorter = min(np.ptp(plane._bounds(axis)) for axis in plane.coordinates)
    reach = max(plane._file.spacing, 0.02 * shorter)
    return Slab(AXES.index(normal), plane._centres(normal)[0], reach)


def plane_frames(
    run: Run, snapshots: Sequence[Snapshot], field: str, choices: Choices
) -> list[Frame]:
    """Returns a frame for each snapshot. All of them have the same colour scale."""
    if len(snapshots[-1].coordinates) < 2:
        raise OutputError(f"{snapshots[-1]._file.path} is a row of cells, which makes no picture.")
    if len(snapshots[-1].coordinates) == 3:
        plane = choices.plane or usual_plane(run, snapshots[-1])
        snapshots = [snapshot.plane(*plane) for snapshot in snapshots]
    snapshots = [snapshot._thinned(MOST_CELLS) for snapshot in snapshots]

    def sample(snapshot: Snapshot) -> Array:
        values, distance = scalar(snapshot, field)[1], wall_distance(run, snapshot)
        fluid = values[~_solid_cells(field, values, distance)]
        return np.random.default_rng(0).choice(fluid, 50_000) if fluid.size > 50_000 else fluid

    scale = colour_scale([sample(snapshots[n]) for n in spread(len(snapshots), 12)], choices.limits)
    swarms_at = swarms(run, [s.time for s in snapshots], choices, _near(snapshots[-1]))

    def draw(snapshot: Snapshot) -> Figure:
        label, values = scalar(snapshot, field)
        distance = wall_distance(run, snapshot)
        if field != "distance":
            values = _without_solid(values, _solid_cells(field, values, distance))
        (across, x), (up, y) = snapshot.coordinates.items()
        if across == stated_up(run):
            across, x, up, y, values = up, y, across, x, values.T
            distance = None if distance is None else distance.T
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
        if distance is not None and distance.min() < 0:
            # The outer half of the outermost cells is drawn too.
            walls = (
                np.r_[extent[0], x, extent[1]],
                np.r_[extent[2], y, extent[3]],
                np.pad(distance.T, 1, "edge"),
            )
            axes.contourf(*walls, [-np.inf, 0], colors=[SOLID])
            if distance.max() > 0:
                axes.contour(*walls, [0], colors="black", linewidths=0.6)
        tracers = swarms_at(snapshot.time)
        draw_tracers(axes, tracers, lambda at: at[..., [AXES.index(across), AXES.index(up)]])
        title = f"t = {snapshot.time:.5g}"
        (normal,) = {"x", "y", "z"} - {across, up}
        if place := snapshot._centres(normal)[0]:
            title += f", on {normal} = {place:.4g}"
        axes.set(xlabel=across, ylabel=up, xlim=extent[:2], ylim=extent[2:])
        axes.set_title(title + time_remark(tracers, snapshot.time), loc="left")
        add_colour_bar(axes, scale, label)
        return figure

    return [partial(draw, snapshot) for snapshot in snapshots]
