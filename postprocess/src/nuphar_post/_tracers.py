"""The tracers of one [[tracer]] table at one time."""

from pathlib import Path

import numpy as np

from ._formats import map_points
from ._problems import OutputError
from ._types import Array


class Tracers:
    """Tracers at one time, in the order of their ids. Values are read when they are asked for."""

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
        """Reads an array, indexed [tracer] or [tracer, component]. The ids are integers."""
        return np.array(self._mapped(name), np.int64 if name == "id" else float)

    def __contains__(self, name: object) -> bool:
        return name in self.names

    def __repr__(self) -> str:
        return f"<Tracers at t = {self.time:g}, {len(self)} points: {', '.join(self.names)}>"

    def _mapped(self, name: str) -> Array:
        """Returns an array of which only the rows that are used come into memory."""
        arrays = map_points(self._path)
        if name not in arrays:
            raise OutputError(
                f"{self._path} has no array '{name}'. Choose from {', '.join(arrays)}."
            )
        return arrays[name]
