"""Reads the output folders of the Nuphar flow solver into NumPy arrays."""

from ._points import Surface, Tracers
from ._problems import OutputError
from ._run import Run
from ._snapshot import Snapshot

__all__ = ["OutputError", "Run", "Snapshot", "Surface", "Tracers"]
