"""Reads the output folders of the Nuphar flow solver into NumPy arrays."""

from ._problems import OutputError
from ._run import Run
from ._snapshot import Snapshot
from ._tracers import Tracers

__all__ = ["OutputError", "Run", "Snapshot", "Tracers"]
