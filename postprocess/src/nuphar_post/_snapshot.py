"""The fields at one time."""

from __future__ import annotations

import math
from collections.abc import Iterable

import numpy as np

from ._formats import GridFile, Window
from ._problems import OutputError
from ._types import AXES, Array


class Snapshot:
    """Fields at the centres of cells, at one time. The values are read when they are asked for."""

    def __init__(self, file: GridFile, window: Window = (), names: Iterable[str] = ()) -> None:
        self._file = file
        self._window = window or tuple(range(max(n, 1)) for n in file.cells)
        self._names = tuple(names) or file.names

    @property
    def time(self) -> float:
        return self._file.time

    @property
    def names(self) -> tuple[str, ...]:
        """The names of its fields."""
        return self._names

    @property
    def coordinates(self) -> dict[str, Array]:
        """The centres along each axis that has more than one cell, in the order of the indices."""
        return {axis: at for axis in AXES if len(at := self._centres(axis)) > 1}

    def __getitem__(self, name: str) -> Array:
        """Reads a field, indexed [x, y, z, component]. Any index of length 1 is left out."""
        if name not in self.names:
            raise OutputError(
                f"{self._file.path} has no field '{name}'. Choose from {', '.join(self.names)}, "
                "or add it to output.fields and rerun the case."
            )
        return self._file.read(name, self._window).transpose(2, 1, 0, 3).squeeze()

    def __contains__(self, name: object) -> bool:
        return name in self.names

    def plane(self, axis: str, at: float) -> Snapshot:
        """Returns the layer of cells across an axis that is nearest to a coordinate."""
        if axis not in self.coordinates:
            axes = ", ".join(self.coordinates)
            raise OutputError(f"{self._file.path} has no axis '{axis}'. Choose from {axes}.")
        low, high = self._bounds(axis)
        slack = 1e-6 * (high - low)
        if not low - slack <= at <= high + slack:
            raise OutputError(
                f"{axis} = {at:g} lies outside the domain. Keep it from {low:g} to {high:g}."
            )
        n = int(np.abs(self._centres(axis) - at).argmin())
        window = (r[n : n + 1] if a == axis else r for a, r in zip(AXES, self._window, strict=True))
        return Snapshot(self._file, tuple(window), self.names)

    def __repr__(self) -> str:
        cells = " x ".join(str(len(at)) for at in self.coordinates.values())
        return f"<Snapshot at t = {self.time:g}, {cells} cells: {', '.join(self.names)}>"

    def _centres(self, axis: str) -> Array:
        j = AXES.index(axis)
        offsets = np.array(self._window[j]) + (0.5 if self._file.cells[j] else 0)
        return np.asarray(self._file.origin[j] + self._file.spacing * offsets)

    def _bounds(self, axis: str) -> tuple[float, float]:
        half = self._file.spacing * self._window[AXES.index(axis)].step / 2
        return self._centres(axis)[0] - half, self._centres(axis)[-1] + half

    def _thinned(self, most_cells: int) -> Snapshot:
        """Keeps every nth cell along each axis, so that a picture needs a bounded memory."""
        step = 1
        while math.prod(len(r[::step]) for r in self._window) > most_cells:
            step += 1
        window = tuple(r[:: min(step, max(len(r) - 1, 1))] for r in self._window)
        return Snapshot(self._file, window, self.names)
