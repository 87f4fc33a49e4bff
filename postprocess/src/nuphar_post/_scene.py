"""Pictures of surfaces and tracers in space."""

from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from itertools import product

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.figure import Figure

from ._boxes import draw_boxes
from ._dots import draw_tracers, time_remark
from ._figures import SOLID, Frame, add_colour_bar, colour_scale, figure_for, plain, spread
from ._mesh import Mesh
from ._pathlines import Swarm
from ._problems import OutputError
from ._raster import rasterize, shade
from ._types import AXES, Array

PIXELS = 1400


def line_of_sight(up: str, behind: bool = False) -> Array:
    """Returns the direction of a view from above, and upstream or behind. `up` is y or z."""
    x = -0.5 if behind else 0.5
    return np.array([x, 0.8, -0.35] if up == "z" else [x, -0.4, -0.8])


class Camera:
    """A parallel projection that shows a box. It maps points to (column, row, depth) in pixels."""

    def __init__(self, box: Array, up: str, behind: bool = False) -> None:
        self.box = box
        sight = line_of_sight(up, behind)
        right = np.cross(sight, (0, 0, 1) if up == "z" else (0, 1, 0))
        axes = np.array([right, np.cross(right, sight), sight])
        self.axes = (axes / np.linalg.norm(axes, axis=1, keepdims=True)).T
        corners = np.array(list(product(*box.T))) @ self.axes
        self.scale = PIXELS / np.ptp(corners[:, :2], axis=0).max()
        self.corner = corners.min(0)
        self.width, self.height = (int(n) + 1 for n in self.scale * np.ptp(corners[:, :2], axis=0))

    def project(self, points: Array) -> Array:
        return np.asarray((points @ self.axes - self.corner) * self.scale)


def _render(mesh: Mesh, camera: Camera, scale: ScalarMappable) -> tuple[Array, Array]:
    """Returns an image, and the depth of the nearest surface at each of its pixels."""
    points = camera.project(mesh.points)
    nearest = np.full((camera.height, camera.width), np.inf)

    def image_of(triangles: Array) -> Array:
        seen = rasterize(points, triangles, camera.width, camera.height)
        values = seen.blend(mesh.values)
        colours = np.where(np.isnan(values)[:, None], SOLID, scale.to_rgba(values)[:, :3])
        depths = seen.blend(points[:, 2])
        nearest[seen.covered] = np.minimum(nearest[seen.covered], depths)
        return shade(seen, seen.blend(mesh.normals) @ camera.axes, depths, colours)

    image = image_of(mesh.triangles)
    bodies = image_of(mesh.triangles[np.isnan(mesh.values)[mesh.triangles[:, 0]]])
    # Bodies show through the vortices that wrap them, unless that would veil much of the flow.
    covered = bodies[..., 3] > 0
    if np.count_nonzero(covered) < 0.4 * np.count_nonzero(image[..., 3]):
        image[covered] = 0.4 * image[covered] + 0.6 * bodies[covered]
    return image, nearest


def _in_sight(camera: Camera, nearest: Array, points: Array) -> Array:
    """Returns the column and the row of each point, or NaN if a surface hides it."""
    at = camera.project(points)
    pixels = np.nan_to_num(at[..., :2]).round().clip(0, (camera.width - 1, camera.height - 1))
    column, row = np.moveaxis(pixels.astype(int), -1, 0)
    return np.where((at[..., 2] <= nearest[row, column])[..., None], at[..., :2], np.nan)


def _draw_box(axes: Axes, camera: Camera) -> None:
    """Draws the edges of the box, and labels the lowest or leftmost edge along each axis."""
    centre = camera.project(camera.box.mean(0))[:2]
    for j, name in enumerate(AXES):
        starts = {
            tuple(np.where(np.arange(3) == j, camera.box[0], c)) for c in product(*camera.box.T)
        }
        along = np.eye(3)[j] * np.ptp(camera.box[:, j])
        edges = [camera.project(np.array([start, start + along]))[:, :2] for start in starts]
        for edge in edges:
            axes.plot(*edge.T, color="0.7", lw=0.6, zorder=-1)
        dx, dy = edges[0][1] - edges[0][0]
        outward = np.array([dy, -dx]) / np.hypot(dx, dy)
        outward *= -np.sign(outward[1] if abs(dx) > 1 else outward[0])
        middle = max((edge.mean(0) for edge in edges), key=lambda at: (at - centre) @ outward)
        text = f"{name} from {camera.box[0, j]:z.3g} to {camera.box[1, j]:z.3g}"
        turn = np.degrees(np.arctan2(dy, dx)) if dx > -1 else np.degrees(np.arctan2(-dy, -dx))
        x, y = middle + 30 * outward
        axes.text(x, y, text, ha="center", va="center", rotation=turn, size=9)


def scene_frames(
    titles: Sequence[str],
    times: Sequence[float],
    mesh_of: Callable[[int], Mesh],
    swarms_at: Callable[[float], list[Swarm]],
    boxes: Sequence[Sequence[Array]],
    label: str = "",
    limits: tuple[float, float] | None = None,
    up: str = "y",
    behind: bool = False,
) -> list[Frame]:
    """Returns a frame for each title. They share a camera and a colour scale, named by `label`.

    `boxes` has the corners of the boxes to outline in each frame.
    """
    mesh_of = lru_cache(1)(mesh_of)
    extremes, samples = [], []
    for n in spread(len(titles), 6):
        if len((mesh := mesh_of(n)).points):
            extremes += [mesh.points.min(0), mesh.points.max(0)]
            samples.append(mesh.values[:: len(mesh.values) // 50_000 + 1].copy())
        for swarm in swarms_at(times[n]):
            if len(dots := swarm.paths[np.isfinite(swarm.paths[:, 0]).all(1), 0]):
                extremes += [dots.min(0), dots.max(0)]
    if not extremes or not np.ptp(extremes, axis=0).any():
        raise OutputError(f"there is no surface to draw for {titles[-1]}.")
    extremes += [corner for own in boxes for box in own for corner in box]
    # The frames between the sampled ones may reach a little farther.
    margin = (0.03 if len(titles) > 1 else 1e-6) * np.ptp(extremes, axis=0).max()
    space = np.array([np.min(extremes, 0) - margin, np.max(extremes, 0) + margin])
    camera = Camera(space, up, behind)
    scale = colour_scale(samples, limits)

    def draw(n: int) -> Figure:
        figure, axes = figure_for(camera.height / camera.width)
        image, nearest = _render(mesh_of(n), camera, scale)
        axes.imshow(image, origin="lower")
        tracers = swarms_at(times[n])
        draw_tracers(axes, tracers, partial(_in_sight, camera, nearest), on_white=True)
        draw_boxes(axes, boxes[n], partial(_in_sight, camera, nearest))
        _draw_box(axes, camera)
        axes.set(xlim=(-50, camera.width + 50), ylim=(-50, camera.height + 10))
        axes.set_axis_off()
        axes.set_title(plain(titles[n]) + time_remark(tracers, times[n]), loc="left")
        if label:
            add_colour_bar(axes, scale, label)
        return figure

    return [partial(draw, n) for n in range(len(titles))]
