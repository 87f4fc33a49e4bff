"""Pictures of vortices and isosurfaces, together with the bodies."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import numpy as np

from ._columns import dimensions
from ._facts import has_inverted_body
from ._fields import magnitude, vortex_strength, wall_distance
from ._figures import Choices, Frame, spread
from ._mesh import NOTHING, Mesh, contour, joined, read_lines, read_mesh
from ._outlines import outline_frames
from ._pathlines import swarms
from ._problems import OutputError, tolerated, warn
from ._run import Run
from ._scene import line_of_sight, scene_frames
from ._series import timed_series_in
from ._snapshot import Snapshot
from ._types import Array
from ._view import stated_up, upward_axis

MOST_CELLS = 256**3


def _usual_level(strength: Array) -> float:
    """Returns a level that leaves gaps in turbulence, and drops the noise around a small wake."""
    values = strength[np.isfinite(strength)]
    return float(max(np.abs(values).mean(), np.quantile(values, 0.93))) if values.size else 0


def _walls(run: Run, snapshot: Snapshot, distance: Array, up: str) -> Mesh:
    walls = contour(snapshot, -distance, 0, np.nan)
    if has_inverted_body(run):
        # A pipe or a tank would hide its flow, so the walls on the camera's side are left out.
        near = walls.normals @ line_of_sight(up) > 0
        return replace(walls, triangles=walls.triangles[~near[walls.triangles].all(1)])
    return walls


def vortex_frames(run: Run, snapshots: Sequence[Snapshot], choices: Choices) -> list[Frame]:
    """Returns a frame of the vortices in each snapshot, coloured by the speed."""
    last = snapshots[-1]
    up = upward_axis(run, last)
    snapshots = [snapshot._thinned(MOST_CELLS) for snapshot in snapshots]
    if (step := snapshots[-1]._window[0].step) > 1:
        warn(f"{run.folder}: the vortices are drawn from one cell in {step} along each axis.")
    strength_of = lru_cache(1)(lambda n: vortex_strength(snapshots[n]))
    levels = (_usual_level(strength_of(n)[1]) for n in spread(len(snapshots), 5))
    level = choices.level or float(f"{np.median(list(levels)):.2g}")
    name = strength_of(len(snapshots) - 1)[0]

    def mesh_of(n: int) -> Mesh:
        snapshot, strength = snapshots[n], strength_of(n)[1]
        speed = magnitude(snapshot["velocity"]) if "velocity" in snapshot else 0.5
        distance = wall_distance(run, snapshot)
        if distance is None:
            return contour(snapshot, strength, level, speed)
        # A body that turns would count as a vortex.
        vortices = contour(snapshot, np.where(distance > 0, strength, 0), level, speed)
        return joined([vortices, _walls(run, snapshot, distance, up)])

    titles = [f"vortices at {name} = {level:g}, t = {s.time:.5g}" for s in snapshots]
    label = "|velocity|" if "velocity" in last else ""
    times = [snapshot.time for snapshot in snapshots]
    return scene_frames(
        titles, times, mesh_of, swarms(run, times, choices), label, choices.limits, up
    )


def isosurfaces(run: Run) -> dict[str, list[tuple[Path, float]]]:
    return timed_series_in(run.folder / "isosurfaces")


def isosurface_frames(
    run: Run, name: str, files: Sequence[tuple[Path, float]], choices: Choices
) -> list[Frame]:
    """Returns a frame for each file, with the bodies from output.surfaces at the nearest time."""
    bodies = timed_series_in(run.folder / "surfaces")

    def walls(n: int) -> list[Path]:
        return [min(own, key=lambda f: abs(f[1] - files[n][1]))[0] for own in bodies.values()]

    def mesh_of(n: int) -> Mesh:
        meshes = [NOTHING]
        with tolerated():
            meshes.append(read_mesh(files[n][0], 0.5))
            meshes.extend(read_mesh(path, np.nan) for path in walls(n))
        return joined(meshes)

    def lines_of(n: int) -> list[Array]:
        lines: list[Array] = []
        with tolerated():
            lines.extend(read_lines(path) for path in [files[n][0], *walls(n)])
        return lines

    titles = [f"{name}, t = {time:.5g}" for _, time in files]
    flat = False
    with suppress(OutputError):
        flat = dimensions(run) == 2
    if flat:
        return outline_frames(titles, lines_of)
    times = [time for _, time in files]
    return scene_frames(
        titles, times, mesh_of, swarms(run, times, choices), up=stated_up(run) or "y"
    )
