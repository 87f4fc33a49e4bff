"""Looks up facts in a run's summary and case file, either of which may be missing or damaged."""

import math
from contextlib import suppress
from typing import Any

from ._problems import OutputError
from ._run import Run


def lookup(document: Any, *keys: str) -> Any:
    """Returns the value that a path of keys leads to, or None."""
    for key in keys:
        document = document.get(key) if isinstance(document, dict) else None
    return document


def number(document: Any, *keys: str) -> float | None:
    value = lookup(document, *keys)
    return value if isinstance(value, int | float) and math.isfinite(value) else None


def direction(run: Run, name: str) -> list[float] | None:
    """Returns the unit vector of "drag" or "lift"."""
    match lookup(run.summary, "reference", name):
        case [int() | float(), int() | float(), int() | float()] as vector:
            return list(vector)
    return None


def side_type(run: Run, side: str) -> str:
    """Returns the type of boundary on a side of the domain, such as "zmin"."""
    entry = lookup(run._case, "boundary", side) or lookup(run._case, "boundary", side[0])
    return str(lookup(entry, "type") or entry or "slip").lower()


def has_inverted_body(run: Run) -> bool:
    bodies = run._case.get("body")
    return isinstance(bodies, list) and any(lookup(body, "invert") for body in bodies)


def is_internal(run: Run) -> bool:
    """Returns whether the fluid flows through its walls, which then have no drag coefficient."""
    return bool(run.summary.get("internal") or run._case.get("port"))


def title(run: Run) -> str:
    return str(run.summary.get("title") or run._case.get("title") or run.folder.resolve().name)


def status(run: Run) -> str:
    """Returns the summary's status, or "unfinished" if the history has grown since then."""
    with suppress(OutputError, KeyError):
        if run.history["step"][-1] > (number(run.summary, "steps") or 0):
            return "unfinished"
    return str(run.summary.get("status", "unfinished"))


def has_become_steady(run: Run) -> bool:
    until = run.summary.get("until")
    return lookup(until, "goal") == "steady" and lookup(until, "met") is True


def time_scale(run: Run) -> float | None:
    """Returns the reference length over the reference velocity."""
    length, velocity = (number(run.summary, "reference", key) for key in ("length", "velocity"))
    return length / velocity if length and velocity else None


def force_scale(run: Run) -> float | None:
    """Returns the force at which a coefficient is 1."""
    density, velocity, area = (
        number(run.summary, "reference", key) for key in ("density", "velocity", "area")
    )
    return density * velocity**2 * area / 2 if density and velocity and area else None
