"""Draws lit triangles with NumPy alone, so that no display, GPU or OpenGL is needed."""

from dataclasses import dataclass

import numpy as np

from ._types import Array

BATCH = 1 << 13
EMPTY = np.iinfo(np.int64).max
LIGHT = np.array([-0.35, 0.55, -0.76])


@dataclass(frozen=True)
class Fragments:
    """The nearest triangle at each pixel that has one."""

    # This marks the pixels that have a triangle, and is indexed [row, column].
    covered: Array
    # These hold, for each covered pixel, the triangle's three points and their weights there.
    corners: Array
    weights: Array

    def blend(self, values: Array) -> Array:
        """Interpolates values at points to the covered pixels."""
        return np.asarray(np.einsum("pc,pc...->p...", self.weights, values[self.corners]))


def _whole_numbers(low: Array, high: Array, end: int) -> tuple[Array, Array]:
    """Lists the whole numbers from 0 up to `end` that lie in each of some intervals.

    The first array gives the interval of each number, and the second gives the number.
    """
    first, stop = (np.ceil(bound).clip(0, end).astype(np.int64) for bound in (low, high))
    counts = stop - first
    owner = np.repeat(np.arange(len(counts)), counts)
    return owner, np.arange(len(owner)) - (np.cumsum(counts) - stop)[owner]


def _cut(a: Array, b: Array, axis: int, at: Array) -> Array:
    """Returns the points on the lines from a to b whose coordinate along `axis` is `at`."""
    return np.asarray(a + (b - a) * ((at - a[:, axis]) / (b - a)[:, axis])[:, None])


def rasterize(points: Array, triangles: Array, width: int, height: int) -> Fragments:
    """Finds the triangle of least depth at each pixel. Points are (column, row, depth)."""
    # The high bits hold the depth and the low ones the triangle, so that one minimum finds both.
    nearest = np.full(width * height, EMPTY)
    for first in range(0, len(triangles), BATCH):
        corners = points[triangles[first : first + BATCH]].astype(float)
        corners = np.take_along_axis(corners, corners[:, :, 1:2].argsort(1), 1)
        triangle, row = _whole_numbers(corners[:, 0, 1], corners[:, 2, 1], height)
        low, middle, high = corners[triangle].swapaxes(0, 1)
        a = _cut(low, high, 1, row)
        b = _cut(middle, np.where((row < middle[:, 1])[:, None], low, high), 1, row)
        left, right = np.minimum(a[:, 0], b[:, 0]), np.maximum(a[:, 0], b[:, 0])
        span, column = _whole_numbers(left, right, width)
        depth = _cut(a[span], b[span], 0, column)[:, 2]
        keys = ((1024 * depth).astype(np.int64) << 32) + first + triangle[span]
        np.minimum.at(nearest, row[span] * width + column, keys)

    covered = (nearest != EMPTY).reshape(height, width)
    seen = triangles[nearest[covered.ravel()] & 0xFFFFFFFF]
    row, column = np.nonzero(covered)
    x, y = points[seen, 0] - column[:, None], points[seen, 1] - row[:, None]
    areas = np.abs(np.cross(x, y)) + 1e-12
    return Fragments(covered, seen, areas / areas.sum(1, keepdims=True))


def shade(fragments: Fragments, normals: Array, depths: Array, colours: Array) -> Array:
    """Makes an RGBA image from each covered pixel's depth, colour and normal in camera axes."""
    normals = normals / (np.linalg.norm(normals, axis=1, keepdims=True) + 1e-30)
    normals *= np.where(normals[:, 2:] > 0, -1, 1)
    halfway = (LIGHT - (0, 0, 1)) / np.linalg.norm(LIGHT - (0, 0, 1))
    diffuse = 0.35 + 0.75 * (normals @ LIGHT).clip(0)
    gloss = 0.3 * (normals @ halfway).clip(0) ** 40

    # What lies behind its neighbours is dimmed, which tells tangled tubes apart.
    depth = np.full(fragments.covered.shape, np.inf, np.float32)
    depth[fragments.covered] = depths
    reach = 12
    padded = np.pad(depth, reach, constant_values=np.inf)
    row, column = np.nonzero(fragments.covered)
    hidden = np.zeros(len(depths))
    for n in range(12):
        step = (n + 1) / 12 * reach * np.exp(2.4j * n)
        other = padded[row + reach + round(step.imag), column + reach + round(step.real)]
        hidden += ((depths - other) / (4 * reach)).clip(0, 1) / 12

    image = np.zeros((*depth.shape, 4), np.uint8)
    lit = (colours * diffuse[:, None] + gloss[:, None]) * (1 - 0.8 * hidden[:, None])
    image[fragments.covered] = 255 * np.column_stack([lit.clip(0, 1), np.ones(len(lit))])
    return image
