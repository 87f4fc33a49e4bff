"""The figures that sum a run up."""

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
    # What a change is weighed against: a lift near zero matters only beside the whole force.
    size: float
    time_scale: float | None

    @property
    def is_steady(self) -> bool:
        return self.signal.is_steady(self.size)

    @property
    def strouhal(self) -> float | None:
        frequency = self.signal.frequency(self.size)
        return frequency * self.time_scale if frequency and self.time_scale else None


def measures(
    run: Run, since: float | None, bodies: Sequence[str], columns: Sequence[str] = ()
) -> dict[str, Measure]:
    """Of the columns given; or else of forces and fluxes; or with neither, of the energy."""
    groups: list[Table] = [{name: _columns.column(run, name)} for name in columns]
    if not groups:
        for body in _columns.bodies(run, bodies):
            groups.append({f"{body}.{name}": v for name, v in _columns.loads(run, body).items()})
        groups += [{name: values} for name, values in _columns.fluxes(run).items()]
    groups = groups or [{name: values} for name, values in _columns.energies(run).items()]
    found: dict[str, Measure] = {}
    for group in groups:
        signals = {name: signal(run, values, since) for name, values in group.items()}
        size = float(np.linalg.norm([(s.mean, s.rms) for s in signals.values()]))
        found |= {name: Measure(s, size, _facts.time_scale(run)) for name, s in signals.items()}
    return found


def with_uncertainty(value: float, uncertainty: float) -> str:
    """Rounded to two digits of the uncertainty, or to six of the value if that is coarser."""
    finest = max(uncertainty, 1e-4 * abs(value))
    if not (np.isfinite(finest) and finest > 0):
        return f"{value:g}"
    decimals = 1 - int(np.floor(np.log10(finest)))
    if not 0 <= decimals <= 8:
        return f"{value:.5g} ± {uncertainty:.2g}"
    return f"{value:z.{decimals}f} ± {uncertainty:.{decimals}f}"
