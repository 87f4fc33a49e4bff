"""Pictures of the pressure and the shear on the bodies' surfaces."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from . import _facts
from ._fields import split, surface_scalar
from ._figures import Choices, Frame, add_colour_bar, colour_scale, figure_for, plain, spread
from ._mesh import Mesh, joined, read_lines, read_mesh
from ._points import Surface
from ._problems import OutputError, tolerated
from ._run import Run
from ._scene import line_of_sight, scene_frames
from ._types import Array
from ._view import stated_up, upward_axis

USUAL = ("pressure", "shear", "y_plus")
USUAL_WITH_STATISTICS = ("mean_pressure", "rms_pressure", "mean_shear", "y_plus")


def chosen_surfaces(run: Run, choices: Choices) -> list[list[Surface]]:
    """Returns the series of each body that is asked for, or else of all bodies."""
    return [own for name, own in run.surfaces.items() if own and name in (choices.bodies or [name])]


def _nearest(series: Sequence[Sequence[Surface]], time: float) -> list[Surface]:
    return [min(own, key=lambda surface: abs(surface.time - time)) for own in series]


def _values(surface: Surface, field: str) -> Array:
    """Gives NaN, which is drawn in grey, for a body that lacks the field."""
    if split(field, surface)[0] not in surface:
        return np.full(len(surface), np.nan)
    return surface_scalar(surface, field)[1]


def _outline_frames(
    titles: Sequence[str],
    shown: Sequence[Sequence[Surface]],
    field: str,
    label: str,
    choices: Choices,
) -> list[Frame]:
    sampled = [surface for n in spread(len(shown), 12) for surface in shown[n]]
    points = np.concatenate([surface["position"][:, :2] for surface in sampled])
    margin = 0.1 * np.ptp(points, axis=0).max()
    (left, bottom), (right, top) = points.min(0) - margin, points.max(0) + margin
    scale = colour_scale([_values(surface, field) for surface in sampled], choices.limits)

    def draw(n: int) -> Figure:
        figure, axes = figure_for((top - bottom) / (right - left))
        for surface in filter(len, shown[n]):
            colours = scale.to_rgba(_values(surface, field)[surface.corners].mean(1))
            lines = list(read_lines(surface._path))
            axes.add_collection(LineCollection(lines, colors=colours, lw=5, capstyle="round"))
        axes.set(xlabel="x", ylabel="y", xlim=(left, right), ylim=(bottom, top), aspect="equal")
        axes.set_title(plain(titles[n]), loc="left")
        add_colour_bar(axes, scale, label)
        return figure

    return [partial(draw, n) for n in range(len(titles))]


def surface_frames(
    run: Run, times: Sequence[float], field: str, choices: Choices, behind: bool = False
) -> list[Frame]:
    """Returns a frame for each time, with the bodies coloured by a field on their surfaces."""
    series = chosen_surfaces(run, choices)
    shown = [_nearest(series, time) for time in times]
    holders = [s for s in shown[-1] if len(s) and split(field, s)[0] in s]
    if not holders:
        raise OutputError(f"{run.folder} has no surface with the field '{field}'.")
    label = surface_scalar(holders[0], field)[0]
    titles = [f"{label} on the walls, t = {own[0].time:.5g}" for own in shown]
    if holders[0].corners.shape[1] == 2:
        return _outline_frames(titles, shown, field, label, choices)
    up = upward_axis(run, run.snapshots[-1]) if run.snapshots else stated_up(run) or "y"

    def mesh_of(n: int) -> Mesh:
        mesh = joined([read_mesh(s._path, _values(s, field)) for s in shown[n]])
        if not _facts.has_inverted_body(run):
            return mesh
        # A pipe or a tank would hide its own inside, so the walls that face away are left out.
        away = mesh.normals @ line_of_sight(up, behind) > 0
        return replace(mesh, triangles=mesh.triangles[~away[mesh.triangles].all(1)])

    boxes: list[list[Array]] = [[] for _ in times]
    return scene_frames(
        titles, times, mesh_of, lambda _: [], boxes, label, choices.limits, up, behind
    )


def surface_pictures(run: Run, choices: Choices) -> Iterator[tuple[str, Frame]]:
    """Yields a picture of each field. In 3D, the first field is also shown from downstream."""
    if not (series := chosen_surfaces(run, choices)):
        return
    time = series[0][-1].time if choices.time is None else choices.time
    surfaces = list(filter(len, _nearest(series, time)))
    names = {name for surface in surfaces for name in surface.names}
    wanted = choices.fields or (USUAL_WITH_STATISTICS if "mean_pressure" in names else USUAL)
    for n, field in enumerate(field for field in wanted if split(field, names)[0] in names):
        with tolerated():
            yield f"surface-{field}", surface_frames(run, [time], field, choices)[0]
            if n == 0 and surfaces[0].corners.shape[1] == 3:
                frames = surface_frames(run, [time], field, choices, behind=True)
                yield f"surface-{field}-from-behind", frames[0]
