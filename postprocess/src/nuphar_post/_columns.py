"""Sorts the columns of a history into bodies, forces, probes and fluxes."""

import re
from collections.abc import Sequence

import numpy as np

from . import _facts
from ._problems import OutputError, warn
from ._run import Run
from ._types import Array, Table

MOST_BODIES = 8


def column(run: Run, name: str) -> Array:
    if name not in run.history:
        raise OutputError(
            f"{run.folder / 'history.csv'} has no column '{name}'. Its first line lists them."
        )
    return run.history[name]


def dimensions(run: Run) -> int:
    return 3 if "mean_w" in run.history else 2


def all_bodies(run: Run) -> list[str]:
    return [name.rpartition(".")[0] for name in run.history if name.endswith(".fx_pressure")]


def bodies(run: Run, wanted: Sequence[str]) -> list[str]:
    """Returns the bodies that are wanted, or else as many as a plot can tell apart."""
    names = all_bodies(run)
    if not wanted and len(names) > MOST_BODIES:
        warn(
            f"{run.folder} has {len(names)} bodies, and the first {MOST_BODIES} are shown. "
            "Choose others with --body."
        )
    return [name for name in names if name in wanted] if wanted else names[:MOST_BODIES]


def parts(run: Run, owner: str, suffixes: Sequence[str]) -> Table:
    return {s: run.history[name] for s in suffixes if (name := f"{owner}.{s}") in run.history}


def loads(run: Run, body: str) -> Table:
    """Returns a body's force coefficients, or its plain forces if those mean nothing."""
    forces = parts(run, body, ["fx", "fy", "fz"])
    unit = _facts.force_scale(run)
    drag, lift = _facts.direction(run, "drag"), _facts.direction(run, "lift")
    if _facts.is_internal(run) or not (unit and drag and lift):
        return forces
    directions = {"Cd": np.array(drag), "Cl": np.array(lift)}
    if len(forces) == 3:
        directions["Cs"] = np.cross(drag, lift)
    vectors = np.column_stack(list(forces.values())) / unit
    return {name: vectors @ along[: len(forces)] for name, along in directions.items()}


def energies(run: Run) -> Table:
    return {name: column(run, name) for name in ("kinetic_energy", "dissipation")}


def fluxes(run: Run) -> Table:
    return {
        name: values for name, values in run.history.items() if re.match(r".+\..+\.flux$", name)
    }


def controls(run: Run) -> Table:
    return {name: values for name, values in run.history.items() if name.startswith("controls.")}


def passages(run: Run) -> dict[str, Table]:
    """Returns the columns of each port and section, by quantity."""
    return {name: own for name, own in _places(run).items() if "flow_rate" in own}


def probes(run: Run) -> dict[str, Table]:
    """Returns each probe's columns, by quantity."""
    return {name: own for name, own in _places(run).items() if "flow_rate" not in own}


def _places(run: Run) -> dict[str, Table]:
    found: dict[str, Table] = {}
    for name, values in run.history.items():
        probe, _, quantity = name.rpartition(".")
        # A body may have the name of a probe.
        if f"{probe}.p" in run.history and not re.fullmatch("[fmr]?[xyz](_pressure)?", quantity):
            found.setdefault(probe, {})[quantity] = values
    return found
