"""The rows of a report on an internal flow: where the fluid goes, and what the walls feel."""

import numpy as np

from . import _columns, _facts
from ._measures import Measure
from ._run import Run

SPLIT_HEADER = ("port or section", "flow rate", "share of the flow", "pressure drop to it")
SHEAR_HEADER = ("wall", "shear", "median", "lowest 5%", "highest 5%")


def split(run: Run, found: dict[str, Measure]) -> list[tuple[str, ...]]:
    """Gives each passage's mean flow, and its pressure below the highest of them."""
    means = {
        name: [found[f"{name}.{quantity}"].signal.mean for quantity in ("flow_rate", "p")]
        for name in _columns.passages(run)
        if f"{name}.p" in found
    }
    ports = [flow for name, (flow, _) in means.items() if _facts.lookup(run.summary, "ports", name)]
    entering = sum(flow for flow in ports if flow > 0)
    whole = max([entering, entering - sum(ports), *(abs(flow) for flow, _ in means.values())])
    highest = max((pressure for _, pressure in means.values()), default=0)
    return [
        (name, f"{flow:.5g}", f"{abs(flow) / (whole or 1):.1%}", f"{highest - pressure:.5g}")
        for name, (flow, pressure) in means.items()
    ]


def wall_shear(run: Run) -> list[tuple[str, ...]]:
    """Gives the spread of the shear over each wall, as a mean in time if the run has one."""
    rows: list[tuple[str, ...]] = []
    for body, series in run.surfaces.items() if _facts.is_internal(run) else []:
        for surface in filter(len, series[-1:]):
            name = "mean_shear" if "mean_shear" in surface else "shear"
            sizes = np.nanpercentile(np.linalg.norm(surface[name], axis=1), [50, 5, 95])
            when = "mean in time" if name == "mean_shear" else f"at t = {surface.time:g}"
            rows.append((body, when, *(f"{size:.4g}" for size in sizes)))
    return rows
