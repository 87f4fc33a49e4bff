"""Files of points with values: tracers, and the surfaces of bodies."""

from pathlib import Path

import numpy as np

from ._formats import map_points, read_corners
from ._problems import OutputError
from ._types import Array


class Points:
    """Points at one time. Their values are read when they are asked for."""

    def __init__(self, path: Path, time: float) -> None:
        self._path = path
        self._time = time
        arrays = map_points(path)
        self._names = tuple(arrays)
        self._count = len(arrays["position"])

    @property
    def time(self) -> float:
        return self._time

    @property
    def names(self) -> tuple[str, ...]:
        """The names of its arrays."""
        return self._names

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, name: str) -> Array:
        """Reads an array, indexed [point] or [point, component]. Ids are integers."""
        return np.array(self._mapped(name), np.int64 if name == "id" else float)

    def __contains__(self, name: object) -> bool:
        return name in self.names

    def __repr__(self) -> str:
        kind = type(self).__name__
        return f"<{kind} at t = {self.time:g}, {len(self)} points: {', '.join(self.names)}>"

    def _mapped(self, name: str) -> Array:
        """Returns an array of which only the rows that are used come into memory."""
        arrays = map_points(self._path)
        if name not in arrays:
            raise OutputError(
                f"{self._path} has no array '{name}'. Choose from {', '.join(arrays)}."
            )
        return arrays[name]


class Tracers(Points):
    """The tracers of one [[tracer]] table at one time, in the order of their ids."""


class Surface(Points):
    """A body's walls at one time, with the loads at their points."""

    @property
    def corners(self) -> Array:
        """The numbers of the three points of each triangle, or in 2D the two of each segment."""
        return read_corners(self._path)
