"""Reduces a snapshot's arrays to the one number for each cell that a picture shows."""

from collections.abc import Container
from contextlib import suppress

import numpy as np

from . import _columns
from ._points import Surface
from ._problems import OutputError, warn
from ._run import Run
from ._snapshot import Snapshot
from ._types import AXES, Array

COMPONENTS = {3: AXES, 6: ("xx", "yy", "zz", "xy", "yz", "xz")}
PRESSURES = ("pressure", "mean_pressure")


def magnitude(vectors: Array) -> Array:
    return np.asarray(np.sqrt(np.einsum("...j,...j", vectors, vectors)))


def split(field: str, names: Container[str]) -> tuple[str, str]:
    """Splits a field into a name and a component. A scalar's own name may have a dot."""
    name, dot, part = field.rpartition(".")
    return (name, part) if dot and field not in names else (field, "")


def scalar(snapshot: Snapshot, field: str) -> tuple[str, Array]:
    """Returns a label and the values, for a field's name or for NAME.COMPONENT."""
    name, part = split(field, snapshot)
    values = snapshot[name]
    parts = COMPONENTS.get(values.shape[-1], ()) if values.ndim > len(snapshot.coordinates) else ()
    if name == "vorticity" and not part:
        part = next((axis for axis in AXES[::-1] if axis not in snapshot.coordinates), "")
    if part in parts:
        return f"{name}.{part}", values[..., parts.index(part)]
    if part:
        known = ", ".join([name, *(f"{name}.{part}" for part in parts)])
        raise OutputError(f"there is no field '{field}'. Choose from {known}.")
    if len(parts) == 6:
        return "turbulent kinetic energy", values[..., :3].sum(-1) / 2
    return (f"|{name}|", magnitude(values)) if parts else (name, values)


def surface_scalar(surface: Surface, field: str) -> tuple[str, Array]:
    """Returns a label and a value for each point, for an array's name or for NAME.COMPONENT."""
    name, part = split(field, surface)
    values = surface[name]
    parts = AXES if values.ndim > 1 else ()
    if part in parts:
        return field, values[:, parts.index(part)]
    if part:
        known = ", ".join([name, *(f"{name}.{part}" for part in parts)])
        raise OutputError(f"there is no field '{field}'. Choose from {known}.")
    return (f"|{name}|", magnitude(values)) if parts else (name, values)


def wall_distance(run: Run, snapshot: Snapshot, base: Snapshot | None = None) -> Array | None:
    """Returns a field that is negative in solids and passes through zero at their walls.

    If the snapshot is a box, `base` is the one that it belongs to.
    """
    with suppress(OutputError):
        if not _columns.all_bodies(run):
            return None
    if "distance" in snapshot:
        return snapshot["distance"]
    for name in filter(snapshot.__contains__, PRESSURES):
        # The solver writes exactly zero in solids, but also in a fluid that has yet to move.
        solid = snapshot[name] == 0
        if solid.all() and not (base and snapshot.level and base[name].any()):
            return None
        return np.where(solid, np.float32(-1), np.float32(1))
    series = snapshot._file.path.parent
    warn(f'{series}: to have the bodies drawn here, add "distance" to the fields in the case.')
    return None


def shows_vortices(snapshot: Snapshot) -> bool:
    sources = ("q_criterion", "lambda2", "velocity")
    return len(snapshot.coordinates) == 3 and any(name in snapshot for name in sources)


def vortex_strength(snapshot: Snapshot) -> tuple[str, Array]:
    """Returns the name and the values of a criterion that is positive in vortices."""
    if "q_criterion" in snapshot:
        return "Q", snapshot["q_criterion"]
    if "lambda2" in snapshot:
        return "−λ₂", -snapshot["lambda2"]
    velocity = snapshot["velocity"]
    steps = [float(at[1] - at[0]) for at in snapshot.coordinates.values()]

    def slope(i: int, j: int) -> Array:
        return np.asarray(np.gradient(velocity[..., i], steps[j], axis=j))

    q = np.zeros_like(velocity[..., 0])
    for i in range(3):
        q -= slope(i, i) ** 2 / 2
        q -= slope(i, i - 1) * slope(i - 1, i)
    return "Q", q
