"""Draws tracers as dots with trails."""

import math
from collections.abc import Callable, Sequence

import numpy as np
from matplotlib.axes import Axes

from ._pathlines import Swarm
from ._types import Array

# These stand out from both colour scales, but the first needs a dark or a coloured ground.
COLOURS = ("white", "orangered", "magenta", "orange", "cyan")


def draw_tracers(
    axes: Axes, swarms: Sequence[Swarm], project: Callable[[Array], Array], on_white: bool = False
) -> None:
    """Draws swarms. `project` maps points to the axes' coordinates, and hidden ones to NaN."""
    colours = COLOURS[1:] if on_white else COLOURS
    for swarm in swarms:
        colour, paths = colours[swarm.number % len(colours)], project(swarm.paths)
        width = float(np.clip(130 / math.sqrt(swarm.crowd + 1), 1.2, 4))
        # The more trails there are, the fainter they must be for the field to show through.
        alpha = min(0.5, 4000 / (swarm.crowd + 1))
        if paths.shape[1] > 1:
            # One line with gaps is drawn much faster than a line for each tracer.
            line = np.pad(paths, [(0, 0), (0, 1), (0, 0)], constant_values=np.nan).reshape(-1, 2)
            axes.plot(*line.T, color=colour, lw=width / 4, alpha=alpha, zorder=3)
        x, y = paths[np.isfinite(paths[:, 0]).all(1), 0].T
        axes.scatter(x, y, width**2, colour, edgecolors="black", linewidths=width / 10, zorder=4)


def time_remark(swarms: Sequence[Swarm], time: float) -> str:
    """Returns an addition to a frame's title if its tracers are from an earlier time."""
    earlier = [s.time for s in swarms if len(s.paths) and not math.isclose(s.time, time)]
    return f", tracers at t = {min(earlier):.5g}" if earlier else ""
