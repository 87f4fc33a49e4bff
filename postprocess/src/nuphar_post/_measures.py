"""The figures that summarise a run."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from . import _columns, _facts
from ._run import Run
from ._signals import Signal, signal
from ._types import Table


@dataclass(frozen=True)
class Measure:
    signal: Signal
    # A change is compared with this size, since a lift near zero matters only beside the drag.
    size: float
    # An oscillation is compared with this one, which is at least 1 for a force coefficient.
    swing_size: float
    time_scale: float | None

    @property
    def is_steady(self) -> bool:
        return self.signal.is_steady(self.size)

    @property
    def strouhal(self) -> float | None:
        frequency = self.signal.frequency(self.swing_size)
        return frequency * self.time_scale if frequency and self.time_scale else None


def measures(
    run: Run, since: float | None, bodies: Sequence[str], columns: Sequence[str] = ()
) -> dict[str, Measure]:
    """Measures the given columns, or else the forces, flows and fluxes, or else the energy."""
    groups: list[Table] = [{name: _columns.column(run, name)} for name in columns]
    if not groups:
        for body in _columns.bodies(run, bodies) if bodies or not _facts.is_internal(run) else []:
            groups.append({f"{body}.{name}": v for name, v in _columns.loads(run, body).items()})
        passages = _columns.passages(run)
        for quantity in next(iter(passages.values()), {}):
            groups.append({f"{name}.{quantity}": own[quantity] for name, own in passages.items()})
        groups += [{name: values} for name, values in _columns.fluxes(run).items()]
    groups = groups or [{name: values} for name, values in _columns.energies(run).items()]
    found: dict[str, Measure] = {}
    for group in groups:
        signals = {name: signal(run, values, since) for name, values in group.items()}
        size = float(np.linalg.norm([(s.mean, s.rms) for s in signals.values()]))
        swing_size = size
        if not columns and any(name.endswith(".Cl") for name in signals):
            swing_size = max(float(np.linalg.norm([s.mean for s in signals.values()])), 1)
        time_scale = _facts.time_scale(run)
        found |= {name: Measure(s, size, swing_size, time_scale) for name, s in signals.items()}
    return found


def with_uncertainty(value: float, uncertainty: float) -> str:
    """Formats a value to two digits of its uncertainty, or to six of its own if that is coarser."""
    finest = max(uncertainty, 1e-4 * abs(value))
    if not (np.isfinite(finest) and finest > 0):
        return f"{value:g}"
    decimals = 1 - int(np.floor(np.log10(finest)))
    if not 0 <= decimals <= 8:
        return f"{value:.5g} ± {uncertainty:.2g}"
    return f"{value:z.{decimals}f} ± {uncertainty:.{decimals}f}"
